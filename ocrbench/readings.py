"""What an engine returns."""

from dataclasses import dataclass

CUT_OFF = "cut-off"
LOOPING = "looping"


@dataclass(frozen=True)
class Line:
    """A line of text. `box` is left, top, right, bottom in the page's pixels; `confidence` is 0 to 1."""

    text: str
    box: tuple[float, float, float, float] | None = None
    confidence: float | None = None
    page: int = 0


@dataclass(frozen=True)
class Usage:
    """What a model charged for a reading. `cost` is None where no price was given."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None


@dataclass(frozen=True)
class Reading:
    """The text of a page. Only `text` is scored.

    `raw` is the reply before markup was removed. `flags` say why the text may not be whole:
    `CUT_OFF` or `LOOPING`.
    """

    text: str
    lines: tuple[Line, ...] = ()
    raw: str | None = None
    flags: tuple[str, ...] = ()
    usage: Usage | None = None
