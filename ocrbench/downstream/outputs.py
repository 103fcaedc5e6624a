"""An extractor's outputs in a run's store: what it is asked about each text, and what it answered."""

from collections.abc import Iterator, Sequence

import pydantic

from ocrbench.documents import Document, Pair
from ocrbench.downstream.medstruct import QuerySet
from ocrbench.downstream.propagation import Reference, plain_key
from ocrbench.extractors import Extraction, Passage, Query, Task
from ocrbench.hashing import digest
from ocrbench.store import CONTROL, EngineRecord, Result, Store

TITLE = "report_title"

EXTRACTION = pydantic.TypeAdapter(Extraction)


def title_of(document: Document, query_set: QuerySet) -> str:
    """The part of a query set that is about a document: its report title, its subset, or the only part."""
    if TITLE in document.metadata:
        return document.metadata[TITLE]
    return next(iter(query_set)) if len(query_set) == 1 else document.subset


def queries_for(pairs: Sequence[Pair]) -> tuple[Query, ...]:
    keys = dict.fromkeys(plain_key(pair.key) for pair in pairs)
    return tuple(Query(key) for key in keys if key)


def followed_results(store: Store) -> Iterator[Result]:
    return (result for result in store.results() if result.engine != CONTROL)


def extractors_of(store: Store, task: Task) -> dict[str, EngineRecord]:
    return {label: record for label, record in store.extractors().items() if record.details["task"] == task}


class Outputs:
    """`record.details` holds `needs_keys`, the `queries` given, and in `keys_from` the fingerprint of the
    extractor whose keys in the truth are asked for where a document has neither queries nor labels."""

    def __init__(self, store: Store, record: EngineRecord) -> None:
        self._store = store
        self._record = record
        self.keys_given: bool = record.details["needs_keys"]
        self.query_set = {
            title: [Query(key, question, tuple(aliases)) for key, question, aliases in queries]
            for title, queries in record.details["queries"].items()
        }

    def passage(self, document: Document, text: str) -> Passage:
        if not self.keys_given:
            return Passage(text)
        if (queries := self._given_queries(document)) is not None:
            return Passage(text, tuple(queries))
        if document.labels and document.labels.pairs is not None:
            return Passage(text, queries_for(document.labels.pairs))
        found = self._load(self._record.details["keys_from"], Passage(document.truth))
        return Passage(text, queries_for(found.pairs if found else ()))

    def get(self, document: Document, text: str) -> Extraction | None:
        return self.answer(self.passage(document, text))

    def answer(self, passage: Passage) -> Extraction | None:
        """None if it has yet to be extracted."""
        return self._load(self._record.fingerprint, passage)

    def reference(self, document: Document, on_truth: Extraction) -> Reference:
        return Reference(
            document.truth, on_truth, document.labels, self._given_queries(document), self.keys_given
        )

    def is_answered(self, passage: Passage) -> bool:
        """False also where the extractor raised, so that it is tried again."""
        row = self._store.extraction(self._record.fingerprint, passage_hash(passage))
        return not passage.text.strip() or (row is not None and row[0] is not None)

    def put(self, passage: Passage, outcome: Extraction | str) -> None:
        """Save an answer, or the message of an exception."""
        if isinstance(outcome, str):
            output, error = None, outcome or None
        else:
            output, error = EXTRACTION.dump_json(outcome, exclude_defaults=True).decode(), outcome.error
        self._store.put_extraction(self._record.fingerprint, passage_hash(passage), output, error)

    def _given_queries(self, document: Document) -> Sequence[Query] | None:
        return self.query_set.get(title_of(document, self.query_set))

    def _load(self, fingerprint: str, passage: Passage) -> Extraction | None:
        if not passage.text.strip():
            return Extraction()
        if (row := self._store.extraction(fingerprint, passage_hash(passage))) is None:
            return None
        return Extraction(error=row[1]) if row[0] is None else EXTRACTION.validate_json(row[0])


def passage_hash(passage: Passage) -> str:
    return digest(passage.text, [(query.key, query.question, query.aliases) for query in passage.queries])
