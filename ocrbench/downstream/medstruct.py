"""MedStruct-S's files: records as JSON Lines, and the query set."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pydantic

from ocrbench.documents import Pair, Span
from ocrbench.errors import InputError
from ocrbench.extractors import Query
from ocrbench.formats.tables import read_table
from ocrbench.formats.texts import decode_text, read_file
from ocrbench.run_folder import writing

SUFFIXES = (".jsonl", ".ndjson")

QuerySet = Mapping[str, Sequence[Query]]


@dataclass(frozen=True)
class Record:
    """A report's text and its pairs, gold or predicted."""

    id: str
    title: str
    text: str
    pairs: tuple[Pair, ...]


class _Pair(pydantic.BaseModel):
    key: str
    value: str | None = None
    key_span: Span | tuple[()] | None = None


class _Field(pydantic.BaseModel):
    aliases: tuple[str, ...] | None = pydantic.Field(None, alias="别名")
    question: str | None = pydantic.Field(None, alias="Q")


_PAIRS = pydantic.TypeAdapter(list[_Pair])
_QUERY_SET = pydantic.TypeAdapter(dict[str, dict[str, _Field]])


def is_records_file(file: Path) -> bool:
    """Whether a path holds records, and not a dataset's manifest, which may be JSON Lines too."""
    if file.suffix.lower() not in SUFFIXES or not file.is_file():
        return False
    return any("ocr_text" in row for _, row in islice(read_table(file, ("id",)), 1))


def read_records(file: Path) -> list[Record]:
    """The records of a file. One without an `id` is known by its place among them, counted from 1."""
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"{file}: expected JSON Lines, in a file named *.jsonl")
    records: dict[str, Record] = {}
    for place, (line, row) in enumerate(read_table(file, ("id",)), 1):
        if "pairs" not in row:
            raise InputError(f"{file}, line {line}: no `pairs`")
        try:
            listed = _PAIRS.validate_json(row["pairs"])
        except pydantic.ValidationError as error:
            raise InputError(f"{file}, line {line}: pairs{_fault(error)}") from None
        pairs = tuple(Pair(pair.key, pair.value or "", pair.key_span or None) for pair in listed)
        record = Record(
            row.get("id", str(place)), row.get("report_title", ""), row.get("ocr_text", ""), pairs
        )
        if records.setdefault(record.id, record) is not record:
            raise InputError(f"{file}, line {line}: id {record.id!r} is there twice")
    return list(records.values())


def write_records(file: Path, records: Iterable[Record]) -> None:
    with writing(file) as stream:
        for record in records:
            pairs = [
                {"key": pair.key, "value": pair.value, "key_span": pair.key_span} for pair in record.pairs
            ]
            row = {"id": record.id, "report_title": record.title, "ocr_text": record.text, "pairs": pairs}
            stream.write(json.dumps(row, ensure_ascii=False) + "\n")


def read_query_set(file: Path) -> QuerySet:
    try:
        titles = _QUERY_SET.validate_json(decode_text(read_file(file)))
    except pydantic.ValidationError as error:
        raise InputError(f"{file} is not a query set{_fault(error)}") from None
    return {
        title: [Query(key, field.question or "", field.aliases or ()) for key, field in fields.items()]
        for title, fields in titles.items()
    }


def write_query_set(file: Path, query_set: QuerySet) -> None:
    titles = {
        title: {query.key: {"别名": query.aliases, "Q": query.question} for query in queries}
        for title, queries in query_set.items()
    }
    with writing(file) as stream:
        stream.write(json.dumps(titles, ensure_ascii=False, indent=1) + "\n")


def _fault(error: pydantic.ValidationError) -> str:
    fault = error.errors()[0]
    return "".join(f"[{step!r}]" for step in fault["loc"][:3]) + f": {fault['msg']}"


def require_titles(query_set: QuerySet, titles: Iterable[str]) -> None:
    if unknown := sorted(set(titles) - query_set.keys()):
        raise InputError.listing(
            "the query set has no fields for these report titles", list(map(repr, unknown))
        )
