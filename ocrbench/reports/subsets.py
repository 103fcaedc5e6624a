"""What the report says of each artifact, beyond the summary's figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocrbench.alignment.confusions import confusions
from ocrbench.grouping import grouped
from ocrbench.reports.charts import histogram
from ocrbench.reports.viewer import worst_first
from ocrbench.scoring.scorecard import Row, Scorecard
from ocrbench.store import CONTROL

MOST_SAMPLED = 100
MOST_CONFUSIONS = 8
MOST_WORST = 3


@dataclass(frozen=True)
class Detail:
    """One engine in one regime, on one subset. Only its first regime lists confusions and pages."""

    engine: str
    regime: str
    bars: list[float]
    confusions: list[tuple[tuple[str, str], int]]
    worst: list[Row]


def subset_details(card: Scorecard, subsets: Sequence[str], with_text: bool) -> dict[str, list[Detail]]:
    details: dict[str, list[Detail]] = {subset: [] for subset in subsets}
    cells = grouped(card.rows, lambda row: (row.document.subset, row.engine, row.regime))
    for (subset, engine, regime), rows in cells.items():
        if subset not in details or engine == CONTROL:
            continue
        listed = rows if with_text and all(detail.engine != engine for detail in details[subset]) else []
        sample = listed[:: 1 + len(listed) // MOST_SAMPLED]
        slips = confusions((row.document.truth, row.result().text) for row in sample)
        bars = histogram([row.score.wer for row in rows if row.score.wer is not None])
        worst = [row for row in worst_first(listed)[:MOST_WORST] if row.score.word_errors]
        details[subset].append(Detail(engine, regime, bars, slips.most_common(MOST_CONFUSIONS), worst))
    return details
