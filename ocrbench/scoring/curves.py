"""Error against severity, and the point where an engine breaks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ocrbench.grouping import grouped
from ocrbench.scoring.cells import Figures, rate_figures
from ocrbench.scoring.scorecard import Row


def sweep_curves(degraded: Sequence[Row]) -> Iterator[Figures]:
    for (source, engine), rows in grouped(degraded, lambda row: (row.source, row.engine)).items():
        by_variant = grouped(rows, lambda row: row.variant)
        for name, sweep in source.store.note("sweeps", {}).items():
            levels = {variant: level for variant, level in sweep["levels"].items() if variant in by_variant}
            if not levels or "" not in by_variant:
                continue
            # Every point of a curve is on the same documents.
            shared = set.intersection(
                *({row.document.doc_id for row in by_variant[each]} for each in ["", *levels])
            )
            clean, *points = (
                rate_figures([row for row in by_variant[each] if row.document.doc_id in shared])
                for each in ["", *levels]
            )
            if clean["wer"] is None:
                continue
            points = [{"level": level} | point for level, point in zip(levels.values(), points, strict=True)]
            points.sort(key=lambda point: point["level"], reverse=sweep["falling"])
            curve = {"engine": engine, "artifact": name, "unit": sweep["unit"], "falling": sweep["falling"]}
            yield curve | {"clean": clean, "points": points} | _breaking_point(clean["wer"], points, sweep)


def _breaking_point(clean: float, points: Sequence[Figures], sweep: Figures) -> Figures:
    already = clean >= sweep["threshold"]
    threshold = clean + sweep["threshold"] if already else sweep["threshold"]
    unit, side = sweep["unit"], "below" if sweep["falling"] else "above"
    level = None
    sentence = f"WER stays under {threshold:.0%} as far as {points[-1]['level']:g} {unit}"
    if points[0]["wer"] > threshold:
        level = points[0]["level"]
        sentence = f"WER is past {threshold:.0%} already at {level:g} {unit}"
    elif crossing := next((pair for pair in pairwise(points) if pair[1]["wer"] > threshold), None):
        held, broken = crossing
        share = (threshold - held["wer"]) / (broken["wer"] - held["wer"])
        level = held["level"] + share * (broken["level"] - held["level"])
        sentence = f"WER passes {threshold:.0%} {side} {float(f'{level:.2g}'):g} {unit}"
    if already:
        sentence += f" (it is {clean:.0%} on the pages as they are)"
    if failed := sum(point["failed"] for point in points):
        sentence += f"; {failed} failed"
    return {"threshold": threshold, "breaks_at": level, "sentence": sentence}
