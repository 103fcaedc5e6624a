"""A dataset with templates whose pages are small enough for slow engines."""

import csv
import json
from pathlib import Path

from ocrbench.testing import sample_page

REGIMES = {"0-shot", "1-shot-homogeneous", "1-shot-heterogeneous"}
TRUTHS = {
    ("dose", 1): "Dose: 25 mg\nRoute: oral",
    ("dose", 2): "Dose: 40 mg\nRoute: nasal",
    ("visit", 1): "Ward: North\nRoom: 318",
    ("visit", 2): "Ward: South\nRoom: 742",
}


def write_small_forms(folder: Path) -> Path:
    """Two templates, each with an exemplar and one scored page. Returns the manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / "manifest.csv"
    with manifest.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["doc_id", "image", "ground_truth_file", "subset", "template", "sample"])
        for (template, sample), truth in TRUTHS.items():
            name = f"{template}{sample}"
            (folder / f"{name}.png").write_bytes(sample_page(truth).encoded)
            (folder / f"{name}.txt").write_text(truth)
            rows.writerow([name, f"{name}.png", f"{name}.txt", "normal", template, sample])
    return manifest


def overall_rows(run: Path, engine: str) -> dict[str, dict]:
    """An engine's summary rows over all subsets, by regime."""
    results = json.loads((run / "summary.json").read_text())["results"]
    return {row["regime"]: row for row in results if (row["engine"], row["subset"]) == (engine, "all")}
