"""`ocrbench.score` against jiwer's CER plus WER."""

from collections.abc import Iterator

import jiwer

import ocrbench
from benchmarks.bench import Bench, Figure, fastest


def measure(bench: Bench) -> Iterator[Figure]:
    pairs = bench.text_pairs()
    references, hypotheses = ([" ".join(text.split()) for text in side] for side in zip(*pairs, strict=True))
    ours = fastest(lambda: [ocrbench.score(*pair) for pair in pairs])
    peer = fastest(lambda: (jiwer.cer(references, hypotheses), jiwer.wer(references, hypotheses)))
    yield Figure(
        "ocrbench.score, a document", 1000 * ours / len(pairs), "ms", 1000 * peer / len(pairs), "jiwer"
    )
