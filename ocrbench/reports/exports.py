"""`documents.jsonl` and `documents.csv`: a row for each engine, regime and document."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from ocrbench.run_folder import writing
from ocrbench.scoring.cells import Figures, score_figures, value_figures
from ocrbench.scoring.scorecard import Scorecard

FORMULA_STARTS = ("=", "+", "-", "@")


def write_documents(card: Scorecard, folder: Path) -> None:
    with writing(folder / "documents.jsonl") as lines, writing(folder / "documents.csv") as table:
        writer = csv.writer(table)
        columns = sorted({name for row in card.rows for name in row.document.metadata})
        for number, record in enumerate(_records(card)):
            lines.write(json.dumps(record) + "\n")
            metadata = record.pop("metadata")
            if not number:
                header = [*record, *(f"metadata_{name}" if name in record else name for name in columns)]
                writer.writerow(map(_as_text, header))
            writer.writerow(map(_as_text, [*record.values(), *map(metadata.get, columns)]))


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def _records(card: Scorecard) -> Iterator[Figures]:
    (store,) = card.stores
    rows = {(row.document.doc_id, row.engine, row.regime): row for row in card.rows}
    for result in store.results():
        document = result.document
        row = rows.get((document.doc_id, result.engine, result.regime))
        if row is None or result.variant:
            continue
        yield {
            "doc_id": document.doc_id,
            "engine": row.engine,
            "regime": row.regime,
            "subset": document.subset,
            "template": document.template,
            "exemplar_id": document.exemplar_id(row.regime),
            "status": row.status,
            "error": row.error,
            **score_figures(row.score),
            **value_figures([row]),
            "leaked_values": row.leaks,
            "flags": " ".join(row.flags),
            "pages": row.pages,
            "seconds": row.seconds,
            "text": result.text,
            "metadata": dict(document.metadata),
        }
