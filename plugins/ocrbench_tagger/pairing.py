"""From pairs to tagged spans for training, and back again."""

import re
from collections.abc import Sequence

import ocrbench

KEY = "KEY"
VALUE = "VALUE"
MOST_WORDS_BETWEEN = 2
COLONS = (":", "：")

_NEXT_WORD = re.compile(r"[ \t]*(?=[^\W_])")

Spans = list[ocrbench.Tagged]


def spans_of(text: str, pairs: Sequence[ocrbench.Pair]) -> list[ocrbench.Tagged]:
    """The spans to learn. Where labels give no span, the key or value is looked for in the text."""
    values, keys = [], []
    for pair in ocrbench.locate_pairs(text, pairs):
        if pair.key_span:
            keys.append(ocrbench.Tagged(*pair.key_span, KEY))
        if pair.value_span:
            values.append(ocrbench.Tagged(*pair.value_span, VALUE))
        elif pair.value:
            # A value that is nowhere in one piece was put together from several lines, as a column is.
            lines = re.finditer(r"\S(?:.*\S)?", text)
            values += [
                ocrbench.Tagged(*line.span(), VALUE) for line in lines if f" {line[0]} " in f" {pair.value} "
            ]
    # Where spans overlap the later one counts.
    return values + keys


def pairs_of(text: str, spans: Sequence[ocrbench.Tagged]) -> tuple[ocrbench.Pair, ...]:
    """A pair for each value that follows a key, and one with an empty value for each key without any."""
    pairs, starts = [], {span.start for span in spans}
    for keys, values in _runs(text, spans):
        columns = _columns(text, keys, values)
        pairs += [_pair(text, key, None) for key in keys[: len(keys) - len(columns)]]
        for place, key in enumerate(columns):
            own = values[place :: len(columns)]
            pairs += [_pair(text, key, value) for value in own] or [_pair(text, key, None)]
    return tuple(pair for pair in pairs if not _is_fragment(text, pair, starts))


def _is_fragment(text: str, pair: ocrbench.Pair, starts: set[int]) -> bool:
    """A key with no value and no colon, followed on its line by plain words, is a piece of a sentence."""
    if pair.value or pair.key.endswith(COLONS) or not pair.key_span:
        return False
    word = _NEXT_WORD.match(text, pair.key_span[1])
    return word is not None and word.end() not in starts


def _runs(text: str, spans: Sequence[ocrbench.Tagged]) -> list[tuple[Spans, Spans]]:
    """Each run of keys, with the run of values that follows it."""
    runs: list[tuple[Spans, Spans]] = []
    end = 0
    for span in spans:
        near = len(text[end : span.start].split()) <= MOST_WORDS_BETWEEN
        if span.label == KEY:
            if not runs or runs[-1][1] or not near:
                runs.append(([], []))
            runs[-1][0].append(span)
        elif runs and near:
            runs[-1][1].append(span)
        else:
            continue
        end = span.end
    return runs


def _columns(text: str, keys: Spans, values: Spans) -> Spans:
    """The keys that the values belong to: the last, or several that head the columns of a table."""
    if len(values) < 2 or text[keys[-1].start : keys[-1].end].endswith(COLONS):
        return keys[-1:]
    return keys[-len(values) :]


def _pair(text: str, key: ocrbench.Tagged, value: ocrbench.Tagged | None) -> ocrbench.Pair:
    return ocrbench.Pair(
        " ".join(text[key.start : key.end].split()),
        " ".join(text[value.start : value.end].split()) if value else "",
        (key.start, key.end),
        (value.start, value.end) if value else None,
    )
