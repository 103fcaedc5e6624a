"""CSV and JSON Lines files as rows of text. Nothing is retyped: `007` and `NA` stay as they are."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from importlib.resources.abc import Traversable
from itertools import islice

from ocrbench.errors import InputError
from ocrbench.formats.texts import MAX_TEXT_BYTES, decode_text, read_file
from ocrbench.readings import storable

TABLE_SUFFIXES = frozenset({".csv", ".jsonl", ".ndjson", ".tsv"})
MAX_TABLE_BYTES = 2_000_000_000
SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20

Row = dict[str, str]


def read_table(file: Traversable, key_columns: Collection[str]) -> Iterator[tuple[int, Row]]:
    """Each row with its line number. The header is the first row that has one of `key_columns`.

    Column names come in lower case, with `_` for spaces and hyphens. A row lacks the columns
    that its line stops short of, or that are null in JSON.
    """
    text = decode_text(read_file(file, MAX_TABLE_BYTES))
    json_lines = file.name.lower().endswith((".jsonl", ".ndjson"))
    return _json_rows(file, text) if json_lines else _csv_rows(file, text, key_columns)


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _json_rows(file: Traversable, text: str) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_float=str, parse_int=str)
        except json.JSONDecodeError as error:
            raise InputError(f"{file}, line {number}: not JSON ({error.msg})") from error
        if not isinstance(record, dict):
            raise InputError(f"{file}, line {number}: expected one JSON object on each line")
        yield (
            number,
            {
                _column(name): storable(
                    value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                )
                for name, value in record.items()
                if value is not None
            },
        )


def _csv_rows(file: Traversable, text: str, key_columns: Collection[str]) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(MAX_TEXT_BYTES)
    separator, header_line, header = _find_header(file, text, key_columns)
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{file} has more than one column named {min(repeated)}")
    lines = islice(io.StringIO(text, newline=""), header_line, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            number = header_line + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{file}, line {number}: more cells than columns; put text with {separator!r} in quotes"
                )
            if any(cell.strip() for cell in cells):
                yield number, {name: cell for name, cell in zip(header, cells, strict=False) if name}
    except csv.Error as error:
        raise InputError(f"{file}, line {header_line + reader.line_num}: bad quoting ({error})") from error


def _find_header(file: Traversable, text: str, key_columns: Collection[str]) -> tuple[str, int, list[str]]:
    for number, line in enumerate(islice(io.StringIO(text[:1_000_000], newline=""), MOST_TITLE_ROWS), 1):
        for separator in SEPARATORS:
            header = [
                _column(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
            if len(header) > 1 and not set(header).isdisjoint(key_columns):
                return separator, number, header
    raise InputError(f"{file} has no header row with a column named {' or '.join(key_columns)}")
