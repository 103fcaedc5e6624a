"""Which documents are left out of training."""

from collections.abc import Sequence

from ocrbench.documents import Document
from ocrbench.hashing import digest


def held_out(documents: Sequence[Document], count: int, seed: int) -> set[str]:
    """The ids of at least `count` documents, by a seeded hash. Scans of one text are never split up."""
    ranked = sorted(documents, key=lambda document: digest(seed, document.doc_id))
    truths = {document.truth for document in ranked[:count]}
    return {document.doc_id for document in documents if document.truth in truths}
