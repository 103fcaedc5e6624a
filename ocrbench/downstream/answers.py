"""Calls an extractor, and holds it to its contract."""

from collections.abc import Sequence

from ocrbench.documents import Pair
from ocrbench.downstream.locating import locate_pairs
from ocrbench.errors import InputError, OcrbenchError, PluginError
from ocrbench.extractors import Extraction, Extractor, Passage


def load(extractor: Extractor) -> None:
    try:
        extractor.load()
    except InputError:
        raise
    except Exception as error:
        raise PluginError(f"{extractor.name} cannot be loaded: {_message(error)}") from error


def answers(extractor: Extractor, passages: Sequence[Passage]) -> list[Extraction | str]:
    """For each passage its extraction, with missing spans located, or the message of an exception."""
    try:
        outcomes = zip(passages, extractor.extract(passages), strict=True)
        return [_checked(passage, outcome) for passage, outcome in outcomes]
    except Exception as error:
        if len(passages) == 1:
            return [_message(error)]
    # One at a time, so that one bad text does not fail the rest of its batch.
    return [answers(extractor, [passage])[0] for passage in passages]


def _checked(passage: Passage, outcome: object) -> Extraction | str:
    if isinstance(outcome, Exception):
        return _message(outcome)
    if not isinstance(outcome, Extraction):
        return f"expected an ocrbench.Extraction, not {type(outcome).__name__}"
    for pair in outcome.pairs:
        if not (isinstance(pair, Pair) and isinstance(pair.key, str) and isinstance(pair.value, str)):
            return "each pair must be an ocrbench.Pair of two strings"
        for start, end in filter(None, (pair.key_span, pair.value_span)):
            if not (
                isinstance(start, int) and isinstance(end, int) and 0 <= start <= end <= len(passage.text)
            ):
                return f"the span {start!r}-{end!r} is not within the text"
    return Extraction(locate_pairs(passage.text, outcome.pairs), outcome.error)


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, OcrbenchError) else f"{type(error).__name__}: {error}"
