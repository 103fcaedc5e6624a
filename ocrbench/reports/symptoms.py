"""The report's section on symptoms. Its size does not grow with the number of documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ocrbench.downstream.mentions import SAME
from ocrbench.downstream.results import TaskSummary
from ocrbench.downstream.symptom_summary import SymptomResult
from ocrbench.reports.task_grids import TaskGrid, fragility, task_grids
from ocrbench.scoring.scorecard import Scorecard
from ocrbench.store import Store

MOST_RELINKS = 15
MOST_FRAGILE = 10
LONGEST_SHOWN = 80


@dataclass(frozen=True)
class Relink:
    """A mention that is linked rightly in the truth, and to another concept in `count` readings."""

    written: str
    concept: str
    read: str
    linked_to: str
    doc_id: str
    count: int


@dataclass(frozen=True)
class SymptomView:
    """One extractor, on the documents with labels or on those without."""

    table: TaskGrid
    relinks: list[Relink]
    fragile: list[tuple[str, int, int]]


@dataclass(frozen=True)
class SymptomsView:
    extractors: list[SymptomView]
    pending: list[tuple[str, str]]


def symptoms_view(
    card: Scorecard, store: Store, symptoms: TaskSummary[SymptomResult], with_text: bool
) -> SymptomsView | None:
    """Of one of `card`'s runs. Without text it names no mention, concept or file."""
    views = []
    for table in task_grids(card, store, symptoms.rows, lambda row: row["loss"] or 0):
        own = [one for one in symptoms.results if with_text and table.holds(one)]
        views.append(SymptomView(table, _relinks(own), _fragile(own)))
    return SymptomsView(views, symptoms.pending) if views or symptoms.pending else None


def _relinks(results: Sequence[SymptomResult]) -> list[Relink]:
    documents = defaultdict(list)
    for result in results:
        for one in result.mentions:
            if one.is_relinked_by_ocr:
                parts = one.written, one.concept, one.read, one.linked_to
                written, concept, read, linked_to = (str(part)[:LONGEST_SHOWN] for part in parts)
                documents[written, concept, read, linked_to].append(result.doc_id)
    relinks = [Relink(*change, names[0], len(names)) for change, names in documents.items()]
    return sorted(relinks, key=lambda relink: -relink.count)[:MOST_RELINKS]


def _fragile(results: Sequence[SymptomResult]) -> list[tuple[str, int, int]]:
    """Each concept that is right in the truth, how often it is not in a reading, and out of how many."""
    right = [one for result in results for one in result.mentions if one.on_truth == SAME and one.concept]
    totals = Counter(str(one.concept) for one in right)
    lost = Counter(str(one.concept) for one in right if one.on_reading != SAME)
    worst = sorted(lost, key=lambda concept: -fragility(lost[concept], totals[concept]))[:MOST_FRAGILE]
    return [(concept[:LONGEST_SHOWN], lost[concept], totals[concept]) for concept in worst]
