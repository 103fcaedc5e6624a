"""`*.labels.json` files: the gold pairs and mentions of a document."""

from importlib.resources.abc import Traversable

import pydantic

from ocrbench.documents import Labels
from ocrbench.errors import InputError
from ocrbench.formats.texts import decode_text, read_file

_LABELS = pydantic.TypeAdapter(Labels)


def read_labels(file: Traversable, truth: str) -> Labels:
    """The labels in `file`, whose spans index `truth`."""
    return parse_labels(decode_text(read_file(file)), truth, str(file))


def parse_labels(text: str, truth: str, file: str) -> Labels:
    """`file` says where the JSON came from, for messages."""
    try:
        labels = _LABELS.validate_json(text)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{file}: {'.'.join(map(str, fault['loc'])) or 'file'}: {fault['msg']}") from None
    spans = [span for pair in labels.pairs or () for span in (pair.key_span, pair.value_span) if span]
    spans += [(mention.start, mention.end) for mention in labels.mentions or ()]
    for start, end in spans:
        if not 0 <= start <= end <= len(truth):
            raise InputError(f"{file}: span {start}-{end} is outside the truth's {len(truth)} characters")
    return labels
