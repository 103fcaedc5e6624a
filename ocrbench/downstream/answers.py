"""Calls an extractor, and holds it to its contract."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ocrbench.downstream.locating import locate_pairs
from ocrbench.downstream.outputs import EXTRACTION
from ocrbench.errors import InputError, OcrbenchError, PluginError
from ocrbench.extractors import Extraction, Extractor, Passage
from ocrbench.progress import progress_bar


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


def extract_all(extractor: Extractor, passages: Sequence[Passage]) -> Iterator[Extraction]:
    """Load the extractor and run it, outside any run. An exception becomes an `error`."""
    extractor.fingerprint()
    load(extractor)
    size = extractor.batch_size()
    with progress_bar(extractor.name, len(passages)) as advance:
        for start in range(0, len(passages), size):
            for outcome in answers(extractor, passages[start : start + size]):
                advance()
                yield Extraction(error=outcome) if isinstance(outcome, str) else outcome


def _checked(passage: Passage, outcome: object) -> Extraction | str:
    if isinstance(outcome, Exception):
        return _message(outcome)
    if not isinstance(outcome, Extraction):
        return f"expected an ocrbench.Extraction, not {type(outcome).__name__}"
    try:
        # Through JSON, as it will be stored.
        checked = EXTRACTION.validate_json(EXTRACTION.dump_json(outcome, warnings=False), strict=True)
    except ValueError:
        return "each pair must be an ocrbench.Pair of two strings, and each mention an ocrbench.Mention"
    spans = [span for pair in checked.pairs for span in (pair.key_span, pair.value_span) if span]
    for start, end in [*spans, *((mention.start, mention.end) for mention in checked.mentions)]:
        if not 0 <= start <= end <= len(passage.text):
            return f"the span {start}-{end} is not within the text"
    return replace(checked, pairs=locate_pairs(passage.text, checked.pairs))


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, OcrbenchError) else f"{type(error).__name__}: {error}"
