"""`ocrbench extract`, `score-fields` and `export-fields`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import Plugins

RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
Queries = Annotated[Path | None, typer.Option(help="A MedStruct-S query set: the fields to ask for.")]


def extract(
    run: RunArgument,
    extractors: Annotated[
        list[str] | None,
        typer.Option("--extractor", "-x", help="NAME[:key=value,...]. Repeatable. Default: rules."),
    ] = None,
    queries: Queries = None,
    plugins: Plugins = None,
) -> None:
    """Extract fields from a run's truths and readings, and show what OCR cost."""
    from ocrbench.reports.brief import Note
    from ocrbench.reports.field_tables import field_blocks
    from ocrbench.reports.terminal import print_blocks
    from ocrbench.workflows.extracting import DEFAULT_EXTRACTOR

    done = ocrbench.extract(run, extractors or DEFAULT_EXTRACTOR, queries=queries, plugins=plugins or ())
    print_blocks([*field_blocks(done.summary["fields"]), Note(f"\nReport: {done.report_file}")])
    if not done.complete:
        raise typer.Exit(1)


def score_fields(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="MedStruct-S records, as JSON Lines.")],
    predictions: Annotated[Path | None, typer.Argument(metavar="[PREDICTIONS]", help="Records too.")] = None,
    extractor: Annotated[
        str | None,
        typer.Option("--extractor", "-x", help="Run this on GOLD's text, in place of PREDICTIONS."),
    ] = None,
    queries: Queries = None,
    gold_fields: Annotated[
        bool, typer.Option("--gold-fields", help="Ask only for gold keys, with the query set's aliases.")
    ] = False,
    plugins: Plugins = None,
) -> None:
    """Score predictions on the three MedStruct-S tasks, and print the counts and rates as JSON."""
    import json
    from dataclasses import asdict

    scores = ocrbench.score_fields(
        gold,
        predictions,
        extractor=extractor,
        queries=queries,
        gold_fields=gold_fields,
        plugins=plugins or (),
    )
    typer.echo(json.dumps(asdict(scores), indent=1))
    if scores.failed:
        raise typer.Exit(1)


def export_fields(
    run: RunArgument, out: Annotated[Path, typer.Option(help="The folder to write to.")]
) -> None:
    """Write a run's extracted fields, and their gold, as MedStruct-S files."""
    for folder in ocrbench.export_fields(run, out):
        typer.echo(folder)
