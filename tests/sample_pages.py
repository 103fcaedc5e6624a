"""Small datasets for tests of the host."""

import csv
import json
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

PLUGIN = Path(__file__).with_name("faulty_plugin.py")
NAMES = [
    "Odalys Brennick",
    "Tomasz Ferreday",
    "Winifred Akpan",
    "Leopold Marsh",
    "Ingrid Quillfeather",
    "Hamid Roe",
]


def coded_page(text):
    """A page that only the `pixels` engine can read, exactly and at once."""
    data = text.encode()
    rows = len(data) // 64 + 2
    return Image.frombytes("L", (64, rows), data.ljust(64 * rows, b"\xff"))


def printed_page(text):
    image = Image.new("L", (900, 70 + 56 * len(text.splitlines())), "white")
    ImageDraw.Draw(image).multiline_text((30, 30), text, "black", ImageFont.load_default(40), spacing=16)
    return image


def write_folder(root, texts, draw=coded_page):
    for doc_id, text in texts.items():
        stem = root / doc_id
        stem.parent.mkdir(parents=True, exist_ok=True)
        draw(text).save(f"{stem}.png", dpi=(200, 200))
        Path(f"{stem}.txt").write_text(text, "utf-8")
    return root


def note(number):
    return (
        f"Patient: {NAMES[number % len(NAMES)]}\nMRN: {4_817_263 + 10_007 * number}\n"
        f"Date: 2031-03-{number % 28 + 1:02}\n"
        f"Warfarin {number + 1} mg daily\n" + "The wound is clean and dry and the patient walks well. " * 12
    )


def write_notes(root, subsets=("normal", "poor"), count=4):
    return write_folder(root, {f"{subset}/chart_{n}": note(n) for subset in subsets for n in range(count)})


def write_templated(root, subsets=("normal", "poor"), templates=2, samples=3):
    rows = [
        {"doc_id": f"{subset}/t{template}s{sample}", "subset": subset, "template": template, "sample": sample}
        for subset in subsets
        for template in range(1, templates + 1)
        for sample in range(1, samples + 1)
    ]
    write_folder(root, {row["doc_id"]: note(row["template"] * samples + row["sample"]) for row in rows})
    with (root / "manifest.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0], "image", "ground_truth_file", "ward"])
        writer.writeheader()
        for row in rows:
            files = {"image": f"{row['doc_id']}.png", "ground_truth_file": f"{row['doc_id']}.txt"}
            writer.writerow(row | files | {"ward": f"Larch {row['sample']}"})
    return root


def document_rows(folder):
    return [json.loads(line) for line in (folder / "documents.jsonl").read_text().splitlines()]
