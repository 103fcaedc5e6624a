"""`demo`: a first run that needs nothing but the base install."""

from dataclasses import replace

from ocrbench.run_folder import PathLike
from ocrbench.workflows.extracting import extract
from ocrbench.workflows.publishing import Run
from ocrbench.workflows.reading import run

# Named, not discovered: another installed engine could be slow, or send pages away.
EMBEDDED_ENGINES = ("rapidocr", "rapidocr-tuned")


def demo(out: PathLike | None = None) -> Run:
    """Run the embedded engines on the embedded suite, in all three regimes, then the extractors."""
    read = run("demo", EMBEDDED_ENGINES, out=out)
    extracted = extract(read.folder)
    return replace(extracted, complete=read.complete and extracted.complete)
