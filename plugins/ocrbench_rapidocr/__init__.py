"""RapidOCR as its makers ship it. The weights are in its wheel, so it needs no download."""

from typing import Any

import ocrbench

# RapidOCR enlarges the short side to 736 pixels, so a narrower strip would take it minutes and gigabytes.
NARROWEST = 8


class RapidOcr(ocrbench.Engine):
    """RapidOCR with its default PP-OCR models, on ONNX Runtime."""

    name = "rapidocr"
    libraries = ("rapidocr", "onnxruntime")

    class Options(ocrbench.Options):
        text_score: float = 0.5
        max_side_len: int = 2000

    options: Options

    @classmethod
    def problem(cls) -> ocrbench.Problem | None:
        return super().problem() or ocrbench.opencv_problem()

    def load(self, threads: int) -> None:
        import cv2
        import rapidocr

        cv2.setNumThreads(threads)
        self._reader: Any = rapidocr.RapidOCR(
            params={
                "Global.text_score": self.options.text_score,
                "Global.max_side_len": self.options.max_side_len,
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        import cv2
        import numpy as np

        pixels = cv2.cvtColor(np.asarray(page.image.convert("RGB")), cv2.COLOR_RGB2BGR)
        if (margin := page.image.height // NARROWEST - page.image.width) > 0:
            pixels = cv2.copyMakeBorder(pixels, 0, 0, 0, margin, cv2.BORDER_CONSTANT, value=(255, 255, 255))
        # An array, not a string: RapidOCR would fetch a string that looks like a URL.
        found = self._reader(pixels)
        if not getattr(found, "txts", None):
            return ocrbench.Reading("")
        lines = tuple(
            ocrbench.Line(text, (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()), float(score))
            for text, corners, score in zip(found.txts, found.boxes, found.scores, strict=True)
        )
        return ocrbench.Reading("\n".join(found.txts), lines)


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [RapidOcr]
