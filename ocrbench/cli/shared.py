"""The options that several commands take, and the ending that they share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ocrbench.workflows.publishing import Run

DatasetArgument = Annotated[
    str,
    typer.Argument(metavar="DATASET", help="demo, clinocr, hf:REPO, a folder, a manifest or a release zip."),
]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
ExportFolder = Annotated[Path, typer.Option(help="The folder to write to.")]
GoldExtractor = Annotated[
    str | None, typer.Option("--extractor", "-x", help="Run this on GOLD's text, in place of PREDICTIONS.")
]
Engines = Annotated[
    list[str],
    typer.Option("--engine", "-e", help="NAME[:key=value,...], or a name in ocrbench.toml. Repeatable."),
]
Subsets = Annotated[list[str] | None, typer.Option("--subset", help="Only this subset. Repeatable.")]
Limit = Annotated[int | None, typer.Option(help="At most this many documents of each subset.")]
Workers = Annotated[int | None, typer.Option(help="Copies of an engine at once. Default: one for each core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Read on this Dask cluster. Pages are sent to it.")
]
Timeout = Annotated[float, typer.Option(help="Seconds that one page may take.")]
Plugins = Annotated[list[Path] | None, typer.Option("--plugin", help="A plugin's .py file. Repeatable.")]
Profile = Annotated[str, typer.Option(help="strict, or lenient to fold case, quotes, dashes and the like.")]
Out = Annotated[Path | None, typer.Option(help="The run folder. Default: one under ocrbench-runs.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Show what engines print, and their tracebacks.")
]


def finish(run: "Run", *, with_scores: bool = True) -> None:
    """Print the run's tables, and exit with 1 if documents failed or are missing."""
    from ocrbench.reports.brief import Note, blocks
    from ocrbench.reports.task_tables import task_blocks
    from ocrbench.reports.terminal import print_blocks

    scores = blocks(run.summary) if with_scores else ()
    print_blocks([*scores, *task_blocks(run.summary), Note(f"\nReport: {run.report_file}")])
    if not run.complete:
        raise typer.Exit(1)


def finish_with_json(scores: Any, failed: int) -> None:
    import json
    from dataclasses import asdict

    typer.echo(json.dumps(asdict(scores), indent=1))
    if failed:
        raise typer.Exit(1)
