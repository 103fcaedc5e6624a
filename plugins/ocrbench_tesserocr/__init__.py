"""Tesseract in process. Its wheel bundles its own build, whose text differs from the program's."""

import os
from pathlib import Path

import ocrbench
from ocrbench_tesseract import (
    TesseractOptions,
    install_command,
    installed_tessdata,
    language_versions,
    lines_from_tsv,
)


def _default_tessdata() -> Path | None:
    named = os.environ.get("TESSDATA_PREFIX")
    return Path(named) if named else installed_tessdata()


class Tesserocr(ocrbench.Engine):
    """Tesseract as a library, loaded once, through tesserocr."""

    name = "tesserocr"
    libraries = ("tesserocr",)
    Options = TesseractOptions
    options: TesseractOptions

    @classmethod
    def problem(cls) -> ocrbench.Problem | None:
        problem = super().problem()
        if problem is None and _default_tessdata() is None:
            return ocrbench.Problem("no language data, and TESSDATA_PREFIX is not set", install_command())
        return problem

    def fingerprint(self) -> dict[str, str]:
        return super().fingerprint() | language_versions(_default_tessdata() or Path(), self.options.lang)

    def load(self, threads: int) -> None:
        os.environ["OMP_THREAD_LIMIT"] = "1"  # read on import; see the tesseract engine
        import tesserocr

        options = self.options
        self._api = tesserocr.PyTessBaseAPI(
            str(_default_tessdata()), options.lang, options.psm, True, options.oem
        )

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        # The host's pixels: a file would be decoded a second time.
        image, depth = page.image, len(page.image.getbands())
        self._api.SetImageBytes(image.tobytes(), image.width, image.height, depth, depth * image.width)
        if page.dpi:
            self._api.SetSourceResolution(round(page.dpi))
        return ocrbench.Reading(self._api.GetUTF8Text(), lines_from_tsv(self._api.GetTSVText(0)))


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [Tesserocr]
