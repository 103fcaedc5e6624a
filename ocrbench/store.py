"""`run.db`: the only state of a run. It holds raw readings; scores are computed from it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ocrbench.documents import ZERO_SHOT, Document, Labels, Mention, Pair, ScanFile
from ocrbench.errors import InputError
from ocrbench.hashing import digest
from ocrbench.readings import Line, Reading, Usage

FORMAT = 1
CONTROL = "copy-exemplar"

_NOTHING = Reading("")
_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (
    doc_id TEXT PRIMARY KEY, subset TEXT NOT NULL, template TEXT, sample TEXT, is_exemplar INTEGER NOT NULL,
    homo_id TEXT, hetero_id TEXT, page_hash TEXT, scan_path TEXT, scan_member TEXT,
    metadata TEXT NOT NULL, labels TEXT, truth TEXT NOT NULL
);
CREATE TABLE engines (label TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, details TEXT NOT NULL, stopped TEXT);
-- `key` is a hash of all that shapes a reading, so none is ever stale and none need be deleted.
CREATE TABLE readings (
    key TEXT PRIMARY KEY, error TEXT, seconds REAL, pages INTEGER NOT NULL,
    flags TEXT NOT NULL, usage TEXT, text TEXT NOT NULL, lines TEXT NOT NULL, raw TEXT
);
-- What each engine was asked to read. `variant` is a sweep's degradation, or empty.
CREATE TABLE results (
    doc_id TEXT NOT NULL, engine TEXT NOT NULL, regime TEXT NOT NULL, variant TEXT NOT NULL,
    key TEXT, zero_shot_key TEXT, PRIMARY KEY (doc_id, engine, regime, variant)
);
CREATE TABLE extractors (label TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, details TEXT NOT NULL);
CREATE TABLE extractions (
    fingerprint TEXT NOT NULL, text_hash TEXT NOT NULL, output TEXT, error TEXT,
    PRIMARY KEY (fingerprint, text_hash)
);
CREATE TABLE previews (page_hash TEXT PRIMARY KEY, image BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Attempt:
    """One try at a document: its reading, or the error that it ended in."""

    reading: Reading = _NOTHING
    seconds: float | None = None
    pages: int = 1
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Slot:
    """A document that an engine is to read, and the key that its reading is stored under."""

    doc_id: str
    engine: str
    regime: str = ZERO_SHOT
    variant: str = ""
    key: str | None = None
    zero_shot_key: str | None = None


@dataclass(frozen=True)
class Result:
    """A slot with what was read. `attempt` is None if nothing was, and has no lines or raw reply."""

    document: Document
    engine: str
    regime: str
    variant: str
    attempt: Attempt | None
    zero_shot_text: str | None

    @property
    def status(self) -> str:
        return "missing" if self.attempt is None else "failed" if self.attempt.error else "ok"

    @property
    def text(self) -> str:
        return self.attempt.reading.text if self.attempt else ""


@dataclass(frozen=True)
class EngineRecord:
    label: str
    fingerprint: str
    details: dict[str, Any]
    stopped: str | None = None

    def row(self) -> dict[str, str | None]:
        return vars(self) | {"details": json.dumps(self.details)}


class Store:
    """Writes take effect at `commit`. Open one through `ocrbench.run_folder`."""

    def __init__(self, file: Path) -> None:
        self.folder = file.parent
        self._db = sqlite3.connect(file, timeout=600)
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version == 0 and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.executescript(_SCHEMA)
        elif version != FORMAT:
            self._db.close()
            newer = "was written by a newer ocrbench: upgrade to open it"
            raise InputError(f"{file} {newer if version > FORMAT else 'is not a run of ocrbench'}")

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def note(self, name: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else default

    def set_note(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", [name, json.dumps(value)])

    @cached_property
    def documents(self) -> dict[str, Document]:
        """By id, in the dataset's order, exemplars too."""
        rows = self._db.execute("SELECT * FROM documents ORDER BY rowid")
        return {row[0]: _document(*row) for row in rows}

    @cached_property
    def page_hashes(self) -> dict[str, str | None]:
        return dict(self._db.execute("SELECT doc_id, page_hash FROM documents"))

    def replace_documents(self, documents: Sequence[Document], page_hashes: dict[str, str | None]) -> None:
        """The run's documents from now on. Results of any other document leave the tables."""
        self._db.execute("DELETE FROM documents")
        rows = (_document_row(document, page_hashes[document.doc_id]) for document in documents)
        self._db.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._db.execute(
            "DELETE FROM results WHERE doc_id NOT IN (SELECT doc_id FROM documents WHERE NOT is_exemplar)"
        )
        self.documents = {document.doc_id: document for document in documents}
        self.page_hashes = page_hashes

    def engines(self) -> dict[str, EngineRecord]:
        rows = self._db.execute("SELECT * FROM engines ORDER BY rowid")
        return {
            label: EngineRecord(label, mark, json.loads(details), stop) for label, mark, details, stop in rows
        }

    def put_engine(self, engine: EngineRecord) -> None:
        """Record an engine. If its fingerprint changed, its earlier results leave the tables."""
        self._db.execute(
            "DELETE FROM results "
            "WHERE engine IN (SELECT label FROM engines WHERE label = ? AND fingerprint != ?)",
            [engine.label, engine.fingerprint],
        )
        self._db.execute(
            "INSERT INTO engines VALUES (:label, :fingerprint, :details, :stopped) "
            "ON CONFLICT (label) DO UPDATE "
            "SET fingerprint = :fingerprint, details = :details, stopped = :stopped",
            engine.row(),
        )

    def put_slots(self, slots: Iterable[Slot]) -> None:
        rows = ((s.doc_id, s.engine, s.regime, s.variant, s.key, s.zero_shot_key) for s in slots)
        self._db.executemany("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", rows)

    def slots(self) -> Iterator[Slot]:
        return (Slot(*row) for row in self._db.execute("SELECT * FROM results"))

    def drop_slots(self, slots: Iterable[Slot]) -> None:
        rows = [(slot.doc_id, slot.engine, slot.regime, slot.variant) for slot in slots]
        self._db.executemany(
            "DELETE FROM results WHERE (doc_id, engine, regime, variant) = (?, ?, ?, ?)", rows
        )

    def is_read(self, key: str) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM readings WHERE key = ? AND error IS NULL", [key]).fetchone()
        )

    def put_attempt(self, key: str, attempt: Attempt) -> None:
        reading = attempt.reading
        usage = reading.usage and json.dumps(asdict(reading.usage))
        lines = json.dumps([[line.text, line.box, line.confidence, line.page] for line in reading.lines])
        summary = key, attempt.error, attempt.seconds, attempt.pages, " ".join(reading.flags), usage
        self._db.execute(
            "REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [*summary, reading.text, lines, reading.raw],
        )

    def attempt(self, key: str) -> Attempt | None:
        row = self._db.execute("SELECT * FROM readings WHERE key = ?", [key]).fetchone()
        return _attempt(*row[1:]) if row else None

    def results(self, doc_id: str | None = None) -> Iterator[Result]:
        """Every result, or one document's, a document at a time and always in the same order."""
        rows = self._db.execute(
            "SELECT doc_id, engine, regime, variant, z.text, "
            "r.error, r.seconds, r.pages, r.flags, r.usage, r.text "
            "FROM results LEFT JOIN readings r ON r.key = results.key "
            "LEFT JOIN readings z ON z.key = zero_shot_key AND z.error IS NULL "
            f"{'' if doc_id is None else 'WHERE doc_id = ?'} ORDER BY doc_id, engine, regime, variant",
            [] if doc_id is None else [doc_id],
        )
        for name, engine, regime, variant, zero_shot_text, *found in rows:
            attempt = None if found[-1] is None else _attempt(*found)
            yield Result(self.documents[name], engine, regime, variant, attempt, zero_shot_text)

    def extractors(self) -> dict[str, EngineRecord]:
        rows = self._db.execute("SELECT * FROM extractors ORDER BY rowid")
        return {label: EngineRecord(label, mark, json.loads(details)) for label, mark, details in rows}

    def put_extractor(self, extractor: EngineRecord) -> None:
        self._db.execute(
            "INSERT INTO extractors VALUES (:label, :fingerprint, :details) "
            "ON CONFLICT (label) DO UPDATE SET fingerprint = :fingerprint, details = :details",
            extractor.row(),
        )

    def extraction(self, fingerprint: str, text_hash: str) -> tuple[str | None, str | None] | None:
        """An extractor's output for a text, as JSON, and its error. None if it has not seen that text."""
        query = "SELECT output, error FROM extractions WHERE fingerprint = ? AND text_hash = ?"
        row: tuple[str | None, str | None] | None = self._db.execute(
            query, [fingerprint, text_hash]
        ).fetchone()
        return row

    def put_extraction(self, fingerprint: str, text_hash: str, output: str | None, error: str | None) -> None:
        self._db.execute(
            "REPLACE INTO extractions VALUES (?, ?, ?, ?)", [fingerprint, text_hash, output, error]
        )

    def preview(self, page_hash: str) -> bytes | None:
        row = self._db.execute("SELECT image FROM previews WHERE page_hash = ?", [page_hash]).fetchone()
        return row[0] if row else None

    def put_preview(self, page_hash: str, image: bytes) -> None:
        self._db.execute("REPLACE INTO previews VALUES (?, ?)", [page_hash, image])

    def state(self) -> str:
        """A hash that changes whenever anything that is scored or reported does."""
        queries = (
            "SELECT * FROM notes WHERE name NOT IN ('written', 'reused') ORDER BY name",
            "SELECT * FROM documents",
            "SELECT * FROM engines",
            "SELECT results.*, error, seconds, pages FROM results LEFT JOIN readings USING (key) "
            "ORDER BY 1, 2, 3, 4",
            "SELECT count(*) FROM readings",
            "SELECT * FROM extractors",
            "SELECT count(*), count(error) FROM extractions",
        )
        state = ""
        for query in queries:
            cursor = self._db.execute(query)
            while rows := cursor.fetchmany(1000):
                state = digest(state, rows)
        return state


