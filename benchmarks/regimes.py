"""All three regimes against 0-shot alone. The fastest engine shows the host's share most."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    alone = bench.ours("tesserocr").seconds
    yield Figure(
        "run -e tesserocr, three regimes", bench.ours("tesserocr", ()).seconds, "s", alone, "0-shot alone"
    )
