"""The commands that fill a run folder: `demo`, `run`, `score` and `sweep`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import (
    DatasetArgument,
    Engines,
    Limit,
    Out,
    Plugins,
    Profile,
    Scheduler,
    Subsets,
    Timeout,
    Verbose,
    Workers,
    finish,
)
from ocrbench.defaults import BREAKING_WER, PAGE_TIMEOUT, STRICT


def demo(out: Out = None) -> None:
    """Run the embedded engines on the embedded synthetic suite."""
    finish(ocrbench.demo(out))


def run(
    dataset: DatasetArgument,
    engines: Engines,
    regimes: Annotated[
        list[str] | None,
        typer.Option(
            "--regime", help="0-shot, 1-shot-homogeneous or 1-shot-heterogeneous. Default: all that apply."
        ),
    ] = None,
    subsets: Subsets = None,
    limit: Limit = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    timeout: Timeout = PAGE_TIMEOUT,
    plugins: Plugins = None,
    profile: Profile = STRICT,
    out: Out = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Read again what the run folder holds.")] = False,
    verbose: Verbose = False,
) -> None:
    """Have engines read a dataset, and score them. The same command resumes."""
    finish(
        ocrbench.run(
            dataset,
            engines,
            regimes=regimes or (),
            fresh=fresh,
            subsets=subsets or (),
            limit=limit,
            workers=workers,
            scheduler=scheduler,
            timeout=timeout,
            plugins=plugins or (),
            profile=profile,
            out=out,
            verbose=verbose,
        )
    )


def score(
    dataset: DatasetArgument,
    predictions: Annotated[Path, typer.Argument(help="A folder of texts, or a CSV or JSON Lines file.")],
    name: Annotated[
        str | None, typer.Option(help="The engine's label. Default: the name of PREDICTIONS.")
    ] = None,
    regime: Annotated[str, typer.Option(help="The regime that the predictions were made in.")] = "0-shot",
    subsets: Subsets = None,
    limit: Limit = None,
    plugins: Plugins = None,
    profile: Profile = STRICT,
    out: Out = None,
) -> None:
    """Score text that was read elsewhere."""
    finish(
        ocrbench.score_predictions(
            dataset,
            predictions,
            name=name,
            regime=regime,
            subsets=subsets or (),
            limit=limit,
            plugins=plugins or (),
            profile=profile,
            out=out,
        )
    )


def sweep(
    dataset: DatasetArgument,
    engines: Engines,
    artifacts: Annotated[
        list[str],
        typer.Option("--artifact", help="NAME, or NAME:OPTION=1,2,5 for your own levels. Repeatable."),
    ],
    threshold: Annotated[
        float, typer.Option(help="The WER at which an engine counts as broken.")
    ] = BREAKING_WER,
    subsets: Subsets = None,
    limit: Limit = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    timeout: Timeout = PAGE_TIMEOUT,
    plugins: Plugins = None,
    profile: Profile = STRICT,
    out: Out = None,
    verbose: Verbose = False,
) -> None:
    """Degrade pages step by step, to find where each engine breaks."""
    finish(
        ocrbench.sweep(
            dataset,
            engines,
            artifacts,
            threshold=threshold,
            subsets=subsets or (),
            limit=limit,
            workers=workers,
            scheduler=scheduler,
            timeout=timeout,
            plugins=plugins or (),
            profile=profile,
            out=out,
            verbose=verbose,
        )
    )
