"""What an engine returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

CUT_OFF = "cut-off"
LOOPING = "looping"
# Of one document's truth or reading: 2,000 dense pages.
MAX_CHARACTERS = 10_000_000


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


def storable(text: str) -> str:
    """With `?` for half a surrogate pair, which JSON and engines can give but no file can hold."""
    return text.encode(errors="replace").decode()


def total_usage(usages: Sequence[Usage | None]) -> Usage | None:
    known = [usage for usage in usages if usage]
    if not known:
        return None
    costs = [usage.cost for usage in known if usage.cost is not None]
    tokens = sum(usage.input_tokens for usage in known), sum(usage.output_tokens for usage in known)
    return Usage(*tokens, sum(costs) if costs else None)


def join_pages(pages: Sequence[Reading]) -> Reading:
    """The reading of a document, from those of its pages."""
    replies = [page.raw for page in pages if page.raw is not None]
    return Reading(
        text="\n".join(page.text for page in pages),
        lines=tuple(replace(line, page=number) for number, page in enumerate(pages) for line in page.lines),
        raw="\f".join(replies) if replies else None,
        flags=tuple(sorted({flag for page in pages for flag in page.flags})),
        usage=total_usage([page.usage for page in pages]),
    )
