"""A run's field results: one for each extractor and reading, and the rows that sum them up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ocrbench.documents import Document
from ocrbench.downstream.estimates import f1_gap_interval
from ocrbench.downstream.outputs import Outputs
from ocrbench.downstream.propagation import CAUSES, Field
from ocrbench.downstream.results import Follower, Row, TaskResult, TaskSummary, summarise_task
from ocrbench.downstream.tasks import TaskCounts
from ocrbench.extractors import FIELDS, Extraction
from ocrbench.store import Store


@dataclass(frozen=True, slots=True)
class FieldResult(TaskResult):
    keys_given: bool
    on_truth: TaskCounts
    on_reading: TaskCounts
    fields: Sequence[Field]


def summarise_fields(store: Store) -> TaskSummary[FieldResult]:
    """`rows` are summary.json's `fields`."""
    return summarise_task(store, FIELDS, _follower, _figures)


def _follower(outputs: Outputs, document: Document, on_truth: Extraction) -> Follower[FieldResult]:
    reference = outputs.reference(document, on_truth)
    return lambda about, text, found: FieldResult(
        *about, reference.is_labelled, outputs.keys_given, reference.ceiling, *reference.follow(text, found)
    )


def _figures(results: Sequence[FieldResult]) -> Row:
    first = results[0]
    on_truth = TaskCounts.total(result.on_truth for result in results).rates(first.keys_given)
    on_reading = TaskCounts.total(result.on_reading for result in results).rates(first.keys_given)
    causes = Counter(field.cause for result in results for field in result.fields)
    row: Row = {
        "keys_given": first.keys_given,
        "fields_total": causes.total(),
        "fields_kept": causes[None],
        "causes": {cause: causes[cause] for cause in CAUSES},
    }
    ceiling, reached = on_truth["pair_f1"], on_reading["pair_f1"]
    interval = f1_gap_interval([(result.on_truth, result.on_reading, result.cluster) for result in results])
    if not first.is_labelled:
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
