"""Fingerprints of weights and programs on disk."""

import hashlib
from pathlib import Path

from ocrbench.errors import InputError
from ocrbench.hashing import digest

# Hashing a large model on every start would take longer than resuming a finished run.
LARGEST_HASHED = 200_000_000


def digest_files(path: Path) -> str:
    """A hash that changes with a file, or with any file in a folder that is not hidden."""
    try:
        if not path.is_dir():
            return _digest_file(path)
        names = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        shown = [name for name in names if not any(part.startswith(".") for part in name.parts)]
        return digest([(name.as_posix(), _digest_file(path / name)) for name in shown])
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from error


def _digest_file(file: Path) -> str:
    status = file.stat()
    if status.st_size > LARGEST_HASHED:
        return digest(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    with file.open("rb") as stream:
        return digest(hashlib.file_digest(stream, "sha256").digest())
