"""Fingerprints of weights and programs on disk."""

import hashlib
from pathlib import Path

from ocrbench.errors import InputError
from ocrbench.hashing import digest

# Hashing a large model on every start would take longer than resuming a finished run.
LARGEST_HASHED = 200_000_000
SAMPLES = 256
SAMPLE_BYTES = 4096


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
    with file.open("rb") as stream:
        if status.st_size <= LARGEST_HASHED:
            return digest(hashlib.file_digest(stream, "sha256").digest())
        # Only what a copy on a cluster's worker can share with it.
        starts = range(0, status.st_size, status.st_size // SAMPLES + 1)
        samples = (stream.read(SAMPLE_BYTES) for _ in map(stream.seek, starts))
        return digest(status.st_size, int(status.st_mtime), *samples)
