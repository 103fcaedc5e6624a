"""`ocrbench score-symptoms`, `export-symptoms` and `compare-kbs`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import ExportFolder, GoldExtractor, Plugins, RunArgument, finish_with_json
from ocrbench.defaults import CANDIDATES, NGRAMS


def score_symptoms(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A SympTEMIST TSV, or a labelled corpus.")],
    predictions: Annotated[Path | None, typer.Argument(metavar="[PREDICTIONS]", help="A TSV too.")] = None,
    extractor: GoldExtractor = None,
    out: Annotated[Path | None, typer.Option(help="A new TSV file for the extractor's predictions.")] = None,
    plugins: Plugins = None,
) -> None:
    """Score mentions and their links as SympTEMIST does, and print the counts and rates as JSON."""
    scores = ocrbench.score_symptoms(gold, predictions, extractor=extractor, out=out, plugins=plugins or ())
    finish_with_json(scores, scores.failed)


def export_symptoms(run: RunArgument, out: ExportFolder) -> None:
    """Write a run's symptom mentions, and their gold, as SympTEMIST TSV."""
    for folder in ocrbench.export_symptoms(run, out):
        typer.echo(folder)


def compare_kbs(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="Texts whose mentions have codes.")],
    kbs: Annotated[
        list[str],
        typer.Option("--kb", help="hpo, an OBO file, a gazetteer or a corpus; A+B merges. Repeatable."),
    ],
    linkers: Annotated[
        list[str] | None,
        typer.Option("--linker", help=f"{NGRAMS} (the default), or an encoder's name or folder. Repeatable."),
    ] = None,
    top_k: Annotated[int, typer.Option(help="How many candidates the looser score looks at.")] = CANDIDATES,
    threshold: Annotated[float | None, typer.Option(help="The least similarity that makes a link.")] = None,
    plugins: Plugins = None,
) -> None:
    """Compare knowledge bases and linkers on a corpus's labelled mentions."""
    from ocrbench.reports.brief import Table
    from ocrbench.reports.terminal import print_blocks
    from ocrbench.reports.wording import percent, percent_range

    results = ocrbench.compare_kbs(
        corpus, kbs, linkers or NGRAMS, top_k=top_k, threshold=threshold, plugins=plugins or ()
    )
    header = [
        "knowledge base",
        "linker",
        "names",
        "covered",
        "accuracy",
        "95% interval",
        f"top {top_k}",
        "NIL",
    ]
    rows = [
        [
            *(one.kb, one.linker, f"{one.names:,}", percent(one.covered), percent(one.accuracy)),
            *(percent_range(one.accuracy_interval), percent(one.in_top_k), percent(one.unlinked)),
        ]
        for one in results
    ]
    print_blocks([Table(f"Links of {results[0].mentions:,} labelled mentions", header, rows)])
