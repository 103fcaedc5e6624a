"""Stores the 1-shot readings of engines that take no example, made from their 0-shot readings."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby

from ocrbench import alignment, reading_order, values
from ocrbench.fingerprints import source_digest
from ocrbench.hashing import digest
from ocrbench.running import adapter
from ocrbench.store import Attempt, Store


@cache
def _adapter_code() -> str:
    return digest(*(source_digest(module.__name__) for module in (adapter, alignment, reading_order, values)))


@dataclass(frozen=True, order=True)
class Adaptation:
    exemplar_key: str
    exemplar_truth: str
    page_key: str

    @cached_property
    def key(self) -> str:
        return digest(_adapter_code(), self.exemplar_key, self.exemplar_truth, self.page_key)


def adapt_all(store: Store, adaptations: Iterable[Adaptation]) -> None:
    for (exemplar_key, truth), group in groupby(
        sorted(adaptations), lambda each: (each.exemplar_key, each.exemplar_truth)
    ):
        exemplar = store.attempt(exemplar_key)
        assert exemplar
        learned = adapter.Adapter(exemplar.reading, truth)
        for adaptation in group:
            page = store.attempt(adaptation.page_key)
            assert page
            if exemplar.error and not page.error:
                # Passing the reading through would show a 0-shot number as 1-shot.
                page = Attempt(error=f"its exemplar was not read: {exemplar.error}")
            store.put_attempt(adaptation.key, page if page.error else _adapted(learned, page))


def _adapted(learned: adapter.Adapter, page: Attempt) -> Attempt:
    start = time.perf_counter()
    reading = replace(learned.adapt(page.reading), flags=page.reading.flags, usage=page.reading.usage)
    return replace(page, reading=reading, seconds=(page.seconds or 0) + time.perf_counter() - start)
