"""Invented clinical pages with exact truth and labels, written as a folder dataset."""

import csv
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from ocrbench.errors import InputError
from ocrbench.registry import Registry
from ocrbench.synth.layouts import Layout
from ocrbench.synth.subsets import SUBSETS, Fate, Subset
from ocrbench.synth.visits import Visit

COLUMNS = ("doc_id", "image", "ground_truth_file", "subset", "template", "sample", "damage", "angle")
DPI_RANGE = range(72, 601)
# An exemplar and two pages to score, before another template is begun.
SAMPLES_PER_TEMPLATE = 3
JPEG_QUALITY = 70


@dataclass(frozen=True)
class _Plan:
    subset: Subset
    layout: Layout
    sample: int
    fate: Fate


def write_dataset(out: str | Path, count: int = 144, seed: int = 0, *, dpi: int = 200) -> Path:
    """Writes `count` pages, exemplars among them, into the new or empty folder `out`; gives its manifest."""
    out = Path(out)
    if count < 1:
        raise InputError(f"the count must be at least 1, not {count}")
    if dpi not in DPI_RANGE:
        raise InputError(f"the resolution must be from {DPI_RANGE[0]} to {DPI_RANGE[-1]} dpi, not {dpi}")
    registry = Registry.discover()
    manifest = out / "manifest.csv"
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise InputError(f"{out} is not empty: name a new folder, since nothing is overwritten")
        with manifest.open("x", encoding="utf-8", newline="") as file:
            rows = csv.writer(file, lineterminator="\n")
            rows.writerow(COLUMNS)
            rows.writerows(_write_page(out, plan, seed, dpi, registry) for plan in _plans(count))
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror or error}") from None
    return manifest


def _plans(count: int) -> Iterator[_Plan]:
    for position, subset in enumerate(SUBSETS):
        pages = len(range(position, count, len(SUBSETS)))
        layouts = subset.layouts[: math.ceil(pages / SAMPLES_PER_TEMPLATE)]
        for index in range(pages):
            earlier, turn = divmod(index, len(layouts))
            yield _Plan(subset, layouts[turn], earlier + 1, subset.fates[index % len(subset.fates)])


def _write_page(out: Path, plan: _Plan, seed: int, dpi: int, registry: Registry) -> tuple[object, ...]:
    subset, layout, fate = plan.subset, plan.layout, plan.fate
    stem = f"{layout.name}_{plan.sample:02}"
    doc_id = f"{subset.name}/{stem}"
    # The subset is no part of the visit's seed: a template and sample have one text in every subset.
    visit, chance = Visit(Random(f"{seed} {stem}")), Random(f"{seed} {doc_id}")
    page, truth, labels = layout.render(visit, dpi, subset.handwritten, chance)
    # No sheet lies quite straight on the glass, and no scanner is quite sharp or free of grain.
    degrees = fate.angle + chance.uniform(-0.35, 0.35)
    for spec in (*fate.filters, f"rotation:degrees={degrees:.2f}", "blur:mm=0.06", "noise:sigma=2"):
        page = registry.filter(spec).apply(page)
    (out / subset.name).mkdir(exist_ok=True)
    page.image.save(out / f"{doc_id}.jpg", quality=JPEG_QUALITY, optimize=True, dpi=(page.dpi, page.dpi))
    # As bytes, so that no platform's line ends shift the spans.
    (out / f"{doc_id}.txt").write_bytes(truth.encode())
    (out / f"{doc_id}.labels.json").write_bytes(json.dumps(asdict(labels)).encode() + b"\n")
    return (
        doc_id,
        f"{doc_id}.jpg",
        f"{doc_id}.txt",
        subset.name,
        layout.name,
        plan.sample,
        fate.damage,
        fate.angle,
    )
