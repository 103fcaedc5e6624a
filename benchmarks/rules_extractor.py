"""The `rules` extractor, on truths and on Tesseract's readings."""

from collections.abc import Iterator
from functools import partial

import ocrbench
from benchmarks.bench import Bench, Figure, fastest
from ocrbench_rules import Rules


def measure(bench: Bench) -> Iterator[Figure]:
    truths, readings = zip(*bench.text_pairs(), strict=True)
    for what, texts in (("truth", truths), ("reading", readings)):
        seconds = fastest(partial(Rules().extract, [ocrbench.Passage(text) for text in texts]))
        yield Figure(f"rules extractor, a page of {what}", 1000 * seconds / len(texts), "ms")
