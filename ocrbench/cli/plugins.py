"""`ocrbench plugins`."""

import typer

import ocrbench
from ocrbench.cli.shared import Plugins


def plugins(files: Plugins = None) -> None:
    """List what is installed, what is ready, and how to fix the rest."""
    from ocrbench.opencv import opencv_clash

    statuses = ocrbench.Registry.discover(files or ()).statuses()
    width = max((len(status.name) for status in statuses if status.kind != "plugin"), default=0)
    for kind in dict.fromkeys(status.kind for status in statuses):
        typer.secho("Broken plugins" if kind == "plugin" else f"{kind.capitalize()}s", bold=True)
        for status in (status for status in statuses if status.kind == kind):
            state = (
                typer.style("not ready", "yellow") if status.problem else typer.style("ready    ", "green")
            )
            typer.echo(f"  {status.name:{width}}  {state}  {status.problem or status.summary}")
            if status.fix:
                typer.echo(f"  {'':{width}}  fix: {status.fix}")
    if clash := opencv_clash():
        typer.echo(f"OpenCV clash: {clash.reason}\n  fix: {clash.fix}")
