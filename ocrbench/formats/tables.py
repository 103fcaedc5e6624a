"""CSV and JSON Lines files as rows of text. Nothing is retyped: `007` and `NA` stay as they are."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator
from importlib.resources.abc import Traversable
from itertools import islice

from ocrbench.errors import InputError
from ocrbench.formats.texts import MAX_TEXT_BYTES, read_lines
from ocrbench.readings import storable

TABLE_SUFFIXES = frozenset({".csv", ".jsonl", ".ndjson", ".tsv"})
SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20

Row = dict[str, str]

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class NoHeader(InputError):
    """The file is not a table of the kind that was asked for."""


def read_table(
    file: Traversable, key_columns: Collection[str], *, unquoted_tabs: bool = False
) -> Iterator[tuple[int, Row]]:
    """Each row with its line number. The header is the first row that has one of `key_columns`.

    Column names come in lower case, with `_` for spaces and hyphens. A row lacks the columns
    that its line stops short of, or that are null in JSON. With `unquoted_tabs`, a tab-separated file
    has one row on each line, and a quotation mark is text unless a pair encloses the whole cell.
    """
    if file.name.lower().endswith((".jsonl", ".ndjson")):
        return _json_rows(file)
    return _csv_rows(file, key_columns, unquoted_tabs)


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _json_rows(file: Traversable) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(read_lines(file), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_float=str, parse_int=str)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{file}, line {number}: not JSON ({getattr(error, 'msg', error)})") from error
        if not isinstance(record, dict):
            raise InputError(f"{file}, line {number}: expected one JSON object on each line")
        yield number, {_column(name): _cell(value) for name, value in record.items() if value is not None}


def _cell(value: object) -> str:
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _csv_rows(
    file: Traversable, key_columns: Collection[str], unquoted_tabs: bool
) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(MAX_TEXT_BYTES)
    lines = read_lines(file)
    separator, header_line, header = _find_header(file, lines, key_columns)
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{file} has more than one column named {min(repeated)}")
    is_plain = unquoted_tabs and separator == "\t"
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=not is_plain,
        strict=True,
    )
    try:
        for cells in reader:
            number = header_line + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{file}, line {number}: more cells than columns; put text with {separator!r} in quotes"
                )
            if any(cell.strip() for cell in cells):
                named = zip(header, map(_unquoted, cells) if is_plain else cells, strict=False)
                yield number, {name: cell for name, cell in named if name}
    except csv.Error as error:
        raise InputError(f"{file}, line {header_line + reader.line_num}: bad quoting ({error})") from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _find_header(
    file: Traversable, lines: Iterable[str], key_columns: Collection[str]
) -> tuple[str, int, list[str]]:
    for number, line in enumerate(islice(lines, MOST_TITLE_ROWS), 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            header = list(map(_column, cells))
            if len(header) > 1 and not set(header).isdisjoint(key_columns):
                return separator, number, header
    raise NoHeader(f"{file} has no header row with a column named {' or '.join(key_columns)}")
