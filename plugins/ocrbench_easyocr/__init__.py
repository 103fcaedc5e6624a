"""EasyOCR as its makers ship it."""

from pathlib import Path

import ocrbench


class EasyOcr(ocrbench.Engine):
    """EasyOCR, on a GPU where there is one. It downloads its weights unless you name their folder."""

    name = "easyocr"
    uses_gpu = True
    libraries = ("easyocr", "torch", "torchvision")

    class Options(ocrbench.Options):
        lang: str = "en"
        weights: Path | None = None
        device: str | None = None

    options: Options

    @classmethod
    def problem(cls) -> ocrbench.Problem | None:
        return super().problem() or ocrbench.opencv_problem()

    def fingerprint(self) -> dict[str, str]:
        # EasyOCR holds its own downloads to checksums, so its version stands for them.
        if self.options.weights is None:
            return super().fingerprint()
        folder = self.options.weights.expanduser()
        if not any(folder.glob("*.pth")):
            raise ocrbench.InputError(f"easyocr: {folder} is not a folder of .pth weights")
        return {**super().fingerprint(), "weights": ocrbench.digest_files(folder)}

    def workers(self, cores: int) -> int:
        return 1  # a copy takes gigabytes for a full page

    def load(self, threads: int) -> None:
        import cv2
        import easyocr
        import filelock
        import torch

        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        weights = self.options.weights
        try:
            # Workers that start cold would all download to one temp.zip.
            with filelock.FileLock(Path(easyocr.config.MODULE_PATH, "download.lock")):
                self._reader = easyocr.Reader(
                    self.options.lang.split("+"),
                    gpu=self.options.device or True,
                    model_storage_directory=str(weights.expanduser()) if weights else None,
                    download_enabled=weights is None,
                    verbose=False,
                )
        except OSError as error:
            raise ocrbench.InputError(
                f"EasyOCR could not get its weights ({error}). Name a folder of them with weights=FOLDER"
            ) from error
        except ValueError as error:
            raise ocrbench.InputError(f"EasyOCR cannot read lang={self.options.lang}: {error}") from error

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        # A path: EasyOCR takes an array as RGB to find text and as BGR to read it.
        lines = []
        for corners, text, confidence in self._reader.readtext(page.path):
            across, down = ([float(value) for value in axis] for axis in zip(*corners, strict=True))
            lines.append(
                ocrbench.Line(text, (min(across), min(down), max(across), max(down)), float(confidence))
            )
        return ocrbench.Reading("\n".join(line.text for line in lines), tuple(lines))


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [EasyOcr]
