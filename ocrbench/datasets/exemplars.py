"""ClinOCR-Bench's rule for exemplars, for any dataset that has templates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ocrbench.documents import Document
from ocrbench.grouping import grouped


def natural_key(text: str | None) -> list[str | int]:
    """Sorts 2 before 10."""
    return [
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d{1,99})", text or ""))
    ]


def by_template(documents: Iterable[Document]) -> list[list[Document]]:
    """Templates in order, each with its samples in order."""
    ordered = sorted(
        documents,
        key=lambda each: (natural_key(each.template), natural_key(each.sample), natural_key(each.doc_id)),
    )
    return list(grouped(ordered, lambda document: document.template or "").values())


def pair_with_exemplars(documents: Sequence[Document]) -> list[Document]:
    """The documents with their exemplars named and marked. A dataset's own pairings are kept."""
    derived: dict[str, Document] = {}
    if not any(document.homo_id or document.hetero_id for document in documents):
        for subset in grouped(documents, lambda document: document.subset).values():
            derived |= {document.doc_id: document for document in _derive(subset)}
    paired = [derived.get(document.doc_id, document) for document in documents]
    held_out = {name for document in paired for name in (document.homo_id, document.hetero_id)}
    return [replace(each, is_exemplar=True) if each.doc_id in held_out else each for each in paired]


def _derive(subset: Sequence[Document]) -> Iterable[Document]:
    # A template with one document keeps it to be scored, in 0-shot.
    templates = [
        samples for samples in by_template(each for each in subset if each.template) if len(samples) > 1
    ]
    others = len(templates) - 1
    for place, (exemplar, *scored) in enumerate(templates):
        for rank, document in enumerate(scored):
            # rank + 1 places on, passing over the document's own template when the count wraps.
            unlike = templates[(place + 1 + rank % others) % len(templates)][0].doc_id if others else None
            yield replace(document, homo_id=exemplar.doc_id, hetero_id=unlike)
