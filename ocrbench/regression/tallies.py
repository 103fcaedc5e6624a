"""A run's rows as the counts that a baseline keeps."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ocrbench.downstream.propagation import count_fields
from ocrbench.extractors import Extraction, Extractor, Passage
from ocrbench.grouping import grouped
from ocrbench.regression.baselines import Cell, CellName, Counts, total
from ocrbench.scoring.measuring import VALUE_COLUMNS
from ocrbench.scoring.scorecard import Row, Scorecard
from ocrbench.store import CONTROL, EngineRecord


@dataclass(frozen=True)
class Tally:
    """A cell, and the row behind each of its pages, which is how a page's name is known."""

    cell: Cell
    rows: dict[str, Row]


def tally(card: Scorecard, extractor: Extractor) -> dict[CellName, Tally]:
    extractor.load()
    gated = (row for row in card.rows if row.engine != CONTROL)
    tallies = {}
    for name, rows in grouped(
        gated, lambda row: CellName(row.engine, row.regime, row.document.subset)
    ).items():
        by_page = grouped(rows, lambda row: row.content_hash)
        pages = {key: total(_counts(row, extractor) for row in copies) for key, copies in by_page.items()}
        cell = Cell(*name, _versions(card.engines[name.engine]), pages)
        tallies[name] = Tally(cell, {key: copies[0] for key, copies in by_page.items()})
    return tallies


def _versions(engine: EngineRecord) -> dict[str, str]:
    parts: Iterable[dict[str, dict[str, str]]] = [engine.details, *engine.details.get("filters", ())]
    versions = {name: str(version) for part in parts for name, version in part.get("versions", {}).items()}
    if code := engine.details.get("code"):
        versions["plugin code"] = code[:8]
    return dict(sorted(versions.items()))


def _counts(row: Row, extractor: Extractor) -> Counts:
    score, truth, text = row.score, row.document.truth, row.result().text
    on_truth, on_reading = extractor.extract([Passage(truth), Passage(text)])
    assert isinstance(on_truth, Extraction) and isinstance(on_reading, Extraction)
    fields, fields_kept = count_fields(truth, text, on_truth, on_reading, row.document.labels)
    counts = Counter(
        documents=1,
        char_errors=score.char_errors,
        ref_chars=score.ref_chars,
        word_errors=score.word_errors,
        ref_words=score.ref_words,
        fields=fields,
        fields_kept=fields_kept,
        failed=int(row.status != "ok"),
        leaked=int(bool(row.leaks)),
    )
    values = zip(VALUE_COLUMNS, row.values, strict=True)
    counts.update({f"{kind}_{outcome}": number for (kind, outcome), number in values if number})
    return counts
