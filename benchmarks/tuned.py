"""rapidocr-tuned against one single-threaded stock RapidOCR process for each core, and upright's cost."""

from collections.abc import Iterator
from statistics import mean

import ocrbench
from benchmarks.bench import Bench, Figure, Timed


def measure(bench: Bench) -> Iterator[Figure]:
    peer, ours = bench.peer("rapidocr"), bench.ours("rapidocr-tuned")
    stock = "expert's RapidOCR script"
    yield Figure("run -e rapidocr-tuned", ours.seconds, "s", peer.seconds, stock)
    yield Figure("rapidocr-tuned: mean WER", _mean_wer(bench, ours), "", _mean_wer(bench, peer), stock)
    plain, upright = bench.ours("tesseract"), bench.ours("tesseract:filter=upright")
    yield Figure("run -e tesseract:filter=upright", upright.seconds, "s", plain.seconds, "no filter")
    yield Figure("upright: mean WER", _mean_wer(bench, upright), "", _mean_wer(bench, plain), "no filter")


def _mean_wer(bench: Bench, run: Timed) -> float:
    rates = (ocrbench.score(document.truth, run.texts[document.doc_id]).wer for document in bench.documents)
    return mean(rate for rate in rates if rate is not None)
