"""A run's downstream results: one for each extractor and reading, and the rows that sum them up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ocrbench.documents import ALL_SUBSETS, REGIMES
from ocrbench.downstream.estimates import f1_gap_interval
from ocrbench.downstream.outputs import Outputs, followed_results
from ocrbench.downstream.propagation import CAUSES, Field
from ocrbench.downstream.tasks import TaskCounts
from ocrbench.store import Store

LABELS = "labels"
AGREEMENT = "agreement"

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class FieldResult:
    """One extractor on one reading. Its `basis` is the labels, or agreement with its output on the truth."""

    extractor: str
    engine: str
    regime: str
    variant: str
    doc_id: str
    subset: str
    cluster: str
    basis: str
    keys_given: bool
    reading_failed: bool
    failed_on_truth: bool
    failed_on_reading: bool
    on_truth: TaskCounts
    on_reading: TaskCounts
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class FieldSummary:
    """`pending` names each extractor and engine with readings yet to be extracted. They have no results."""

    results: list[FieldResult] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    pending: list[tuple[str, str]] = field(default_factory=list)


def summarize_fields(store: Store) -> FieldSummary:
    """`rows` are summary.json's `fields`: one for each extractor, engine, regime, subset and basis."""
    results: list[FieldResult] = []
    pending: dict[tuple[str, str], None] = {}
    for label, record in store.extractors().items():
        outputs = Outputs(store, record)
        for doc_id, readings in groupby(followed_results(store), lambda result: result.document.doc_id):
            document = store.documents[doc_id]
            on_truth = outputs.get(document, document.truth)
            reference = on_truth and outputs.reference(document, on_truth)
            for result in readings:
                on_reading = outputs.get(document, result.text)
                if not (on_truth and reference and on_reading):
                    pending[label, result.engine] = None
                    continue
                counts, fields = reference.follow(result.text, on_reading)
                results.append(
                    FieldResult(
                        *(label, result.engine, result.regime, result.variant, doc_id),
                        subset=result.variant or document.subset,
                        cluster=document.template or doc_id,
                        basis=LABELS if reference.is_labelled else AGREEMENT,
                        keys_given=outputs.keys_given,
                        reading_failed=result.status != "ok",
                        failed_on_truth=bool(on_truth.error),
                        failed_on_reading=bool(on_reading.error),
                        on_truth=reference.ceiling,
                        on_reading=counts,
                        fields=tuple(fields),
                    )
                )
    results = [result for result in results if (result.extractor, result.engine) not in pending]
    return FieldSummary(results, _rows(results), list(pending))


def _rows(results: Sequence[FieldResult]) -> list[Row]:
    groups = defaultdict(list)
    for result in sorted(results, key=lambda result: REGIMES.index(result.regime)):
        for subset in (result.subset,) if result.variant else (ALL_SUBSETS, result.subset):
            groups[result.extractor, result.engine, result.regime, subset, result.basis].append(result)
    return [_row(subset, group) for (*_, subset, _), group in groups.items()]


def _row(subset: str, results: Sequence[FieldResult]) -> Row:
    first = results[0]
    on_truth = TaskCounts.total(result.on_truth for result in results).rates(first.keys_given)
    on_reading = TaskCounts.total(result.on_reading for result in results).rates(first.keys_given)
    causes = Counter(field.cause for result in results for field in result.fields)
    row: Row = {
        "extractor": first.extractor,
        "engine": first.engine,
        "regime": first.regime,
        "subset": subset,
        "basis": first.basis,
        "keys_given": first.keys_given,
        "documents": len(results),
        "failed": sum(result.reading_failed for result in results),
        "extractor_failed": sum(result.failed_on_reading for result in results),
        "extractor_failed_on_truth": sum(result.failed_on_truth for result in results),
        "fields_total": causes.total(),
        "fields_kept": causes[None],
        "causes": {cause: causes[cause] for cause in CAUSES},
    }
    ceiling, reached = on_truth["pair_f1"], on_reading["pair_f1"]
    interval = f1_gap_interval([(result.on_truth, result.on_reading, result.cluster) for result in results])
    if first.basis == AGREEMENT:
        flipped = interval and (max(0.0, 1 - interval[1]), min(1.0, 1 - interval[0]))
        return row | {"agreement": reached, "agreement_interval": flipped}
    return row | {
        "f1_truth": ceiling,
        "f1": reached,
        "loss": None if ceiling is None or reached is None else ceiling - reached,
        "loss_interval": interval,
        "truth": on_truth,
        "reading": on_reading,
    }
