"""`ocrbench synth`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.defaults import SYNTHETIC_PAGES


def synth(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    count: Annotated[
        int | None,
        typer.Option(
            help=f"Pages in all, over six subsets ({SYNTHETIC_PAGES}); or texts of the corpus (all)."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other patients, writers and damage.")] = 0,
    dpi: Annotated[int, typer.Option(help="The resolution of the scans.")] = 200,
    corpus: Annotated[
        str | None, typer.Option(help="Print these texts, with their labels, in place of invented pages.")
    ] = None,
    subsets: Annotated[
        list[str] | None,
        typer.Option("--subset", help="For a corpus: normal (the default), poor or rotated. Repeatable."),
    ] = None,
) -> None:
    """Write a dataset of invented clinical pages, with exact truth and labels."""
    if corpus is not None:
        ocrbench.print_corpus(corpus, out, count, seed, subsets=subsets or "normal", dpi=dpi)
        typer.echo(f"Printed {corpus} to {out}")
        return
    if subsets:
        raise ocrbench.InputError("--subset goes with --corpus: invented pages always fill all six")
    count = SYNTHETIC_PAGES if count is None else count
    ocrbench.write_dataset(out, count, seed, dpi=dpi)
    typer.echo(f"Wrote {count:,} synthetic {'page' if count == 1 else 'pages'} to {out}")
