"""The peer: one single-threaded process for each core, reading files by path, and then jiwer."""

import json
import os
import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any

os.environ.update(
    OMP_THREAD_LIMIT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ORT_DISABLE_TELEMETRY="1"
)


def with_pytesseract(path: str) -> str:
    import pytesseract

    return str(pytesseract.image_to_string(path))


@cache
def _rapidocr() -> Any:
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    return RapidOCR(
        params={f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    )


def with_rapidocr(path: str) -> str:
    return "\n".join(_rapidocr()(path).txts or ())


def main(library: str, cores: str, pages: str, out: str) -> None:
    import jiwer

    paths, truths = zip(*json.loads(Path(pages).read_text()), strict=True)
    with Pool(int(cores)) as pool:
        texts = pool.map(with_rapidocr if library == "rapidocr" else with_pytesseract, paths, chunksize=1)
    references, hypotheses = ([" ".join(text.split()) for text in side] for side in (truths, texts))
    print(jiwer.cer(references, hypotheses), jiwer.wer(references, hypotheses))
    Path(out).write_text(json.dumps(texts))


if __name__ == "__main__":
    main(*sys.argv[1:])
