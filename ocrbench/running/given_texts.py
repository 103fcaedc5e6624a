"""Stores results that need no engine: predictions made elsewhere, and the control."""

from collections.abc import Iterable, Mapping, Sequence

from ocrbench.documents import ZERO_SHOT, Document
from ocrbench.hashing import digest
from ocrbench.readings import Reading
from ocrbench.store import CONTROL, Attempt, EngineRecord, Slot, Store

GIVEN = "given"


def store_predictions(
    store: Store, label: str, regime: str, documents: Sequence[Document], texts: Iterable[tuple[str, str]]
) -> None:
    """`texts` are by `doc_id`. A document that they lack is missing."""

    def key(doc_id: str, of_regime: str) -> str:
        return digest(GIVEN, label, of_regime, doc_id)

    store.put_engine(EngineRecord(label, GIVEN, {"name": label, "shots": "native"}))
    keys: dict[str, str | None] = dict.fromkeys(document.doc_id for document in documents)
    content = ""
    for name, text in texts:
        if name in keys:
            keys[name] = own = key(name, regime)
            store.put_attempt(own, Attempt(Reading(text)))
            content = digest(content, name, text)
    store.put_slots(
        Slot(name, label, regime, "", found, None if regime == ZERO_SHOT else key(name, ZERO_SHOT))
        for name, found in keys.items()
    )
    # These keys say nothing of the text, so the run's state must.
    store.set_note(f"given {label} {regime}", content)


def store_control(store: Store, regimes: Mapping[str, Sequence[Document]]) -> None:
    """Give each 1-shot regime the row that returns the exemplar unread."""
    for regime, documents in regimes.items():
        if regime != ZERO_SHOT:
            copies = ((one.doc_id, store.documents[one.exemplar_id(regime) or ""].truth) for one in documents)
            store_predictions(store, CONTROL, regime, documents, copies)
