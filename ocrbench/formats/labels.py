"""`*.labels.json` files: the gold pairs and mentions of a document."""

import json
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
        # Numbers stay as written, since a code or a value may be one. Spans are made numbers again.
        content = json.loads(text, parse_int=str, parse_float=str, object_hook=_with_plain_keys)
        labels = _LABELS.validate_python(content)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{file}: not JSON ({error})") from None
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{file}: {'.'.join(map(str, fault['loc'])) or 'file'}: {fault['msg']}") from None
    spans = [span for pair in labels.pairs or () for span in (pair.key_span, pair.value_span) if span]
    spans += [(mention.start, mention.end) for mention in labels.mentions or ()]
    for start, end in spans:
        if not 0 <= start <= end <= len(truth):
            raise InputError(f"{file}: span {start}-{end} is outside the truth's {len(truth)} characters")
    return labels


def _with_plain_keys(members: dict[str, object]) -> dict[str, object]:
    return {key.strip().lower(): value for key, value in members.items()}
