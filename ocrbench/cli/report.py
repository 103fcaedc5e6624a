"""`ocrbench report`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import finish


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders on the same pages.")],
    out: Annotated[
        Path | None, typer.Option(help="Default: the run's folder, or ocrbench-runs/joined.")
    ] = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave out images, text and file names.")
    ] = False,
    profile: Annotated[str | None, typer.Option(help="strict or lenient. Default: the first run's.")] = None,
) -> None:
    """Write report.html and summary.md for a run, or join several."""
    finish(ocrbench.report(*runs, out=out, no_text=no_text, profile=profile))
