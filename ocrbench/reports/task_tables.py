"""The downstream results as short tables, for the terminal and Markdown. They quote no page."""

from collections.abc import Iterator, Sequence

from ocrbench.documents import ALL_SUBSETS, ZERO_SHOT
from ocrbench.reports.brief import Block, Figures, Note, Table
from ocrbench.reports.wording import percent, percent_range, points, points_range


def system_name(engine: str, regime: str) -> str:
    return engine if regime == ZERO_SHOT else f"{engine}, {regime}"


def failures(row: Figures) -> str:
    counts = {
        "OCR": row["failed"],
        "extractor": row["extractor_failed"],
        "extractor on truth": row["extractor_failed_on_truth"],
    }
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "0"


def task_blocks(summary: Figures) -> Iterator[Block]:
    for task, blocks in (("fields", _field_blocks), ("symptoms", _symptom_blocks)):
        yield from blocks([row for row in summary[task] if row["subset"] == ALL_SUBSETS or row["degraded"]])


def _symptom_blocks(overall: Sequence[Figures]) -> Iterator[Block]:
    header = ["extractor", "engine", "mentions", "same", "lost", "other concept"]
    if labelled := [row for row in overall if row["truth"]]:
        cells = [
            _cells(row, *_outcomes(row), _change(row, "strict_f1"), _change(row, "linking_accuracy"))
            for row in labelled
        ]
        yield Table(
            "Symptoms against the labels, from truth to reading",
            [*header, "strict F1", "linking", "failed"],
            cells,
        )
    if unlabelled := [row for row in overall if not row["truth"]]:
        cells = [_cells(row, *_outcomes(row)) for row in unlabelled]
        yield Table("Symptoms that the truth gave: what became of them", [*header, "failed"], cells)


def _outcomes(row: Figures) -> list[str]:
    return [f"{count:,}" for count in (row["mentions"], *row["outcomes"].values())]


def _change(row: Figures, rate: str) -> str:
    return f"{percent(row['truth'][rate])} to {percent(row['reading'][rate])}"


def _field_blocks(overall: Sequence[Figures]) -> Iterator[Block]:
    if labelled := [row for row in overall if "loss" in row]:
        header = ["extractor", "engine", "on truth", "on reading", "loss", "95% interval", "failed"]
        cells = [
            _cells(
                row,
                percent(row["f1_truth"]),
                percent(row["f1"]),
                points(row["loss"]),
                points_range(row["loss_interval"]),
            )
            for row in labelled
        ]
        yield Table("Key-value pairs: F1 against the labels", header, cells)
    if unlabelled := [row for row in overall if "agreement" in row]:
        header = ["extractor", "engine", "agreement", "95% interval", "failed"]
        cells = [
            _cells(row, percent(row["agreement"]), percent_range(row["agreement_interval"]))
            for row in unlabelled
        ]
        yield Table("Key-value pairs: agreement with what the truth gave", header, cells)
        yield Note("Agreement is not accuracy: these documents have no labels.")


def _cells(row: Figures, *figures: str) -> list[str]:
    extractor = f"{row['extractor']} (keys given)" if row.get("keys_given") else row["extractor"]
    read_by = (
        f"{row['engine']}, {row['subset']}" if row["degraded"] else system_name(row["engine"], row["regime"])
    )
    return [extractor, read_by, *figures, failures(row)]
