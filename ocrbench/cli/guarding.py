"""`ocrbench baseline` and `ocrbench check`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import RunArgument


def baseline(run: RunArgument, out: Annotated[Path, typer.Option(help="The JSON file to write.")]) -> None:
    """Save a run's counts as a baseline that is safe to commit."""
    typer.echo(f"Wrote {ocrbench.baseline(run, out)}")


def check(
    run: RunArgument,
    baseline: Annotated[Path, typer.Option(help="A file from `ocrbench baseline`.")],
    tolerance: Annotated[
        list[str] | None,
        typer.Option(help="NAME=POINTS, for wer, cer, page, values, fields, failures or leaks. Repeatable."),
    ] = None,
) -> None:
    """Fail if a run is worse than a baseline."""
    from ocrbench.reports.brief import Note
    from ocrbench.reports.terminal import print_blocks
    from ocrbench.specs import parse_options

    result = ocrbench.check(run, baseline, **parse_options("--tolerance", ",".join(tolerance or ())))
    print_blocks([*result.blocks(), Note("Passed." if result.passed else "Failed.")])
    if not result.passed:
        raise typer.Exit(1)
