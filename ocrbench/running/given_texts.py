"""Stores results that need no engine: predictions made elsewhere, and the control."""

from collections.abc import Mapping, Sequence

from ocrbench.documents import ZERO_SHOT, Document
from ocrbench.hashing import digest
from ocrbench.readings import Reading
from ocrbench.store import CONTROL, Attempt, EngineRecord, Slot, Store

GIVEN = "given"


def store_predictions(
    store: Store, label: str, regime: str, documents: Sequence[Document], texts: Mapping[str, str]
) -> None:
    """A document that `texts` lacks is missing."""

    def key(doc_id: str, of_regime: str) -> str:
        return digest(GIVEN, label, of_regime, doc_id)

    store.put_engine(EngineRecord(label, GIVEN, {"name": label, "shots": "native"}))
    slots = []
    for name in (document.doc_id for document in documents):
        if name in texts:
            store.put_attempt(key(name, regime), Attempt(Reading(texts[name])))
        zero_shot_key = None if regime == ZERO_SHOT else key(name, ZERO_SHOT)
        slots.append(
            Slot(name, label, regime, "", key(name, regime) if name in texts else None, zero_shot_key)
        )
    store.put_slots(slots)
    # These keys say nothing of the text, so the run's state must.
    store.set_note(f"given {label} {regime}", digest(*(digest(item) for item in texts.items())))


def store_control(store: Store, regimes: Mapping[str, Sequence[Document]]) -> None:
    """Give each 1-shot regime the row that returns the exemplar unread."""
    for regime, documents in regimes.items():
        if regime != ZERO_SHOT:
            copies = {
                each.doc_id: store.documents[each.exemplar_id(regime) or ""].truth for each in documents
            }
            store_predictions(store, CONTROL, regime, documents, copies)