def _attempt(
    error: str | None,
    seconds: float | None,
    pages: int,
    flags: str,
    usage: str | None,
    text: str,
    lines: str | None = None,
    raw: str | None = None,
) -> Attempt:
    found = (
        tuple(Line(words, box and tuple(box), *rest) for words, box, *rest in json.loads(lines))
        if lines
        else ()
    )
    reading = Reading(text, found, raw, tuple(flags.split()), Usage(**json.loads(usage)) if usage else None)
    return Attempt(reading, seconds, pages, error)


def _document_row(document: Document, page_hash: str | None) -> tuple[object, ...]:
    scan = document.scan
    return (
        *(document.doc_id, document.subset, document.template, document.sample, document.is_exemplar),
        *(document.homo_id, document.hetero_id, page_hash),
        *((str(scan.path), scan.member) if isinstance(scan, ScanFile) else (None, None)),
        json.dumps(dict(document.metadata)),
        document.labels and json.dumps(document.labels, default=vars),
        document.truth,
    )


def _document(*row: Any) -> Document:
    (
        doc_id,
        subset,
        template,
        sample,
        is_exemplar,
        homo_id,
        hetero_id,
        _,
        path,
        member,
        metadata,
        labels,
        truth,
    ) = row
    scan = ScanFile(Path(path), member) if path else None
    pairing = template, sample, bool(is_exemplar), homo_id, hetero_id
    return Document(
        doc_id, truth, subset, scan, *pairing, labels and _labels(**json.loads(labels)), json.loads(metadata)
    )


def _labels(pairs: list[dict[str, Any]] | None, mentions: list[dict[str, Any]] | None) -> Labels:
    def pair(key: str, value: str, key_span: Any, value_span: Any) -> Pair:
        return Pair(key, value, key_span and tuple(key_span), value_span and tuple(value_span))

    return Labels(
        None if pairs is None else tuple(pair(**each) for each in pairs),
        None if mentions is None else tuple(Mention(**each) for each in mentions),
    )
