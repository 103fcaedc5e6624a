"""Which documents and regimes a command covers."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from ocrbench.datasets.exemplars import by_template
from ocrbench.documents import REGIMES, ZERO_SHOT, Dataset, Document
from ocrbench.errors import InputError
from ocrbench.grouping import grouped
from ocrbench.hashing import digest
from ocrbench.specs import one_or_many

T = TypeVar("T")


def interleave(groups: Iterable[Sequence[T]]) -> list[T]:
    """One from each group in turn."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def select_documents(
    dataset: Dataset, subsets: str | Sequence[str] = (), limit: int | None = None
) -> list[Document]:
    """The documents to score, never an exemplar: at most `limit` of each subset, the same every time."""
    if limit is not None and limit < 1:
        raise InputError("the limit must be at least 1")
    groups = grouped((each for each in dataset.documents if not each.is_exemplar), lambda each: each.subset)
    if not groups:
        raise InputError(f"every document of {dataset.name} is an exemplar, so none can be scored")
    subsets = one_or_many(subsets)
    known = {name.casefold() for name in groups}
    if unknown := [name for name in subsets if name.casefold() not in known]:
        raise InputError(f"{dataset.name} has no subset {unknown[0]!r}. It has: {', '.join(groups)}")
    wanted = {name.casefold() for name in subsets} or known
    return interleave(_spread(group)[:limit] for name, group in groups.items() if name.casefold() in wanted)


def _spread(subset: list[Document]) -> list[Document]:
    if any(document.template for document in subset):
        return interleave(by_template(subset))
    # Neighbours by name tend to be alike: one batch, one sender.
    return sorted(subset, key=lambda document: digest(document.doc_id))


def select_regimes(
    documents: Sequence[Document], asked: str | Sequence[str] = ()
) -> dict[str, list[Document]]:
    """The documents of each regime asked for or, by default, of each that they define."""
    members = {
        regime: [document for document in documents if regime == ZERO_SHOT or document.exemplar_id(regime)]
        for regime in REGIMES
    }
    asked = one_or_many(asked)
    for regime in asked:
        if regime not in REGIMES:
            raise InputError(f"no regime is named {regime!r}. The regimes: {', '.join(REGIMES)}")
        if not members[regime]:
            raise InputError(f"{regime} needs exemplars: give the dataset a manifest with a template column")
    return {regime: found for regime, found in members.items() if found and (not asked or regime in asked)}
