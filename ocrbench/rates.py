"""Counts add up over documents, and rates are derived from them."""

from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any, Self


class Summable:
    """For a dataclass whose fields are all counts, each 0 by default."""

    __slots__ = ()

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        kind: Any = cls
        counts = map(attrgetter(*(count.name for count in fields(kind))), parts)
        return cls(*map(sum, zip(*counts, strict=True)))


def rate(count: float, total: float) -> float | None:
    """Undefined, not zero or infinite, where there was nothing to count."""
    return count / total if total else None
