"""`ocrbench train`."""

from pathlib import Path
from typing import Annotated

import typer

import ocrbench
from ocrbench.cli.shared import Plugins


def train(
    dataset: Annotated[
        str,
        typer.Argument(metavar="DATASET", help="A dataset or corpus with labels, or MedStruct-S records."),
    ],
    out: Annotated[Path, typer.Option(help="The folder for the model. The same command resumes in it.")],
    extractor: Annotated[
        str, typer.Option("--extractor", "-x", help="tagger or llm for fields; symptom-tagger.")
    ] = "tagger",
    base: Annotated[str | None, typer.Option(help="The model to start from: a Hub name or a folder.")] = None,
    epochs: Annotated[float | None, typer.Option(help="Passes over the data. May be a fraction.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The peak of the schedule.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Windows of text in each step.")] = None,
    bilstm: Annotated[bool | None, typer.Option(help="Give a tagger a BiLSTM layer.")] = None,
    crf: Annotated[bool | None, typer.Option(help="Give a tagger a CRF layer.")] = None,
    synonyms: Annotated[
        str | None, typer.Option(metavar="KB", help="Also learn from mentions swapped for its synonyms.")
    ] = None,
    noise: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Also learn from texts with this run's misreadings.")
    ] = None,
    hold_out: Annotated[int, typer.Option(help="Leave this many documents out, and list them.")] = 0,
    seed: Annotated[int, typer.Option(help="Fixes the held-out documents and the training.")] = 0,
    plugins: Plugins = None,
) -> None:
    """Fine-tune an extractor on labelled documents. What is not given is the extractor's own choice."""
    trained = ocrbench.train(
        dataset,
        out,
        extractor,
        base=base,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        bilstm=bilstm,
        crf=crf,
        synonyms=synonyms,
        noise=noise,
        hold_out=hold_out,
        seed=seed,
        plugins=plugins or (),
    )
    typer.echo(f"Trained on {trained.documents:,} documents. Use it as -x {extractor}:model={trained.folder}")
    if trained.held_out:
        typer.echo(f"The documents that it never saw are listed in {trained.held_out}")
