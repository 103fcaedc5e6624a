"""Mentions as corpora list them: in SympTEMIST's TSV, and in brat's standoff files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrbench.documents import NO_CODE, Mention, Span
from ocrbench.errors import InputError
from ocrbench.formats.tables import NoHeader, read_table
from ocrbench.formats.texts import read_plain_text

COLUMNS = ("filename", "label", "start_span", "end_span", "text", "code")
SYMPTOM = "SINTOMA"

_ENTITY = re.compile(r"(T\d+)\t(\S+) (\d+ \d+(?:;\d+ \d+)*)\t(.*)")
_NORMALISATION = re.compile(r"N\d+\t\S+ (T\d+) (\S+).*")


class Listed(NamedTuple):
    """A mention with its document's name and its own text."""

    filename: str
    label: str
    start: int
    end: int
    text: str
    code: str | None = None

    def within(self, truth: str) -> Mention:
        return Mention(*_located(self.filename, truth, [(self.start, self.end)], self.text), self.code)


def _located(name: str, truth: str, fragments: Sequence[Span], text: str) -> Span:
    """From the first fragment to the last, if they hold `text`."""
    for spans in _possible_offsets(truth, fragments):
        written = on_one_line(" ".join(truth[start:end] for start, end in spans))
        # A table cannot tell a mention in quotation marks from a quoted cell.
        if written in (text, f'"{text}"') and all(start <= end <= len(truth) for start, end in spans):
            return min(spans)[0], max(spans)[1]
    raise InputError(f"{name}: the text at {fragments[0][0]}-{fragments[-1][1]} is not that of its mention")


def _possible_offsets(truth: str, fragments: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """As given and, failing that, as counted in a file with CR LF for line ends."""
    yield fragments
    windows = truth.replace("\n", "\r\n")
    yield [(a - windows.count("\r", 0, a), b - windows.count("\r", 0, b)) for a, b in fragments]


def is_mention_table(file: Path) -> bool:
    if file.suffix.lower() not in (".tsv", ".csv") or not file.is_file():
        return False
    try:
        next(read_table(file, ["start_span"], unquoted_tabs=True), None)
    except InputError as error:
        return not isinstance(error, NoHeader)
    return True


def read_mention_table(file: Path) -> list[Listed]:
    mentions = []
    for line, row in read_table(file, ["start_span"], unquoted_tabs=True):
        if absent := [column for column in COLUMNS[:-1] if column not in row]:
            raise InputError(f"{file}, line {line}: no {absent[0]}")
        name, label, start, end = (row[column].strip() for column in COLUMNS[:4])
        start, end = start.removesuffix(".0"), end.removesuffix(".0")  # as a data frame writes them
        if not (start.isdecimal() and end.isdecimal()):
            raise InputError(f"{file}, line {line}: start_span and end_span must be whole numbers")
        mentions.append(
            Listed(name, label, int(start), int(end), row["text"], row.get("code", "").strip() or None)
        )
    return mentions


def mention_table(mentions: Iterable[Listed]) -> Iterator[str]:
    """The lines of a SympTEMIST TSV, which has no quoting: a tab or line end in a cell becomes a space."""
    for row in (COLUMNS, *((*one[:-1], one.code or NO_CODE) for one in mentions)):
        yield "\t".join(on_one_line(str(cell)) for cell in row) + "\n"


def on_one_line(text: str) -> str:
    return re.sub(r"[\t\r\n]", " ", text)


def read_brat(file: Path, truth: str) -> list[tuple[str, Mention]]:
    """Each entity's type and mention. One in several fragments runs from the first to the last."""
    lines = [line for line in read_plain_text(file).split("\n") if line.strip()]
    codes = {found[1]: _brat_code(found[2]) for line in lines if (found := _NORMALISATION.fullmatch(line))}
    mentions = []
    for line in (line for line in lines if line.startswith("T")):
        if not (entity := _ENTITY.fullmatch(line)):
            raise InputError(f"{file}: {line.split()[0]} is not an id, a tab, TYPE START END, a tab and text")
        name, kind, fragments, text = entity.groups()
        spans = [(int(start), int(end)) for start, end in map(str.split, fragments.split(";"))]
        mentions.append((kind, Mention(*_located(str(file), truth, spans, text), codes.get(name))))
    return mentions


def _brat_code(reference: str) -> str:
    """brat writes DATABASE:ID, and an id may have a prefix of its own."""
    return reference.partition(":")[2] if reference.count(":") > 1 else reference
