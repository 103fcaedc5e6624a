"""What a dataset is made of."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ocrbench.errors import PageError

ZERO_SHOT = "0-shot"
HOMOGENEOUS = "1-shot-homogeneous"
HETEROGENEOUS = "1-shot-heterogeneous"
REGIMES = (ZERO_SHOT, HOMOGENEOUS, HETEROGENEOUS)

ALL_SUBSETS = "all"
NO_CODE = "NO_CODE"
MAX_SCAN_BYTES = 1_000_000_000

Span = tuple[int, int]


class Scan(Protocol):
    """An image file or PDF, fetched only when needed so that a dataset is never all in memory."""

    @property
    def name(self) -> str:
        """The file's name, for messages and for matching predictions."""

    def read_bytes(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class ScanFile:
    """A scan on disk: a file, or `member` of the zip archive at `path`."""

    path: Path
    member: str | None = None

    @property
    def name(self) -> str:
        return Path(self.member or self.path).name

    def read_bytes(self) -> bytes:
        try:
            if self.member is None:
                self._check_size(self.path.stat().st_size)
                return self.path.read_bytes()
            with zipfile.ZipFile(self.path) as archive:
                self._check_size(archive.getinfo(self.member).file_size)
                return archive.read(self.member)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise PageError(f"cannot be read: {error}") from error

    @staticmethod
    def _check_size(size: int) -> None:
        if size > MAX_SCAN_BYTES:
            raise PageError(f"is larger than the limit of {MAX_SCAN_BYTES // 10**6:,} MB")


@dataclass(frozen=True)
class Pair:
    """A key and its value. Spans are half-open and index the text they were found in."""

    key: str
    value: str
    key_span: Span | None = None
    value_span: Span | None = None


@dataclass(frozen=True)
class Mention:
    """A symptom mention, with the code of its concept where that is known.

    In labels, the code `NO_CODE` says that the knowledge base has no such concept.
    """

    start: int
    end: int
    code: str | None = None


@dataclass(frozen=True)
class Concept:
    """What a code stands for. Labels that give one of its `former_codes` mean it too."""

    code: str
    name: str
    former_codes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Labels:
    """Gold answers for the downstream tasks. None means not labelled; empty means none on the page."""

    pairs: tuple[Pair, ...] | None = None
    mentions: tuple[Mention, ...] | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """One scan, of one or more pages, and its truth.

    `homo_id` and `hetero_id` name its exemplars. Where no document names any, the host
    derives them from `template` and `sample`.
    """

    doc_id: str
    truth: str
    subset: str
    scan: Scan | None = None
    template: str | None = None
    sample: str | None = None
    is_exemplar: bool = False
    homo_id: str | None = None
    hetero_id: str | None = None
    labels: Labels | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)

    def exemplar_id(self, regime: str) -> str | None:
        return {HOMOGENEOUS: self.homo_id, HETEROGENEOUS: self.hetero_id}.get(regime)


@dataclass(frozen=True)
class Dataset:
    """Documents, and what was wrong with those that could not be made.

    Any of `problems` stops the run before OCR starts. `note` is shown with the results.
    """

    name: str
    documents: tuple[Document, ...]
    problems: tuple[str, ...] = ()
    note: str | None = None
