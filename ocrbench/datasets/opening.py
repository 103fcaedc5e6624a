"""Finds the source for a DATASET argument and checks what it gives."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ocrbench.components import DatasetSource
from ocrbench.datasets.exemplars import pair_with_exemplars
from ocrbench.documents import ALL_SUBSETS, Dataset, Document
from ocrbench.errors import InputError
from ocrbench.readings import MAX_CHARACTERS
from ocrbench.registry import Registry
from ocrbench.specs import parse_options

DatasetLike = str | os.PathLike[str] | Dataset


def open_dataset(given: DatasetLike, registry: Registry | None = None, *, need_scans: bool = True) -> Dataset:
    """A dataset with its exemplars resolved. Raises one InputError that lists all that is wrong with it."""
    dataset = (
        given if isinstance(given, Dataset) else _open(os.fspath(given), registry or Registry.discover())
    )
    documents = list(_with_distinct_subsets(dataset.documents))
    ids = Counter(document.doc_id for document in documents)
    problems = [*dataset.problems, *(f"the id {name} is used {n} times" for name, n in ids.items() if n > 1)]
    problems += [
        f"{document.doc_id} has a truth longer than the limit of {MAX_CHARACTERS:,} characters"
        for document in documents
        if len(document.truth) > MAX_CHARACTERS
    ]
    if need_scans:
        problems += [
            f"{document.doc_id} has a truth but no image" for document in documents if not document.scan
        ]
    if not problems:
        problems = [
            f"{document.doc_id} names the exemplar {name}, which is not another document of the dataset"
            for document in documents
            for name in {document.homo_id, document.hetero_id}
            if name and (name not in ids or name == document.doc_id)
        ]
    if problems:
        raise InputError.listing(f"{dataset.name} cannot be used as it is", problems)
    if not documents:
        raise InputError(
            f"{dataset.name} has no documents: expected scans, each with a .txt of the same name"
        )
    return replace(dataset, documents=tuple(pair_with_exemplars(documents)))


def _open(argument: str, registry: Registry) -> Dataset:
    location, *rest = (
        [argument] if Path(argument).exists() else re.split(r"[:,](?=\w+=)", argument, maxsplit=1)
    )
    for source in sorted(registry.classes(DatasetSource).values(), key=lambda source: source.fallback):
        if source.accepts(location):
            return registry.create(DatasetSource, source.name, parse_options(location, "".join(rest))).open(
                location
            )
    if Path(location).exists():
        raise InputError(
            f"{location} is not a folder, a manifest (.csv, .jsonl) or ClinOCR-Bench's release zip"
        )
    raise InputError(f"no such dataset: {location}. Give a path, demo, clinocr or hf:REPO")


def _with_distinct_subsets(documents: Iterable[Document]) -> Iterator[Document]:
    """`Poor` and `poor` are one subset, and none may pass for the total."""
    spellings = {ALL_SUBSETS: f"{ALL_SUBSETS} (subset)"}
    for document in documents:
        subset = spellings.setdefault(document.subset.casefold(), document.subset)
        yield document if subset == document.subset else replace(document, subset=subset)
