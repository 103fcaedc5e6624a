"""The Tesseract program, through pytesseract."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pydantic

import ocrbench


def install_command(language: str | None = None) -> str:
    """The command that installs Tesseract, or one of its languages, on this system."""
    if sys.platform == "darwin":
        return "brew install tesseract-lang" if language else "brew install tesseract"
    if sys.platform == "win32":
        return "winget install UB-Mannheim.TesseractOCR"
    if shutil.which("dnf"):
        return f"sudo dnf install tesseract{f'-langpack-{language}' if language else ''}"
    return f"sudo apt-get install tesseract-ocr{'-' + language.replace('_', '-') if language else ''}"


def installed_tessdata() -> Path | None:
    """The folder that the Tesseract program takes its languages from."""
    found = shutil.which("tesseract") and re.search(r'"(.+)"', _ask("--list-langs"))
    return Path(found[1]) if found else None


def language_versions(tessdata: Path, languages: str) -> dict[str, str]:
    """A hash of each language's model. Tesseract itself goes on in silence when one of several is missing."""
    versions = {}
    for language in languages.split("+"):
        model = tessdata / f"{language}.traineddata"
        if not model.is_file():
            raise ocrbench.InputError(f"Tesseract lacks {model}. To fix it: {install_command(language)}")
        versions[model.name] = ocrbench.digest(model.read_bytes())[:12]
    return versions


def lines_from_tsv(table: str) -> tuple[ocrbench.Line, ...]:
    """Lines with boxes and confidence, from Tesseract's TSV output."""
    line_level, word_level = "4", "5"
    lines: list[tuple[list[str], list[tuple[float, str]]]] = []
    for row in table.split("\n"):
        cells = row.split("\t")
        if cells[0] == line_level:
            lines.append((cells[6:10], []))
        elif cells[0] == word_level and cells[11].strip():
            lines[-1][1].append((float(cells[10]), cells[11]))
    return tuple(_line(box, words) for box, words in lines if words)


def _line(box: list[str], words: list[tuple[float, str]]) -> ocrbench.Line:
    left, top, width, height = map(int, box)
    confidence = max(0, sum(percent for percent, _ in words) / len(words) / 100)
    return ocrbench.Line(
        " ".join(word for _, word in words), (left, top, left + width, top + height), confidence
    )


def _ask(option: str) -> str:
    return subprocess.run(["tesseract", option], capture_output=True, text=True, check=False).stdout


class TesseractOptions(ocrbench.Options):
    lang: str = "eng"
    psm: int = pydantic.Field(3, ge=1, le=13)
    oem: int = pydantic.Field(3, ge=0, le=3)


class Tesseract(ocrbench.Engine):
    """The Tesseract program, through pytesseract."""

    name = "tesseract"
    libraries = ("pytesseract",)
    Options = TesseractOptions
    options: TesseractOptions

    @classmethod
    def problem(cls) -> ocrbench.Problem | None:
        if not shutil.which("tesseract"):
            return ocrbench.Problem("the tesseract program is not on PATH", install_command())
        return super().problem()

    def fingerprint(self) -> dict[str, str]:
        tessdata = installed_tessdata()
        languages = language_versions(tessdata, self.options.lang) if tessdata else {}
        return {"tesseract": _ask("--version").split()[1]} | languages | super().fingerprint()

    def load(self, threads: int) -> None:
        # Its OpenMP threads spin while they wait, which makes it many times slower on a busy machine.
        os.environ["OMP_THREAD_LIMIT"] = "1"

    def read(self, page: ocrbench.Page, example: ocrbench.Example | None = None) -> ocrbench.Reading:
        import pytesseract

        # A path, since pytesseract would compress an image again and drop its resolution.
        config = f"--psm {self.options.psm} --oem {self.options.oem}"
        # One pass writes both the text and the boxes.
        with pytesseract.pytesseract.save(page.path) as (output, image):
            run = pytesseract.pytesseract.run_tesseract
            run(image, output, "txt", self.options.lang, f"{config} -c tessedit_create_tsv=1")
            text, table = (Path(f"{output}.{kind}").read_text("utf-8") for kind in ("txt", "tsv"))
        return ocrbench.Reading(text, lines_from_tsv(table))


@ocrbench.hookimpl
def ocrbench_engines() -> list[type[ocrbench.Engine]]:
    return [Tesseract]
