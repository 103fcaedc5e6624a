"""`ocrbench synth`."""

from pathlib import Path
from typing import Annotated

import typer


def synth(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    count: Annotated[int, typer.Option(help="Pages in all, exemplars included, over six subsets.")] = 144,
    seed: Annotated[int, typer.Option(help="Another seed gives other patients, writers and damage.")] = 0,
    dpi: Annotated[int, typer.Option(help="The resolution of the scans.")] = 200,
) -> None:
    """Write a dataset of invented clinical pages, with exact truth and labels."""
    from ocrbench.synth import write_dataset

    write_dataset(out, count, seed, dpi=dpi)
    typer.echo(f"Wrote {count:,} synthetic {'page' if count == 1 else 'pages'} to {out}")
