"""Critical values and the leak check, on Tesseract's readings."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.bench import Bench, Figure, fastest
from ocrbench.scoring.critical import follow_values
from ocrbench.scoring.leaks import leaked_values

# A run meets each truth once for every engine and regime.
REGIMES = 3


def _apply(action: Callable[[str, str], object], pairs: list[tuple[str, str]]) -> None:
    for pair in pairs:
        action(*pair)


def measure(bench: Bench) -> Iterator[Figure]:
    pairs = bench.text_pairs()
    exemplar = pairs[0][0]
    actions: dict[str, tuple[list[tuple[str, str]], Callable[[str, str], object]]] = {
        "critical values, a new truth": (pairs, follow_values),
        "critical values, a truth met three times": (
            [pair for pair in pairs for _ in range(REGIMES)],
            follow_values,
        ),
        "leak check": (pairs, lambda truth, text: leaked_values(text, truth, exemplar, None)),
    }
    for what, (texts, action) in actions.items():
        seconds = fastest(partial(_apply, action, texts))
        yield Figure(f"{what}, a page", 1000 * seconds / len(texts), "ms")
    for size in (100_000, 1_000_000):
        loop = [(exemplar, "1 " * (size // 2))]
        yield Figure(
            f"critical values, a loop of {size:,} characters",
            fastest(partial(_apply, follow_values, loop), 1),
        )
