"""The 1-shot adapter: improve a classical engine's reading with what its exemplar teaches about the form."""

from dataclasses import replace
from itertools import accumulate

from ocrbench.alignment import Alignment
from ocrbench.readings import Reading

_MIN_SHARED = 0.3


class Adapter:
    """Built from an engine's reading of an exemplar and the exemplar's truth."""

    def __init__(self, exemplar_reading: Reading, exemplar_truth: str) -> None:
        self._text = exemplar_reading.text
        self._blocks = [0] * len(self._text)
        alignment = Alignment(self._text, exemplar_truth)
        placed = [(there, span) for span in _line_spans(self._text) if (there := alignment.carry(span))]
        block, previous = 0, -1
        for _, (start, end) in sorted(placed):
            block += start < previous
            self._blocks[start:end] = [block] * (end - start)
            previous = start

    def adapt(self, reading: Reading) -> Reading:
        """The reading in the form's block order, or the reading itself if the layouts differ."""
        alignment = Alignment(reading.text, self._text)
        spans = _line_spans(reading.text)
        places = [alignment.carry(span) for span in spans]
        if sum(place is not None for place in places) < _MIN_SHARED * len(spans):
            return reading
        blocks = [0]
        for place in places:
            blocks.append(self._blocks[place[0]] if place else blocks[-1])
        order = sorted(zip(blocks[1:], spans, strict=True))
        return replace(reading, text="\n".join(reading.text[start:end] for _, (start, end) in order).strip())


def _line_spans(text: str) -> list[tuple[int, int]]:
    lines = text.split("\n")
    ends = accumulate(len(line) + 1 for line in lines)
    return [(end - 1 - len(line), end - 1) for line, end in zip(lines, ends, strict=True) if line.strip()]
