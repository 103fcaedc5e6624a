"""A progress bar with the time left, drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each of `total` steps."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    terminal = console.Console(stderr=True)
    with progress.Progress(
        *columns, console=terminal, refresh_per_second=2, speed_estimate_period=600
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
