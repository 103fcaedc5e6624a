"""What a decoder is asked, and how its answer is read. Training and extraction share both."""

import json
import re
from collections.abc import Sequence

import pydantic

import ocrbench
from ocrbench_chat.client import Message, Reply

INSTRUCTION = (
    "List every form field in the text, in order, copying keys and values exactly. "
    'A blank field has the value "". Answer only with JSON: {"pairs": [["key", "value"], ...]}'
)
RESPONSE_FORMAT = {
    "type": "json_schema",
    "json_schema": {
        "name": "fields",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {
                "pairs": {
                    "type": "array",
                    "items": {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2},
                }
            },
            "required": ["pairs"],
            "additionalProperties": False,
        },
    },
}

# Where to cut a long text, best first: at a blank line, at a line end that follows no key, anywhere blank.
_CUTS = [re.compile(cut) for cut in (r"(?<![:：\s])\s*\n\s*\n", r"(?<![:：\s])[^\S\n]*\n", r"\s|。")]
_WRAPPING = re.compile(r"\A(?:.*</think>)?\s*(?:```(?:json)?)?|```\s*\Z", re.DOTALL)


class _NamedPair(pydantic.BaseModel):
    key: str
    value: str | None


class _Answer(pydantic.BaseModel):
    pairs: list[tuple[str, str | None] | _NamedPair]


def chunks(text: str, size: int) -> list[tuple[int, int]]:
    """Spans of at most `size` characters that cover all of `text` but blank stretches."""
    spans, start = [], 0
    while start < len(text):
        end = start + size
        if end < len(text):
            ends = ([found.end() for found in cut.finditer(text, start + size // 2, end)] for cut in _CUTS)
            end = next((found[-1] for found in ends if found), end)
        if text[start:end].strip():
            spans.append((start, min(end, len(text))))
        start = end
    return spans


def conversation(text: str) -> list[Message]:
    return [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": text.strip()}]


def answer(pairs: Sequence[ocrbench.Pair]) -> str:
    return json.dumps({"pairs": [[pair.key, pair.value] for pair in pairs]}, ensure_ascii=False)


def parse(reply: Reply) -> ocrbench.Extraction:
    """Reasoning and a code fence are dropped. Nothing is repaired."""
    try:
        # Numbers stay as written: 5.0 is not 5.
        parsed = json.loads(_WRAPPING.sub("", reply.content), parse_float=str, parse_int=str, strict=False)
        listed = _Answer.model_validate(parsed).pairs
    except pydantic.ValidationError:
        return ocrbench.Extraction(error="the JSON is not a list of pairs")
    except (ValueError, RecursionError):
        return ocrbench.Extraction(error="invalid JSON, cut off" if reply.cut_off else "invalid JSON")
    pairs = [pair if isinstance(pair, tuple) else (pair.key, pair.value) for pair in listed]
    return ocrbench.Extraction(tuple(ocrbench.Pair(key, value or "") for key, value in pairs if key.strip()))
