"""Asking a vision-language model for a page's text."""

from collections.abc import Callable, Sequence

import pydantic
from PIL import Image

import ocrbench
from ocrbench_chat.client import Message
from ocrbench_chat.replies import Markup

PROMPT = (
    "Transcribe all the text on this page exactly as written, in reading order. Reply with the text alone."
)


class TranscriptionOptions(ocrbench.Options):
    prompt: str = pydantic.Field(PROMPT, min_length=1)
    markup: Markup = "auto"
    max_side: int | None = pydantic.Field(None, ge=32)


def conversation(
    options: TranscriptionOptions,
    page: ocrbench.Page,
    example: ocrbench.Example | None,
    image_part: Callable[[ocrbench.Page], Message],
) -> list[Message]:
    """The request for `page`, after a turn in which the model has read `example` perfectly."""

    def request(pages: Sequence[ocrbench.Page]) -> Message:
        images = [image_part(_fitted(shown, options.max_side)) for shown in pages]
        return {"role": "user", "content": [*images, {"type": "text", "text": options.prompt}]}

    if example is None:
        return [request([page])]
    # The same prompt in both turns, so that the regimes differ by the exemplar alone.
    return [
        request(example.pages),
        {"role": "assistant", "content": example.truth},
        request([page]),
    ]


def _fitted(page: ocrbench.Page, max_side: int | None) -> ocrbench.Page:
    if max_side is None or max(page.image.size) <= max_side:
        return page
    image = page.image.copy()
    image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
    return ocrbench.Page(image)
