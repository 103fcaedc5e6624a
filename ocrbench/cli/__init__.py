"""The `ocrbench` command. Each subcommand imports its work only when it runs, so that help is quick."""

import io
import logging
import sys

import typer

from ocrbench.cli.extract import export_fields, extract, score_fields
from ocrbench.cli.guarding import baseline, check
from ocrbench.cli.new_engine import new_engine
from ocrbench.cli.plugins import plugins
from ocrbench.cli.reading import demo, run, score, sweep
from ocrbench.cli.report import report
from ocrbench.cli.symptoms import compare_kbs, export_symptoms, score_symptoms
from ocrbench.cli.synth import synth
from ocrbench.cli.train import train
from ocrbench.errors import InputError, OcrbenchError

INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Typer's tracebacks can show local variables, which hold page text.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    *(demo, run, score, sweep, extract, report, baseline, check),
    *(plugins, new_engine, synth, train, score_fields, export_fields),
    *(score_symptoms, export_symptoms, compare_kbs),
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"ocrbench {version('ocrbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Choose an OCR engine, see where it breaks, and guard it against regressions."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe may not take every script
    log = logging.getLogger("ocrbench")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="ocrbench")
    except OcrbenchError as error:
        typer.echo(f"ocrbench: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        typer.echo(
            f"ocrbench: {f'{error.filename}: {error.strerror}' if error.filename else error}", err=True
        )
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            typer.echo("ocrbench: stopped. What was done is saved, and the same command resumes.", err=True)
        raise
