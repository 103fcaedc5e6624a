"""A downstream task's rows, laid out by engine, regime and subset."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ocrbench.documents import ALL_SUBSETS
from ocrbench.downstream.results import LABELS, TaskResult
from ocrbench.grouping import grouped
from ocrbench.reports.brief import MOST_SUBSETS, Figures
from ocrbench.reports.task_tables import failures
from ocrbench.scoring.scorecard import Scorecard
from ocrbench.store import Store


@dataclass(frozen=True)
class TaskGrid:
    """One extractor on one basis. `cells` is by engine and regime, then by subset."""

    extractor: str
    basis: str
    subsets: list[str]
    cells: dict[tuple[str, str], dict[str, Figures]]

    @property
    def is_labelled(self) -> bool:
        return self.basis == LABELS

    def holds(self, result: TaskResult) -> bool:
        return (result.extractor, result.basis) == (self.extractor, self.basis)


def fragility(lost: int, total: int) -> float:
    """As if it had been kept five more times, so that one loss in one does not head a list."""
    return lost / (total + 5)


def task_grids(
    card: Scorecard, store: Store, rows: Sequence[Figures], harm: Callable[[Figures], float]
) -> Iterator[TaskGrid]:
    """Where there are too many subsets to show, those with the most `harm` are."""
    if not rows:
        return
    # Joined runs may show an engine under another label than its own run's.
    shown = {
        row.source.label: row.engine for row in [*card.rows, *card.degraded] if row.source.store is store
    }
    order = list(card.engines)
    groups = grouped(
        (row for row in rows if row["engine"] in shown), lambda row: (row["extractor"], row["basis"])
    )
    for (extractor, basis), own in groups.items():
        cells: dict[tuple[str, str], dict[str, Figures]] = defaultdict(dict)
        for row in sorted(own, key=lambda row: order.index(shown[row["engine"]])):
            cells[shown[row["engine"]], row["regime"]][row["subset"]] = row | {"failures": failures(row)}
        by_harm = dict.fromkeys(row["subset"] for row in sorted(own, key=harm, reverse=True))
        worst = [name for name in by_harm if name != ALL_SUBSETS][:MOST_SUBSETS]
        subsets = [
            name for name in dict.fromkeys([*card.subsets, *(row["subset"] for row in own)]) if name in worst
        ]
        # A lone subset would repeat the total.
        yield TaskGrid(extractor, basis, subsets if len(subsets) > 1 else [], dict(cells))
