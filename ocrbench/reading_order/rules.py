"""How ruled lines divide a page."""

from bisect import bisect_left
from typing import NamedTuple

from ocrbench.reading_order.cells import Cell, Row, in_rows, row_height, row_middle
from ocrbench.reading_order.tables import is_table

# In line heights. A shorter rule must run past a whole band, or it may be a crease or a picture's edge.
LEAST_PANEL_HEIGHT = 4


class Rule(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def is_level(self) -> bool:
        return self.right - self.left > self.bottom - self.top


def between_rules(rows: list[Row], rules: list[Rule]) -> list[list[Cell]]:
    """The parts that `rules` cut `rows` into, in order: bands if there are any, or else panels."""
    level = [rule for rule in rules if rule.is_level]
    middles = [row_middle(row) for row in rows]
    places = ((rule, bisect_left(middles, (rule.top + rule.bottom) / 2)) for rule in level)
    cuts = {at for rule, at in places if 0 < at < len(rows) and _parts(rule, rows, at)}
    bands: list[list[Cell]] = [[]]
    for at, row in enumerate(rows):
        if at in cuts:
            bands.append([])
        bands[-1] += row
    if len(bands) == 1:
        upright = [rule for rule in rules if not rule.is_level]
        for rule in sorted(upright, key=lambda rule: (rule.top - rule.bottom, rule.left)):
            if panels := _panels(rule, bands[0], level):
                return panels
    return bands


def _parts(rule: Rule, rows: list[Row], at: int) -> bool:
    """Whether, just above row `at`, it runs past all the text nearby, as an underline does not."""
    slack = row_height(rows[at])
    nearby = [cell for row in rows[max(0, at - 2) : at + 2] for cell in row]
    reach = 2.5 * slack
    return all(
        rule.left - slack < cell.left and cell.right < rule.right + slack
        for cell in nearby
        if rule.top - reach < cell.middle < rule.bottom + reach
    )


def _panels(rule: Rule, cells: list[Cell], level: list[Rule]) -> list[list[Cell]]:
    """What is above, left of, right of and below `rule`: nothing unless it parts two panels."""
    place = (rule.left + rule.right) / 2
    beside = [cell for cell in cells if rule.top <= cell.middle <= rule.bottom]
    left = [cell for cell in beside if cell.left + cell.right < 2 * place]
    right = [cell for cell in beside if cell.left + cell.right >= 2 * place]
    crossed = any(cell.left + cell.height < place < cell.right - cell.height for cell in beside)
    if not left or not right or crossed or is_table(in_rows(beside)):
        return []
    top, bottom = (
        max(side[0].middle for side in (left, right)),
        min(side[-1].middle for side in (left, right)),
    )
    reach = row_height(beside)
    if len(beside) < len(cells) and rule.bottom - rule.top < LEAST_PANEL_HEIGHT * reach:
        return []
    # A rule that meets this one between its lines belongs to a grid, though too broken to cut it into bands.
    if any(
        top < other.top < bottom
        and other.left < place + reach
        and other.right > place - reach
        and other.right - other.left > 3 * reach
        for other in level
    ):
        return []
    above = [cell for cell in cells if cell.middle < rule.top]
    below = [cell for cell in cells if cell.middle > rule.bottom]
    return [part for part in (above, left, right, below) if part]
