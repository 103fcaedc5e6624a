"""`ocrbench extract`, `score-fields` and `export-fields`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import ExportFolder, GoldExtractor, Plugins, RunArgument, finish, finish_with_json

Queries = Annotated[Path | None, typer.Option(help="A MedStruct-S query set: the fields to ask for.")]


def extract(
    run: RunArgument,
    extractors: Annotated[
        list[str] | None,
        typer.Option("--extractor", "-x", help="NAME[:key=value,...]. Repeatable. Default: rules, symptoms."),
    ] = None,
    queries: Queries = None,
    plugins: Plugins = None,
) -> None:
    """Extract fields and symptoms from a run's truths and readings, and show what OCR cost."""
    from ocrbench.workflows.extracting import DEFAULT_EXTRACTORS

    done = ocrbench.extract(run, extractors or DEFAULT_EXTRACTORS, queries=queries, plugins=plugins or ())
    finish(done, with_scores=False)


def score_fields(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="MedStruct-S records, as JSON Lines.")],
    predictions: Annotated[Path | None, typer.Argument(metavar="[PREDICTIONS]", help="Records too.")] = None,
    extractor: GoldExtractor = None,
    queries: Queries = None,
    gold_fields: Annotated[
        bool, typer.Option("--gold-fields", help="Ask only for gold keys, with the query set's aliases.")
    ] = False,
    plugins: Plugins = None,
) -> None:
    """Score predictions on the three MedStruct-S tasks, and print the counts and rates as JSON."""
    scores = ocrbench.score_fields(
        gold,
        predictions,
        extractor=extractor,
        queries=queries,
        gold_fields=gold_fields,
        plugins=plugins or (),
    )
    finish_with_json(scores, scores.failed)


def export_fields(run: RunArgument, out: ExportFolder) -> None:
    """Write a run's extracted fields, and their gold, as MedStruct-S files."""
    for folder in ocrbench.export_fields(run, out):
        typer.echo(folder)
