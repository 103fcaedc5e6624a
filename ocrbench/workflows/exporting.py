"""A run's extractions, sorted into a folder for each extractor and source of text."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ocrbench.documents import Document
from ocrbench.downstream.outputs import Outputs, extractors_of, followed_results
from ocrbench.errors import InputError
from ocrbench.extractors import Extraction, Task
from ocrbench.hashing import digest
from ocrbench.store import Store


class ExtractedText(NamedTuple):
    """A document's truth or one of its readings, and what an extractor `found` in it."""

    folder: Path
    outputs: Outputs
    document: Document
    on_truth: Extraction
    text: str
    found: Extraction


def extracted_texts(store: Store, task: Task, out: Path) -> Iterator[ExtractedText]:
    if not (extractors := extractors_of(store, task)):
        raise InputError(f"no {task} have been extracted from {store.folder}: run `ocrbench extract` first")
    for label, record in extractors.items():
        outputs = Outputs(store, record)
        for document, results in groupby(followed_results(store), lambda result: result.document):
            texts = {"truth": document.truth}
            texts |= {"_".join(filter(None, (r.engine, r.regime, r.variant))): r.text for r in results}
            on_truth = outputs.get(document, document.truth)
            for source, text in texts.items():
                if not (on_truth and (found := outputs.get(document, text))):
                    raise InputError(f"{label} has texts left to read: run `ocrbench extract` again")
                folder = out / _file_name(label) / _file_name(source)
                yield ExtractedText(folder, outputs, document, on_truth, text, found)


def _file_name(label: str) -> str:
    """A label may hold a path or an address. The hash keeps two that look alike apart."""
    safe = re.sub(r"[^\w-]+", "-", label)[:80]
    return label if safe == label else f"{safe}-{digest(label)[:6]}"
