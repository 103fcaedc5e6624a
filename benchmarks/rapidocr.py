"""Stock RapidOCR through ocrbench, against one single-threaded RapidOCR process for each core."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Figure, differing


def measure(bench: Bench) -> Iterator[Figure]:
    peer, ours = bench.peer("rapidocr"), bench.ours("rapidocr")
    yield Figure("run -e rapidocr", ours.seconds, "s", peer.seconds, "expert's RapidOCR script")
    yield Figure("rapidocr: texts that differ from the script's", differing(ours, peer), "documents")
