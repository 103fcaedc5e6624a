"""RapidOCR's weights in a pipeline made for documents on a CPU. It needs no download."""

import ocrbench


class TunedRapidOcr(ocrbench.Engine):
    """RapidOCR's PP-OCRv6 weights, faster, at any angle and in reading order."""

    name = "rapidocr-tuned"
    libraries = ("rapidocr", "onnxruntime", "onnx")

    def load(self, threads: int) -> None:
        import cv2

        from ocrbench_rapidocr_tuned.reader import Reader

        cv2.setNumThreads(threads)
        self._reader = Reader(threads)

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        from ocrbench_rapidocr_tuned.reader import as_bgr

        lines = self._reader.read(as_bgr(page.image))
        return ocrbench.Reading("\n".join(line.text for line in lines), lines)


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [TunedRapidOcr]
