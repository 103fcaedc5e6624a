"""Scans a drawn sheet, and writes scans as a folder dataset."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from ocrbench.documents import Labels
from ocrbench.errors import InputError
from ocrbench.pages import Page
from ocrbench.registry import Registry
from ocrbench.run_folder import make_private_folder
from ocrbench.synth.subsets import Fate

COLUMNS = ("doc_id", "image", "ground_truth_file", "subset", "template", "sample", "damage", "angle")
DPI_RANGE = range(72, 601)
JPEG_QUALITY = 70


@dataclass(frozen=True)
class Scanned:
    subset: str
    stem: str
    pages: Sequence[Page]
    truth: str
    labels: Labels
    fate: Fate
    template: str | None = None
    sample: int | None = None


def check_settings(count: int | None, dpi: int) -> None:
    if count is not None and count < 1:
        raise InputError(f"the count must be at least 1, not {count}")
    if dpi not in DPI_RANGE:
        raise InputError(f"the resolution must be from {DPI_RANGE[0]} to {DPI_RANGE[-1]} dpi, not {dpi}")


def scan(page: Page, fate: Fate, chance: Random, registry: Registry) -> Page:
    # No sheet lies quite straight on the glass, and no scanner is quite sharp or free of grain.
    degrees = fate.angle + chance.uniform(-0.35, 0.35)
    for spec in (*fate.filters, f"rotation:degrees={degrees:.2f}", "blur:mm=0.06", "noise:sigma=2"):
        page = registry.filter(spec).apply(page)
    return page


def write_documents(out: Path, documents: Iterable[Scanned], *, is_private: bool = False) -> Path:
    """Into a new or empty folder. Gives its manifest."""
    manifest = out / "manifest.csv"
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise InputError(f"{out} is not empty: name a new folder, since nothing is overwritten")
        if is_private:
            make_private_folder(out)
        with manifest.open("x", encoding="utf-8", newline="") as file:
            rows = csv.writer(file, lineterminator="\n")
            rows.writerow(COLUMNS)
            rows.writerows(_write(out, document) for document in documents)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror or error}") from None
    return manifest


def _write(out: Path, document: Scanned) -> tuple[object, ...]:
    doc_id = f"{document.subset}/{document.stem}"
    (out / document.subset).mkdir(exist_ok=True)
    first, *others = document.pages
    image, dpi = doc_id + (".tif" if others else ".jpg"), (first.dpi, first.dpi)
    if others:
        images = [page.image for page in others]
        first.image.save(out / image, append_images=images, compression="jpeg", quality=JPEG_QUALITY, dpi=dpi)
    else:
        first.image.save(out / image, quality=JPEG_QUALITY, optimize=True, dpi=dpi)
    # As bytes, so that no platform's line ends shift the spans.
    (out / f"{doc_id}.txt").write_bytes(document.truth.encode())
    (out / f"{doc_id}.labels.json").write_bytes(json.dumps(asdict(document.labels)).encode() + b"\n")
    about = document.subset, document.template, document.sample, document.fate.damage, document.fate.angle
    return doc_id, image, f"{doc_id}.txt", *about
