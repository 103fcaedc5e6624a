"""A model's reply as a reading: without reasoning or markup, and flagged if it is not whole."""

import re
from typing import TYPE_CHECKING, Literal

import ocrbench
from ocrbench_chat.client import Reply

if TYPE_CHECKING:
    from markdown_it.token import Token

Markup = Literal["auto", "markdown", "html", "none"]

# Chat templates often write the opening tag themselves, so that only the closing one is in the reply.
REASONING = re.compile(r"\A.*?</think(?:ing)?>|\A\s*<think(?:ing)?>(?P<unfinished>.*)", re.DOTALL)
SURE_HTML = re.compile(r"</[a-z]|<(?:br|hr|img|input|table)\b", re.IGNORECASE)
# Not a lone "#", "# 4471" or "# of doses", which are on forms.
HEADING = re.compile(r"^(?:#{2,6} +\S|# +[^\W\d_a-z]|# +\*)", re.MULTILINE)
HTML_DOCUMENT = re.compile(r"\s*<(?:!doctype|html)\b", re.IGNORECASE)
FENCE_LANGUAGES: dict[str, Markup] = {"html": "html", "markdown": "markdown", "md": "markdown"}

SHINGLE_LENGTH = 32
LEAST_LOOP = 200
LOOP_WINDOW = 1500
LOOP_SHARE = 0.7


def reading_of(reply: Reply, markup: Markup) -> ocrbench.Reading:
    answer, whole = reply.content, not reply.cut_off
    if reasoning := REASONING.match(answer):
        answer, whole = answer[reasoning.end() :], whole and reasoning["unfinished"] is None
    if answer.lstrip().startswith("```") and answer.count("```") == 1:
        whole = False  # servers also stop short and call it "stop"
    text = _to_text(answer, markup)
    # A loop of empty table rows leaves no text, and one in the reasoning leaves no answer.
    looping = is_looping(text) or (not whole and is_looping(reply.content))
    flags = [ocrbench.CUT_OFF] * (not whole) + [ocrbench.LOOPING] * looping
    return ocrbench.Reading(text, raw=reply.content, flags=tuple(flags), usage=reply.usage)


def is_looping(text: str) -> bool:
    """Whether the text ends by saying again, at length, what it has said before."""
    packed = "".join(text.split())
    seen: set[str] = set()
    repeats = []
    for start in range(len(packed) - SHINGLE_LENGTH + 1):
        shingle = packed[start : start + SHINGLE_LENGTH]
        repeats.append(shingle in seen)
        seen.add(shingle)
    ending = repeats[-LOOP_WINDOW:]
    return sum(ending) >= max(LEAST_LOOP, LOOP_SHARE * len(ending))


def _to_text(answer: str, markup: Markup) -> str:
    """A fence holds the transcript, not code, so what is in one is converted like the rest."""
    if markup == "none":
        return answer.strip()
    lines = re.split(r"\r\n?|\n", answer)
    blocks, start = [], 0
    for token in _tokens(answer):
        if token.type == "fence" and token.level == 0 and token.map:
            inner = FENCE_LANGUAGES.get(token.info.strip().lower(), markup)
            blocks += [
                _converted("\n".join(lines[start : token.map[0]]), markup),
                _converted(token.content, inner),
            ]
            start = token.map[1]
    return "\n".join(filter(None, [*blocks, _converted("\n".join(lines[start:]), markup)]))


def _converted(block: str, markup: Markup) -> str:
    if markup == "html" or HTML_DOCUMENT.match(block):
        return ocrbench.html_to_text(block)
    parts = (part for token in _tokens(block) for part in [token, *(token.children or ())])
    if markup == "markdown" or HEADING.search(block) or any(map(_is_surely_markup, parts)):
        return ocrbench.markdown_to_text(block)
    # Parsing plain text would take the sign from "- fever" and the stars from "5*10*3".
    return block.strip()


def _tokens(markdown: str) -> list["Token"]:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").parse(markdown)


def _is_surely_markup(token: "Token") -> bool:
    if token.type in ("html_block", "html_inline"):
        return bool(SURE_HTML.search(token.content))
    return token.type in ("table_open", "image") or (token.type, token.markup) == ("strong_open", "**")
