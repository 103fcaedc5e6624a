"""Everything that is counted in one reading. A large run is counted on all cores."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from ocrbench.scoring.critical import OUTCOMES, follow_values
from ocrbench.scoring.leaks import leaked_values
from ocrbench.scoring.text import Score, score
from ocrbench.values import KINDS

BATCH_CHARACTERS = 1_000_000
# Starting the processes costs as much as counting this many batches.
BATCHES_WORTH_PROCESSES = 8
# More would only wait for the store.
MOST_PROCESSES = 4

VALUE_COLUMNS = [(kind, outcome) for outcome in OUTCOMES for kind in KINDS]
_COLUMN_OF = {column: index for index, column in enumerate(VALUE_COLUMNS)}


class Texts(NamedTuple):
    truth: str
    reading: str
    exemplar_truth: str | None
    zero_shot_reading: str | None

    def leaks(self) -> list[str] | None:
        """The exemplar's values that a 1-shot reading holds. None in 0-shot."""
        if self.exemplar_truth is None:
            return None
        return leaked_values(self.reading, self.truth, self.exemplar_truth, self.zero_shot_reading)


class Measures(NamedTuple):
    """`values` counts the critical values of each of `VALUE_COLUMNS`."""

    score: Score
    values: tuple[int, ...]
    detached: int
    leaks: int | None


def measure_all(texts: Iterable[Texts], profile: str) -> Iterator[Measures]:
    """In order, and with only a few batches of text in memory."""
    batches = _batches(texts)
    first = deque(islice(batches, BATCHES_WORTH_PROCESSES))
    if len(first) < BATCHES_WORTH_PROCESSES:
        yield from _measure_batch(list(chain.from_iterable(first)), profile)
        return
    import loky  # unlike multiprocessing, it does not import the user's script again

    processes = min(loky.cpu_count(), MOST_PROCESSES)
    with loky.ProcessPoolExecutor(processes, env={"OMP_NUM_THREADS": "1"}) as pool:
        sent = deque(pool.submit(_measure_batch, first.popleft(), profile) for _ in range(len(first)))
        for batch in batches:
            sent.append(pool.submit(_measure_batch, batch, profile))
            yield from sent.popleft().result()
        while sent:
            yield from sent.popleft().result()


def _batches(texts: Iterable[Texts]) -> Iterator[list[Texts]]:
    batch, size = [], 0
    for one in texts:
        batch.append(one)
        size += len(one.truth) + len(one.reading) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _measure_batch(batch: Sequence[Texts], profile: str) -> list[Measures]:
    return [
        Measures(
            *_measure(one.truth, one.reading, profile), None if (leaks := one.leaks()) is None else len(leaks)
        )
        for one in batch
    ]


@lru_cache(maxsize=32)  # a document's results come together, and its regimes often agree
def _measure(truth: str, reading: str, profile: str) -> tuple[Score, tuple[int, ...], int]:
    outcomes = follow_values(truth, reading)
    values = [0] * len(VALUE_COLUMNS)
    for value in outcomes:
        values[_COLUMN_OF[value.kind, value.outcome]] += 1
    return score(truth, reading, profile), tuple(values), sum(value.detached for value in outcomes)
