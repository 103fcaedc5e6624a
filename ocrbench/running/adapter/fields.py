"""Sorts neighbouring `label: value` fields into the form's order. This needs no boxes."""

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from ocrbench.readings import Line
from ocrbench.running.adapter.pieces import LABEL_AT_LINE_START, any_of, rejoin


class FieldOrder:
    """Moves only a field whose label is on the form once: a second "Phone:" belongs to what it follows."""

    def __init__(self, truth: str) -> None:
        labels = LABEL_AT_LINE_START.findall(truth)
        self._labels = any_of(labels)
        counts = Counter(self._labels.findall(truth))
        self._ranks = {label: rank for rank, label in enumerate(labels) if counts[label] == 1}

    def arrange(self, lines: list[Line]) -> list[Line]:
        counts = Counter(label for line in lines for label in self._labels.findall(line.text))
        cut = [(index, self._fields(line, counts)) for index, line in enumerate(lines)]
        pieces: list[tuple[int, Line]] = []
        for are_fields, group in groupby(cut, key=lambda each: bool(each[1])):
            if not are_fields:
                pieces += [(index, lines[index]) for index, _ in group]
                continue
            run = [(rank, index, field) for index, fields in group for rank, field in fields]
            # The last value may go on in the next line, unless it ends as a number does.
            last = [] if run[-1][2].text[-1].isdigit() else [run.pop()]
            pieces += [(index, field) for _, index, field in sorted(run, key=lambda each: each[0]) + last]
        return rejoin(pieces, lines)

    def _fields(self, line: Line, counts: Counter[str]) -> list[tuple[int, Line]]:
        """The line's fields with their ranks, if it holds nothing else and each has its value."""
        found = list(self._labels.finditer(line.text))
        if not found or line.text[: found[0].start()].strip():
            return []
        fields = []
        for label, following in pairwise([*found, None]):
            assert label
            text = line.text[label.start() : following and following.start()].strip()
            if counts[label[0]] > 1 or label[0] not in self._ranks or text.endswith(":"):
                return []
            fields.append((self._ranks[label[0]], replace(line, text=text)))
        return fields
