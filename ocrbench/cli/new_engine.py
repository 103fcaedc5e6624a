"""`ocrbench new-engine`."""

from pathlib import Path
from typing import Annotated

import typer


def new_engine(
    name: Annotated[str, typer.Argument(help="What -e will call it, such as my-ocr.")],
    out: Annotated[
        Path | None, typer.Option(help="The package's folder.", show_default="ocrbench-NAME")
    ] = None,
) -> None:
    """Write a working, installable engine plugin with its test."""
    from ocrbench.components import pip_install
    from ocrbench.scaffold import create_engine_package

    folder = create_engine_package(name, out)
    typer.echo(f"Wrote {folder}. Install it, then try it:")
    typer.echo(f"  {pip_install('-e', str(folder.absolute()))}")
    typer.echo(f"  ocrbench run demo -e {name} --limit 1")
