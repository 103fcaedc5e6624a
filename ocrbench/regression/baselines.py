"""The baseline file: counts for each page, and nothing that the page says. It is safe to commit."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import pydantic

from ocrbench.errors import InputError
from ocrbench.formats.texts import decode_text, read_file
from ocrbench.run_folder import writing
from ocrbench.scoring.scorecard import signature

FORMAT = 1
MAX_BASELINE_BYTES = 1_000_000_000

Counts = Counter[str]


class CellName(NamedTuple):
    engine: str
    regime: str
    subset: str


@dataclass
class Cell:
    """One engine, regime and subset. `pages` are keyed by a hash of their content."""

    engine: str
    regime: str
    subset: str
    versions: dict[str, str]
    pages: dict[str, Counts]

    @property
    def name(self) -> CellName:
        return CellName(self.engine, self.regime, self.subset)


def total(pages: Iterable[Counts]) -> Counts:
    counts: Counts = Counter()
    for page in pages:
        counts.update(page)
    return counts


@dataclass
class Baseline:
    signature: str
    cells: list[Cell] = field(default_factory=list)

    @classmethod
    def of(cls, cells: Iterable[Cell], profile: str) -> Self:
        ordered = sorted(cells, key=lambda cell: cell.name)
        return cls(signature({key for cell in ordered for key in cell.pages}, profile), ordered)

    def is_scored_as(self, profile: str) -> bool:
        return self.signature == Baseline.of(self.cells, profile).signature

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            content = json.loads(decode_text(read_file(file, MAX_BASELINE_BYTES)))
            if content["format"] > FORMAT:
                raise InputError(f"{file} was written by a newer ocrbench: upgrade to use it")
            return pydantic.TypeAdapter(cls).validate_python(content)
        except (ValueError, KeyError, TypeError) as error:
            cause = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{file} is not a baseline, or is damaged{cause}") from None

    def write(self, file: Path) -> None:
        """Sorted, with a line for each page and no zeros, so that a diff shows which pages moved."""
        cells = [
            vars(cell)
            | {"pages": {key: dict(sorted((+cell.pages[key]).items())) for key in sorted(cell.pages)}}
            for cell in self.cells
        ]
        text = json.dumps({"format": FORMAT, "signature": self.signature, "cells": cells}, indent=1)
        file.parent.mkdir(parents=True, exist_ok=True)
        with writing(file, mode=0o666) as stream:
            stream.write(
                re.sub(r'\{(\n +"\w+": \d+,?)+\n +\}', lambda page: " ".join(page[0].split()), text) + "\n"
            )
