"""Folders as people keep them: with hidden files, notes, and names in any letter case."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ocrbench.errors import InputError


def name_key(name: str) -> str:
    """A file name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def files_under(root: Path) -> Iterator[Path]:
    """The user's files, in order: none that is hidden, made by an archiver or editor, or in a run folder."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}")

    seen = set()
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder)
        if here.resolve() in seen or (here != root and "run.db" in files):
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (here / name for name in sorted(files) if not name.startswith((".", "~$")))
