"""A run's symptom results: one for each extractor and reading, and the rows that sum them up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ocrbench.documents import Document
from ocrbench.downstream.mention_scores import MentionCounts
from ocrbench.downstream.mentions import OUTCOMES, SAME, Followed, MentionReference
from ocrbench.downstream.outputs import Outputs
from ocrbench.downstream.results import Follower, Row, TaskResult, TaskSummary, summarise_task
from ocrbench.extractors import SYMPTOMS, Extraction
from ocrbench.intervals import ratio_interval
from ocrbench.rates import rate
from ocrbench.store import Store


@dataclass(frozen=True, slots=True)
class SymptomResult(TaskResult):
    on_truth: MentionCounts
    on_reading: MentionCounts
    mentions: Sequence[Followed]


def summarise_symptoms(store: Store) -> TaskSummary[SymptomResult]:
    """`rows` are summary.json's `symptoms`."""
    return summarise_task(store, SYMPTOMS, _follower, _figures)


def _follower(outputs: Outputs, document: Document, on_truth: Extraction) -> Follower[SymptomResult]:
    reference = MentionReference(document, on_truth)
    return lambda about, text, found: SymptomResult(
        *about, reference.is_labelled, reference.ceiling, *reference.follow(text, found)
    )


def _figures(results: Sequence[SymptomResult]) -> Row:
    mentions = [mention for result in results for mention in result.mentions]
    on_truth = Counter(mention.on_truth for mention in mentions)
    on_reading = Counter(mention.on_reading for mention in mentions)
    losses = [
        sum((one.on_truth == SAME) - (one.on_reading == SAME) for one in result.mentions)
        for result in results
    ]
    sizes, clusters = [len(result.mentions) for result in results], [result.cluster for result in results]
    interval = ratio_interval(losses, sizes, clusters)
    is_labelled = results[0].is_labelled
    return {
        "mentions": len(mentions),
        "outcomes": {outcome: on_reading[outcome] for outcome in OUTCOMES},
        "outcomes_on_truth": {outcome: on_truth[outcome] for outcome in OUTCOMES},
        "relinked_by_ocr": sum(one.is_relinked_by_ocr for one in mentions),
        "loss": rate(sum(losses), len(mentions)),
        "loss_interval": interval and (max(interval[0], -1.0 if is_labelled else 0.0), min(interval[1], 1.0)),
        "truth": MentionCounts.total(result.on_truth for result in results).rates() if is_labelled else None,
        "reading": MentionCounts.total(result.on_reading for result in results).rates(),
    }
