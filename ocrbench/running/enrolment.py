"""Brings a run's record of its documents up to date with the dataset."""

from collections.abc import Sequence
from dataclasses import replace

from ocrbench.documents import Dataset, Document
from ocrbench.errors import InputError, PageError
from ocrbench.hashing import digest
from ocrbench.store import Store


def enrol(store: Store, dataset: Dataset, selected: Sequence[Document], *, need_scans: bool = True) -> None:
    """Add `selected` and their exemplars to the run. Results of changed pages become missing."""
    old_documents, old_hashes = store.documents, store.page_hashes
    wanted = {document.doc_id for document in selected} | old_documents.keys()
    wanted |= {
        name
        for each in dataset.documents
        if each.doc_id in wanted
        for name in (each.homo_id, each.hetero_id)
        if name
    }
    documents = [document for document in dataset.documents if document.doc_id in wanted]
    hashes = {
        name: found or old_hashes.get(name) for name, found in _hash_scans(documents, need_scans).items()
    }
    if old_documents and not any(
        (old := old_documents.get(new.doc_id))
        and (old.truth == new.truth or old.scan == new.scan is not None)
        for new in documents
    ):
        held = store.note("dataset")["name"]
        raise InputError(f"{store.folder} holds a run on another dataset ({held}): use another --out")
    store.replace_documents(documents, hashes)
    store.set_note("dataset", {"name": dataset.name, "note": dataset.note})

    def page_changed(name: str) -> bool:
        return old_hashes.get(name) not in (None, hashes[name])

    def exemplar_changed(doc_id: str, regime: str) -> bool:
        name = store.documents[doc_id].exemplar_id(regime)
        if name != old_documents[doc_id].exemplar_id(regime):
            return True
        return name is not None and (
            page_changed(name) or old_documents[name].truth != store.documents[name].truth
        )

    stale = [
        slot
        for slot in store.slots()
        if page_changed(slot.doc_id) or exemplar_changed(slot.doc_id, slot.regime)
    ]
    store.put_slots(replace(slot, key=None, zero_shot_key=None) for slot in stale)


def _hash_scans(documents: Sequence[Document], need_scans: bool) -> dict[str, str | None]:
    hashes: dict[str, str | None] = dict.fromkeys(document.doc_id for document in documents)
    problems = []
    for document in documents:
        if document.scan:
            try:
                hashes[document.doc_id] = digest(document.scan.read_bytes())
            except PageError as error:
                problems.append(f"{document.doc_id}: {document.scan.name} {error}")
    if problems and need_scans:
        raise InputError.listing("some scans cannot be used", problems)
    return hashes
