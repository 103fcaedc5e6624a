"""docTR, only ever with trained weights: left to its defaults it reads with random ones."""

import contextlib
import io
import os
import statistics
from pathlib import Path
from typing import Any

import pydantic

import ocrbench


class DocTr(ocrbench.Engine):
    """docTR, on a GPU where there is one. It downloads its weights unless you name their folder."""

    name = "doctr"
    uses_gpu = True
    libraries = ("python-doctr", "torch", "torchvision")

    class Options(ocrbench.Options):
        det_arch: str = pydantic.Field("fast_base", pattern=r"^\w+$")
        reco_arch: str = pydantic.Field("crnn_vgg16_bn", pattern=r"^\w+$")
        weights: Path | None = None
        device: str | None = None

    options: Options

    @classmethod
    def problem(cls) -> ocrbench.Problem | None:
        return super().problem() or ocrbench.opencv_problem()

    def fingerprint(self) -> dict[str, str]:
        # docTR holds its own downloads to checksums, so its version stands for them.
        files = {arch: self._checkpoint(arch) for arch in (self.options.det_arch, self.options.reco_arch)}
        return super().fingerprint() | {
            arch: ocrbench.digest_files(file) for arch, file in files.items() if file
        }

    def workers(self, cores: int) -> int:
        return 1  # a copy takes gigabytes for a full page

    def load(self, threads: int) -> None:
        import cv2
        import torch
        from doctr import models
        from doctr.models.detection.fast import reparameterize

        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        detector = self._trained(models.detection, self.options.det_arch)
        recogniser = self._trained(models.recognition, self.options.reco_arch)
        if isinstance(detector, models.detection.FAST):
            detector = reparameterize(detector)  # as docTR does when it builds the model itself
        device = self.options.device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._predictor = models.ocr_predictor(detector, recogniser, pretrained=True).to(device)

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        import numpy as np

        width, height = page.image.size
        (found,) = self._predictor([np.array(page.image.convert("RGB"))]).pages
        lines = []
        for line in (line for block in found.blocks for line in block.lines):
            (left, top), (right, bottom) = np.multiply(line.geometry, (width, height)).tolist()
            confidence = statistics.fmean(word.confidence for word in line.words)
            lines.append(ocrbench.Line(line.render(), (left, top, right, bottom), confidence))
        return ocrbench.Reading("\n".join(line.text for line in lines), tuple(lines))

    def _checkpoint(self, arch: str) -> Path | None:
        """The file for `arch` in the user's folder, named as they like or as docTR's downloads are."""
        if self.options.weights is None:
            return None
        folder = self.options.weights.expanduser()
        files = [file for ending in (".pt", "-*.pt", "_pt-*.pt") for file in folder.glob(arch + ending)]
        if len(files) != 1:
            raise ocrbench.InputError(
                f"doctr: {folder} must hold one {arch}.pt or {arch}-*.pt, and has {len(files)}"
            )
        return files[0]

    def _trained(self, family: Any, arch: str) -> Any:
        import torch

        if arch not in family.zoo.ARCHS:
            raise ocrbench.InputError(f"doctr: {arch} is not one of {', '.join(family.zoo.ARCHS)}")
        model = getattr(family, arch)(pretrained=False, pretrained_backbone=False)
        # Given nothing to load, docTR logs a warning and goes on.
        source = self._checkpoint(arch) or model.cfg.get("url")
        if not source:
            raise ocrbench.InputError(
                f"docTR publishes no weights for {arch}: name a folder with weights=FOLDER"
            )
        try:
            # Workers that start cold would all download to one file.
            with self._download_lock(), contextlib.redirect_stdout(io.StringIO()):
                model.from_pretrained(str(source))
        except Exception as error:  # from urllib, zipfile, pickle or torch
            raise ocrbench.InputError(
                f"docTR could not load {source} ({str(error)[:200]}). "
                f"Name a folder that has a trained {arch}.pt: doctr:weights=FOLDER"
            ) from error
        means = [layer.running_mean for layer in model.modules() if isinstance(layer, torch.nn.BatchNorm2d)]
        if means and not any(mean is not None and mean.any() for mean in means):
            raise ocrbench.InputError(f"{source} holds a model that was never trained")
        return model

    def _download_lock(self) -> contextlib.AbstractContextManager[object]:
        import filelock

        if self.options.weights:
            return contextlib.nullcontext()
        cache = Path(os.environ.get("DOCTR_CACHE_DIR", "~/.cache/doctr")).expanduser()
        return filelock.FileLock(cache / "download.lock")


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [DocTr]
