"""Runs an extractor over a run's texts: each distinct one once, in batches that are saved as they finish."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from itertools import islice

from ocrbench.downstream.answers import answers, load
from ocrbench.downstream.medstruct import QuerySet
from ocrbench.downstream.outputs import Outputs, followed_results, passage_hash
from ocrbench.extractors import Extractor, Passage
from ocrbench.fingerprints import describe
from ocrbench.hashing import digest
from ocrbench.progress import progress_bar
from ocrbench.store import EngineRecord, Store

log = logging.getLogger("ocrbench")

MOST_EXCEPTIONS_IN_A_ROW = 10
MOST_ERRORS_SHOWN = 3


def record_of(
    label: str, extractor: Extractor, query_set: QuerySet, keys_from: str | None = None
) -> EngineRecord:
    details = describe(extractor)
    asked = {
        "task": extractor.task,
        "needs_keys": extractor.needs_keys,
        "queries": {title: [astuple(query) for query in queries] for title, queries in query_set.items()},
        "keys_from": keys_from,
    }
    return EngineRecord(label, digest(details), details | asked)


def run_extractor(
    store: Store, extractor: Extractor, record: EngineRecord, *, truths_only: bool = False
) -> bool:
    """Extract what the store lacks. True if every text now has a usable answer.

    With `truths_only` the outputs serve another extractor, and this one gets no results of its own.
    """
    outputs = Outputs(store, record)
    total = sum(not outputs.is_answered(passage) for passage in _passages(store, outputs, truths_only))
    if total:
        load(extractor)
    if not truths_only:
        store.put_extractor(record)
    waiting = (
        passage for passage in _passages(store, outputs, truths_only) if not outputs.is_answered(passage)
    )
    done = streak = 0
    with progress_bar(record.label, total) as advance:
        while streak < MOST_EXCEPTIONS_IN_A_ROW and (batch := list(islice(waiting, extractor.batch_size()))):
            for passage, outcome in zip(batch, answers(extractor, batch), strict=True):
                # A text that failed before says nothing new about whether the extractor works.
                streak = streak + (outputs.answer(passage) is None) if isinstance(outcome, str) else 0
                outputs.put(passage, outcome)
                advance()
            store.commit()
            done += len(batch)
    if done < total:
        log.warning("%s was stopped after %d errors in a row", record.label, streak)
    found = map(outputs.answer, _passages(store, outputs, truths_only))
    errors = Counter(extraction.error for extraction in found if extraction and extraction.error)
    for error, count in errors.most_common(MOST_ERRORS_SHOWN):
        log.warning("%s failed on %d %s: %r", record.label, count, "text" if count == 1 else "texts", error)
    return done >= total and not errors


def _passages(store: Store, outputs: Outputs, truths_only: bool) -> Iterator[Passage]:
    seen = set()
    for result in followed_results(store):
        document = result.document
        for text in (document.truth,) if truths_only else (document.truth, result.text):
            passage = outputs.passage(document, text)
            if (key := passage_hash(passage)) not in seen:
                seen.add(key)
                yield passage
