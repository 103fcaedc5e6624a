"""The counts of every result of a run. It keeps no reading's text: that stays in the store."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import NamedTuple, Self

from ocrbench.defaults import STRICT
from ocrbench.documents import REGIMES, Document
from ocrbench.errors import InputError
from ocrbench.hashing import digest
from ocrbench.readings import Usage
from ocrbench.scoring.measuring import VALUE_COLUMNS, Texts, measure_all
from ocrbench.scoring.text import SCORING_VERSION, Score
from ocrbench.store import CONTROL, Attempt, EngineRecord, Result, Store

SHORTEST_UNGUESSABLE = 80


class Source(NamedTuple):
    """Where a row's text is: joined runs may show an engine under another label."""

    store: Store
    label: str


@dataclass(frozen=True, slots=True)
class Row:
    document: Document
    engine: str
    regime: str
    variant: str
    status: str
    score: Score
    values: tuple[int, ...]
    """The count of critical values in each of `VALUE_COLUMNS`."""
    detached: int
    leaks: int | None
    seconds: float | None
    pages: int
    flags: tuple[str, ...]
    usage: Usage | None
    error: str | None
    source: Source

    @property
    def cluster(self) -> str:
        """Documents of one template err alike, so they are resampled together."""
        return self.document.template or self.document.doc_id

    @property
    def content_hash(self) -> str:
        """Of the scan and its truth, so that renaming changes nothing. Neither can be guessed from it."""
        document = self.document
        page_hash = self.source.store.page_hashes[document.doc_id]
        guessable = page_hash is None and len(document.truth) < SHORTEST_UNGUESSABLE
        return digest(document.doc_id if guessable else page_hash, document.truth.split())[:20]

    def count(self, outcome: str) -> int:
        return sum(
            count for count, (_, its) in zip(self.values, VALUE_COLUMNS, strict=True) if its == outcome
        )

    def result(self) -> Result:
        wanted = self.source.label, self.regime, self.variant
        results = self.source.store.results(self.document.doc_id)
        return next(each for each in results if (each.engine, each.regime, each.variant) == wanted)


def texts_of(result: Result, store: Store) -> Texts:
    exemplar = result.document.exemplar_id(result.regime)
    exemplar_truth = store.documents[exemplar].truth if exemplar else None
    return Texts(result.document.truth, result.text, exemplar_truth, result.zero_shot_text)


@dataclass(frozen=True)
class Scorecard:
    stores: tuple[Store, ...]
    profile: str
    signature: str
    engines: dict[str, EngineRecord]
    rows: list[Row]
    """By engine, then regime, then the dataset's order."""
    degraded: list[Row]
    """The rows of sweeps, with their clean pages, whose variant is empty."""

    @classmethod
    def of(cls, store: Store, profile: str = STRICT, only: tuple[str, str, str] | None = None) -> Self:
        """Of the whole run, or `only` of one engine, regime and subset."""
        engines = dict(sorted(store.engines().items(), key=lambda item: item[0] == CONTROL))
        sources = {label: Source(store, label) for label in engines}
        place = {name: index for index, name in enumerate(store.documents)}
        order = list(engines)
        results = (
            each
            for each in store.results()
            if only in (None, (each.engine, each.regime, each.document.subset))
        )
        rows = list(_rows(store, results, profile, sources))
        rows.sort(
            key=lambda row: (order.index(row.engine), REGIMES.index(row.regime), place[row.document.doc_id])
        )
        contested = {row.regime for row in rows if row.engine != CONTROL}
        main = [row for row in rows if not row.variant and row.regime in contested]
        pages = {row.content_hash for row in {row.document.doc_id: row for row in main}.values()}
        swept = {row.engine for row in rows if row.variant}
        degraded = [row for row in rows if row.engine in swept and row.regime == REGIMES[0]]
        return cls((store,), profile, signature(pages, profile), engines, main, degraded)

    @property
    def subsets(self) -> list[str]:
        found = dict.fromkeys(row.document.subset for row in self.rows)
        return sorted(found, key=lambda name: name.casefold() != "normal")


def _rows(store: Store, results: Iterable[Result], profile: str, sources: dict[str, Source]) -> Iterable[Row]:
    results, ahead = tee(results)
    measured = measure_all((texts_of(result, store) for result in ahead), profile)
    for measures, result in zip(measured, results, strict=True):
        attempt = result.attempt or Attempt()
        yield Row(
            document=result.document,
            engine=sys.intern(result.engine),
            regime=sys.intern(result.regime),
            variant=result.variant,
            status=result.status,
            score=measures.score,
            values=measures.values,
            detached=measures.detached,
            leaks=measures.leaks,
            seconds=attempt.seconds,
            pages=attempt.pages,
            flags=attempt.reading.flags,
            usage=attempt.reading.usage,
            error=attempt.error,
            source=sources[result.engine],
        )


def signature(content_hashes: set[str], profile: str) -> str:
    return f"dataset:{digest(sorted(content_hashes))[:16]}|profile:{profile}|scoring:{SCORING_VERSION}"


def join(cards: Sequence[Scorecard]) -> Scorecard:
    """One scorecard for runs on the same pages. A sweep on other pages lends only its curves."""
    main = next((card for card in cards if not card.degraded), cards[0])
    engines: dict[str, EngineRecord] = {}
    rows: list[Row] = []
    degraded: list[Row] = []
    for card in sorted(cards, key=lambda card: card is not main):
        alike = card.signature == main.signature
        if not alike and not card.degraded:
            sides = (f"{each.stores[0].folder} has {each.signature}" for each in (main, card))
            raise InputError(
                f"these runs scored different pages, so they cannot be compared: {', and '.join(sides)}"
            )
        taken = {(row.engine, row.regime, row.variant) for row in [*rows, *degraded] if row.variant or alike}
        for label, record in card.engines.items():
            own = [row for row in card.rows if row.engine == label and alike]
            swept = [row for row in card.degraded if row.engine == label]
            if label == CONTROL:
                own = [row for row in own if (label, row.regime, "") not in taken]
            shown = label
            clashes = any((label, row.regime, row.variant) in taken for row in [*own, *swept])
            if clashes or engines.get(label, record).fingerprint != record.fingerprint:
                shown = f"{label} (run {cards.index(card) + 1})"
            engines[shown] = replace(record, label=shown)
            rows += [replace(row, engine=shown) for row in own]
            degraded += [replace(row, engine=shown) for row in swept]
    rows.sort(key=lambda row: row.engine == CONTROL)
    stores = tuple(dict.fromkeys([*main.stores, *(card.stores[0] for card in cards)]))
    return replace(main, stores=stores, engines=engines, rows=rows, degraded=degraded)
