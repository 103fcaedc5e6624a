"""A labelled text corpus, printed and scanned: real labels under real OCR noise."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import regex

from ocrbench.datasets.opening import DatasetLike, open_dataset
from ocrbench.documents import Document, Labels
from ocrbench.errors import InputError
from ocrbench.pages import Page
from ocrbench.progress import progress_bar
from ocrbench.registry import Registry
from ocrbench.specs import one_or_many
from ocrbench.synth.canvas import Canvas, Type
from ocrbench.synth.fonts import load_font
from ocrbench.synth.subsets import SUBSETS
from ocrbench.synth.writing import Scanned, check_settings, scan, write_documents

log = logging.getLogger("ocrbench")

SHEET = (210.0, 297.0)
MARGIN = 22.0
LEADING = 5.4
TYPE = Type("Arimo", 11)
MOST_UNPRINTABLE = 0.02
PRINTED_SUBSETS = {subset.name: subset for subset in SUBSETS if subset.name in ("normal", "poor", "rotated")}


def print_corpus(
    corpus: DatasetLike,
    out: str | Path,
    count: int | None = None,
    seed: int = 0,
    *,
    subsets: str | Sequence[str] = "normal",
    dpi: int = 200,
) -> Path:
    """Writes the first `count` texts as scans, once in each subset, into the new folder `out`.

    Gives the manifest. A truth keeps its length, and so its labels.
    """
    check_settings(count, dpi)
    if unknown := set(names := one_or_many(subsets)) - PRINTED_SUBSETS.keys():
        raise InputError(f"a corpus cannot be printed as {min(unknown)}: choose {', '.join(PRINTED_SUBSETS)}")
    registry = Registry.discover()
    documents = list(map(_printable, open_dataset(corpus, registry, need_scans=False).documents[:count]))

    def scanned() -> Iterator[Scanned]:
        with progress_bar("printing", len(documents)) as advance:
            for number, document in enumerate(documents):
                stem = (
                    f"{number + 1:04}_" + regex.sub(r"[^\w-]+", "-", document.doc_id.rpartition("/")[2])[:80]
                )
                for name in names:
                    fates, chance = PRINTED_SUBSETS[name].fates, Random(f"{seed} {name} {stem}")
                    fate = fates[number % len(fates)]
                    pages = [
                        scan(page, fate, chance, registry) for page in _pages(document.truth, dpi, chance)
                    ]
                    yield Scanned(name, stem, pages, document.truth, document.labels or Labels(), fate)
                advance()

    return write_documents(Path(out), scanned(), is_private=True)


def _printable(document: Document) -> Document:
    """With `?` for what the font lacks, so that the truth is what the page shows."""
    truth = "".join(char if char.isspace() or _has_glyph(char) else "?" for char in document.truth)
    if lacking := truth.count("?") - document.truth.count("?"):
        if lacking > MOST_UNPRINTABLE * len(truth):
            raise InputError(
                f"{document.doc_id} cannot be printed: the font has Latin, Greek, Cyrillic and Hebrew"
            )
        log.warning("%s: %d characters that the font lacks are printed as ?", document.doc_id, lacking)
    return replace(document, truth=truth)


@cache
def _has_glyph(char: str) -> bool:
    font = load_font(TYPE.family, 20, 400)
    return bytes(font.getmask(char)) != bytes(font.getmask("\U0010ffff"))


def _pages(text: str, dpi: int, chance: Random) -> Iterator[Page]:
    lines = list(_lines(text, Canvas((1, 1), dpi, None))) or [""]
    on_a_page = int((SHEET[1] - 2 * MARGIN) / LEADING)
    for first in range(0, len(lines), on_a_page):
        canvas = Canvas(SHEET, dpi, None)
        canvas.handle(chance)
        for row, line in enumerate(lines[first : first + on_a_page], 1):
            canvas.print(MARGIN, MARGIN + row * LEADING, line, TYPE)
        yield canvas.page()


def _lines(text: str, ruler: Canvas) -> Iterator[str]:
    for paragraph in text.strip().splitlines():
        line = ""
        # A word longer than a line is broken, where it would run off the sheet.
        for word in regex.findall(r"\s*\S{1,45}", regex.sub(r"\s+", " ", paragraph)):
            if line and ruler.measure(line + word, TYPE) > SHEET[0] - 2 * MARGIN:
                yield line
                line = ""
            line = (line + word).lstrip()
        yield line
