"""The documents that the report shows in full. There are never more than fit a small file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ocrbench.datasets.selection import interleave
from ocrbench.documents import Document, Span
from ocrbench.grouping import grouped
from ocrbench.reports.diffs import LONGEST_SHOWN, diff
from ocrbench.reports.previews import preview_url
from ocrbench.scoring.critical import follow_values
from ocrbench.scoring.scorecard import Row, Scorecard, texts_of
from ocrbench.store import CONTROL

MOST_DOCUMENTS = 60
MOST_BYTES = 11_000_000
MOST_FINDINGS = 12
MOST_LISTED_CHANGES = 20
CONTEXT = 30


@dataclass(frozen=True)
class Change:
    """A critical value that still looks valid, but is not what the page says."""

    kind: str
    before: str
    truth: str
    reading: str


@dataclass(frozen=True)
class Pane:
    row: Row
    runs: list[tuple[str, str]]
    shortened: bool
    changes: list[Change]
    leaks: list[str]


@dataclass(frozen=True)
class View:
    number: int
    document: Document
    image: str | None
    truth: str
    panes: list[Pane]


def worst_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -row.score.word_errors / max(1, row.score.ref_words))


def document_views(card: Scorecard, doc_ids: Sequence[str] | None = None) -> dict[str, View]:
    """Of the first of `doc_ids` or, by default, of the most telling documents."""
    rows = [row for row in card.rows if row.engine != CONTROL]
    by_document = grouped(rows, lambda row: row.document.doc_id)
    views: dict[str, View] = {}
    size = 0
    for doc_id in (_most_telling(rows) if doc_ids is None else doc_ids)[:MOST_DOCUMENTS]:
        view = views[doc_id] = _view(len(views), by_document[doc_id])
        size += len(view.image or "") + sum(len(text) + 20 for pane in view.panes for _, text in pane.runs)
        if size > MOST_BYTES:
            break
    for store in card.stores:
        store.commit()
    return views


def least_visible_changes(views: Iterable[View]) -> list[tuple[Row, Change]]:
    """Silent changes, each once, starting with those in the best readings."""
    panes = sorted((pane for view in views for pane in view.panes), key=lambda pane: pane.row.score.wer or 0)
    found: dict[tuple[str, str, str], tuple[Row, Change]] = {}
    for pane in panes:
        for change in pane.changes:
            found.setdefault((pane.row.engine, change.truth, change.reading), (pane.row, change))
    return list(found.values())[:MOST_LISTED_CHANGES]


def _most_telling(rows: Sequence[Row]) -> list[str]:
    """In turn: the worst of each engine on each subset, twice over, then a leak and a silent change."""
    cells = grouped(rows, lambda row: (row.document.subset, row.engine, row.regime)).values()
    worst = _distinct(interleave(worst_first(cell)[:MOST_DOCUMENTS] for cell in cells))
    leaks = _distinct(sorted((row for row in rows if row.leaks), key=lambda row: -(row.leaks or 0)))
    # Changes in a reading that is otherwise good are those that nobody would notice.
    changes = _distinct(worst_first([row for row in rows if row.count("changed")])[::-1])
    return list(dict.fromkeys(interleave([worst[::2], worst[1::2], leaks, changes])))


def _distinct(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row.document.doc_id for row in rows))


def _view(number: int, rows: Sequence[Row]) -> View:
    # A scan that no worker survived is not decoded here, where a crash would lose the report.
    safe = (row for row in rows if row.status != "failed")
    image = next(filter(None, (preview_url(row.source.store, row.document) for row in safe)), None)
    document = rows[0].document
    return View(number, document, image, document.truth[:LONGEST_SHOWN], [_pane(row) for row in rows])


def _pane(row: Row) -> Pane:
    result, truth = row.result(), row.document.truth
    return Pane(
        row=row,
        runs=diff(truth, result.text),
        shortened=max(len(truth), len(result.text)) > LONGEST_SHOWN,
        changes=list(_changes(truth, result.text))[:MOST_FINDINGS] if row.count("changed") else [],
        leaks=(texts_of(result, row.source.store).leaks() or [])[:MOST_FINDINGS] if row.leaks else [],
    )


def _changes(truth: str, reading: str) -> Iterator[Change]:
    def cut(text: str, span: Span) -> str:
        return text[span[0] : span[1]]

    for value in follow_values(truth, reading):
        if value.outcome == "changed" and value.truth_span and value.reading_span:
            start = value.truth_span[0]
            words = truth[max(0, start - CONTEXT) : start].split()
            before = " ".join(words[1:] if start > CONTEXT else words)
            yield Change(value.kind, before, cut(truth, value.truth_span), cut(reading, value.reading_span))
