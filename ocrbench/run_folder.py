"""The folder that a run lives in: private to its owner, and written by one process at a time."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TextIO

import filelock

from ocrbench.errors import InputError, OcrbenchError
from ocrbench.store import Store

DATABASE = "run.db"
OUTPUTS = ("summary.json", "summary.md", "documents.jsonl", "documents.csv", "report.html")
DEFAULT_PARENT = Path("ocrbench-runs")

PathLike = str | os.PathLike[str]


@contextmanager
def open_run(run: PathLike) -> Iterator[Store]:
    """An existing run, to read."""
    with _explained(Path(run)), closing(Store(_database_of(run))) as store:
        yield store


@contextmanager
def write_run(run: PathLike, *, create: bool = True) -> Iterator[Store]:
    """A run to write to. What was written is committed at the end, unless there was an error."""
    folder = Path(run) if create else _database_of(run).parent
    with _explained(folder):
        _prepare(folder)
        if not all(os.access(path, os.W_OK) for path in (folder, folder / DATABASE)):
            raise InputError(f"the run folder {folder} cannot be written to: it is read-only")
        try:
            lock = filelock.FileLock(folder / ".lock", blocking=False, mode=0o600).acquire()
        except filelock.Timeout:
            raise InputError(
                f"another ocrbench is writing to {folder}: wait for it, or use another --out"
            ) from None
        except OSError as error:
            raise InputError(f"the run folder {folder} cannot be written to: {error.strerror}") from error
        with lock, closing(Store(folder / DATABASE)) as store:
            yield store
            store.commit()


def make_private_folder(folder: Path) -> None:
    """Create a folder for patient text. One that already holds other files is left as it is."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not any(folder.iterdir()):
        if folder.stat().st_mode & 0o077:
            folder.chmod(folder.stat().st_mode & 0o700)
        with writing(folder / ".gitignore") as file:
            file.write("# Made by ocrbench. These files hold the text of your pages.\n*\n")


@contextmanager
def writing(path: Path, mode: int = 0o600) -> Iterator[TextIO]:
    """A text file, private by default, that replaces `path` only once it is whole."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch(mode=mode)
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error  # a full disk names no file
    finally:
        partial.unlink(missing_ok=True)


def _database_of(run: PathLike) -> Path:
    path = Path(run)
    file = path if path.name == DATABASE else path / DATABASE
    if not file.is_file():
        raise InputError(f"{path} is not a run folder: it has no {DATABASE}")
    return file


def _prepare(folder: Path) -> None:
    if (folder / DATABASE).exists():
        return
    if taken := [name for name in OUTPUTS if (folder / name).exists()]:
        raise InputError(
            f"{folder} is not a run folder, and its {taken[0]} would be overwritten: use another --out"
        )
    try:
        make_private_folder(folder)
        (folder / DATABASE).touch(mode=0o600)
    except OSError as error:
        raise InputError(f"the run folder {folder} cannot be made: {error.strerror}") from error


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        cause = f"{error} (is the disk full?)" if "I/O" in str(error) else error
        raise OcrbenchError(f"{folder / DATABASE}: {cause}. Readings saved so far are kept") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{folder / DATABASE} is damaged: {error}") from error
