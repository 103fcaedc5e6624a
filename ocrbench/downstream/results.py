"""What the downstream tasks share: a result for each extractor and reading, and rows that sum them up."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Generic, TypeVar

from ocrbench.documents import ALL_SUBSETS, REGIMES, Document
from ocrbench.downstream.outputs import Outputs, extractors_of, followed_results
from ocrbench.extractors import Extraction, Task
from ocrbench.store import Store

LABELS = "labels"
AGREEMENT = "agreement"

Row = dict[str, Any]
About = tuple[str, str, str, str, str, str, str, bool, bool, bool]


@dataclass(frozen=True, slots=True)
class TaskResult:
    """One extractor on one reading. Its `basis` is the labels, or agreement with its output on the truth."""

    extractor: str
    engine: str
    regime: str
    variant: str
    doc_id: str
    subset: str
    cluster: str
    reading_failed: bool
    failed_on_truth: bool
    failed_on_reading: bool
    is_labelled: bool

    @property
    def basis(self) -> str:
        return LABELS if self.is_labelled else AGREEMENT


R = TypeVar("R", bound=TaskResult)
Follower = Callable[[About, str, Extraction], R]
"""Makes a document's result from the first fields of a `TaskResult`, a reading, and what was found in it."""


@dataclass(frozen=True)
class TaskSummary(Generic[R]):
    """`pending` names each extractor and engine with readings yet to be extracted. They have no results."""

    results: list[R]
    rows: list[Row]
    pending: list[tuple[str, str]]


def summarise_task(
    store: Store,
    task: Task,
    follower: Callable[[Outputs, Document, Extraction], Follower[R]],
    figures: Callable[[Sequence[R]], Row],
) -> TaskSummary[R]:
    """With a row for each extractor, engine, regime, subset and basis."""
    results: list[R] = []
    pending: dict[tuple[str, str], None] = {}
    for label, record in extractors_of(store, task).items():
        outputs = Outputs(store, record)
        for document, readings in groupby(followed_results(store), lambda result: result.document):
            on_truth = outputs.get(document, document.truth)
            follow = on_truth and follower(outputs, document, on_truth)
            for result in readings:
                if not (on_truth and follow and (found := outputs.get(document, result.text))):
                    pending[label, result.engine] = None
                    continue
                place = result.variant or document.subset, document.template or document.doc_id
                faults = result.status != "ok", bool(on_truth.error), bool(found.error)
                about = label, result.engine, result.regime, result.variant, document.doc_id, *place, *faults
                results.append(follow(about, result.text, found))
    results = [result for result in results if (result.extractor, result.engine) not in pending]
    groups = defaultdict(list)
    variants = ["", *(variant for sweep in store.note("sweeps", {}).values() for variant in sweep["levels"])]
    for one in sorted(results, key=lambda one: (REGIMES.index(one.regime), variants.index(one.variant))):
        for subset in (one.subset,) if one.variant else (ALL_SUBSETS, one.subset):
            groups[one.extractor, one.engine, one.regime, subset, one.basis].append(one)
    rows = [_heading(key, group) | figures(group) for key, group in groups.items()]
    return TaskSummary(results, rows, list(pending))


def _heading(key: tuple[str, ...], results: Sequence[TaskResult]) -> Row:
    return {
        **dict(zip(("extractor", "engine", "regime", "subset", "basis"), key, strict=True)),
        "degraded": bool(results[0].variant),
        "documents": len(results),
        "failed": sum(result.reading_failed for result in results),
        "extractor_failed": sum(result.failed_on_reading for result in results),
        "extractor_failed_on_truth": sum(result.failed_on_truth for result in results),
    }
