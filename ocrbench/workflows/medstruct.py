"""`ocrbench score-fields` and `export-fields`: to and from MedStruct-S's files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrbench.documents import Labels, Pair
from ocrbench.downstream.answers import extract_all
from ocrbench.downstream.medstruct import (
    QuerySet,
    Record,
    read_query_set,
    read_records,
    require_titles,
    write_query_set,
    write_records,
)
from ocrbench.downstream.outputs import queries_for, title_of
from ocrbench.downstream.propagation import Reference
from ocrbench.downstream.tasks import TaskCounts, score_tasks
from ocrbench.errors import InputError
from ocrbench.extractors import FIELDS, Extractor, Passage, Query
from ocrbench.registry import Registry
from ocrbench.run_folder import PathLike, make_private_folder, open_run
from ocrbench.workflows.exporting import extracted_texts


@dataclass(frozen=True)
class FieldScores:
    """`failed` records have no prediction, or one that the extractor failed on. They stay in the counts."""

    counts: TaskCounts
    rates: dict[str, float | None]
    records: int
    failed: int


def score_fields(
    gold: PathLike,
    predictions: PathLike | None = None,
    *,
    extractor: str | None = None,
    queries: PathLike | None = None,
    gold_fields: bool = False,
    plugins: Iterable[PathLike] = (),
) -> FieldScores:
    """Score a file of predictions, or an extractor, on the three MedStruct-S tasks.

    With `gold_fields`, QA asks only for the keys of each gold record, and `queries` lends its aliases.
    """
    if (predictions is None) == (extractor is None):
        raise InputError("give either a file of predictions or an extractor")
    if gold_fields and extractor:
        raise InputError("an extractor is asked for the gold fields when no query set is given")
    if not (records := read_records(Path(gold))):
        raise InputError(f"{gold} has no records")
    query_set = read_query_set(Path(queries)) if queries else {}
    if queries:
        require_titles(query_set, (record.title for record in records))
    if extractor is not None:
        made = Registry.discover(map(Path, plugins)).extractor(extractor, FIELDS)
        return _score_extractor(made, records, query_set)
    predicted = {record.id: record.pairs for record in read_records(Path(predictions or ""))}
    if unknown := sorted(predicted.keys() - {record.id for record in records}):
        raise InputError.listing(f"{predictions} has ids that {gold} lacks", unknown)
    counts = TaskCounts.total(
        score_tasks(predicted.get(record.id, ()), record.pairs, query_set.get(record.title), gold_fields)
        for record in records
    )
    return FieldScores(counts, counts.rates(), len(records), len(records) - len(predicted))


def _score_extractor(extractor: Extractor, records: Sequence[Record], query_set: QuerySet) -> FieldScores:
    if not any(record.text.strip() for record in records):
        raise InputError("the records have no `ocr_text` to extract from")
    passages = [_passage(record, extractor, query_set) for record in records]
    counts, failed = [], 0
    for record, found in zip(records, extract_all(extractor, passages), strict=True):
        asked = query_set.get(record.title), extractor.needs_keys
        counts.append(Reference(record.text, found, Labels(record.pairs), *asked).ceiling)
        failed += found.error is not None
    total = TaskCounts.total(counts)
    return FieldScores(total, total.rates(extractor.needs_keys), len(records), failed)


def _passage(record: Record, extractor: Extractor, query_set: QuerySet) -> Passage:
    queries = query_set.get(record.title, queries_for(record.pairs)) if extractor.needs_keys else ()
    return Passage(record.text, tuple(queries))


def export_fields(run: PathLike, out: PathLike) -> list[Path]:
    """Write a run's extractions as MedStruct-S files, and return the folders: one for each extractor and
    source of text, with `gold.jsonl`, `predictions.jsonl` and `queries.json`. Gold spans are carried into
    each reading. Where a document has no labels, its gold is what the extractor found in the truth."""
    folders: dict[Path, list[tuple[Record, Record]]] = defaultdict(list)
    query_sets: dict[Path, QuerySet] = {}
    with open_run(run) as store:
        for one in extracted_texts(store, FIELDS, Path(out)):
            query_sets[one.folder.parent] = one.outputs.query_set
            heading = one.document.doc_id, title_of(one.document, one.outputs.query_set), one.text
            sides = one.outputs.reference(one.document, one.on_truth).sides(one.text, one.found)
            predicted, gold = (Record(*heading, tuple(side)) for side in sides)
            folders[one.folder].append((predicted, gold))
    try:
        make_private_folder(Path(out))
        for folder, records in folders.items():
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_records(folder / "predictions.jsonl", (predicted for predicted, _ in records))
            write_records(folder / "gold.jsonl", (gold for _, gold in records))
            write_query_set(folder / "queries.json", query_sets[folder.parent] or _gold_keys(records))
    except OSError as error:
        raise InputError(f"{out} cannot be written to: {error.strerror}") from error
    return list(folders)


def _gold_keys(records: Iterable[tuple[Record, Record]]) -> dict[str, Sequence[Query]]:
    pairs: dict[str, list[Pair]] = defaultdict(list)
    for _, gold in records:
        pairs[gold.title] += gold.pairs
    return {title: queries_for(listed) for title, listed in pairs.items()}
