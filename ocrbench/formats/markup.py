"""Markdown, HTML and hOCR as the text that a person would see."""

import re
import warnings

import bs4
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote

INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big cite code del em font i ins kbd label mark q s samp small span strike "
    "strong sub sup time tt u var wbr".split()
)
CELL_TAGS = frozenset({"td", "th"})
UNSEEN_TAGS = frozenset({"head", "script", "style", "template", "title"})
STRUCTURE_TAGS = frozenset(
    "address article aside blockquote body br caption center col colgroup dd details div dl dt "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html img input li link main meta "
    "nav ol p pre section summary table tbody tfoot thead tr ul".split()
)
HTML_TAGS = INLINE_TAGS | CELL_TAGS | UNSEEN_TAGS | STRUCTURE_TAGS
HOCR_LINES = frozenset({"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"})


def html_to_text(html: str) -> str:
    """The visible text of HTML or hOCR: a line for each block or table row."""
    with warnings.catch_warnings(action="ignore"):  # bs4 remarks on XHTML, and on text that is like a URL
        soup = bs4.BeautifulSoup(html, "lxml")
    pieces: list[str] = []
    # A stack, since a looping model nests tags deeper than Python recurses.
    pending: list[object] = [soup]
    while pending:
        node = pending.pop()
        if isinstance(node, bs4.Tag):
            if node.name not in UNSEEN_TAGS:
                gap = _gap_around(node)
                pending += [gap, *reversed(node.contents), gap + _own_text(node)]
        elif type(node) is bs4.element.NavigableString:
            pieces.append(node if node.find_parent("pre") else node.replace("\n", " "))
        elif type(node) is str:
            pieces.append(node)
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(filter(None, lines))


def _gap_around(tag: bs4.Tag) -> str:
    classes = tag.get_attribute_list("class")
    if HOCR_LINES.intersection(classes):
        return "\n"
    if tag.name in CELL_TAGS or tag.name == "input" or "ocrx_word" in classes:
        return " "
    return "" if tag.name in INLINE_TAGS else "\n"


def _own_text(tag: bs4.Tag) -> str:
    """What a browser draws for a tag itself: a tick box, a field's value, a list item's number."""
    if tag.name == "input":
        if tag.get("type") in ("checkbox", "radio"):
            return "[X]" if tag.has_attr("checked") else "[ ]"
        return "" if tag.get("type") == "hidden" else str(tag.get("value", ""))
    if tag.name == "ol":
        start = str(tag.get("start", ""))
        for number, item in enumerate(
            tag.find_all("li", recursive=False), int(start) if start.isdecimal() else 1
        ):
            if not item.has_attr("data-marker"):
                item["data-marker"] = f"{item.get('value') or number}."
    return f"{tag['data-marker']} " if tag.has_attr("data-marker") else ""


def markdown_to_text(markdown: str) -> str:
    """The visible text of Markdown, with any HTML in it. List numbers stay as they were written."""
    parser = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    # Each of these would swallow text: "[1]: Smith", "<a@b.org>", and a line that starts with ">60".
    parser.disable(["reference", "autolink"])
    parser.block.ruler.at("blockquote", _quote_unless_number, {"alt": ["paragraph", "blockquote", "list"]})
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            token.attrSet("data-marker", token.info + token.markup)
        for part in [token, *(token.children or ())]:
            if part.type in ("html_inline", "html_block") and not _opens_with_html(part.content):
                part.type = "text"  # "<LOD>" and "<unreadable>" are on the page
    return html_to_text(parser.renderer.render(tokens, parser.options, {}))


def _opens_with_html(markup: str) -> bool:
    tag = re.match(r"\s*</?([A-Za-z][\w-]*)", markup)
    return tag is None or tag[1].lower() in HTML_TAGS


def _quote_unless_number(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    return not re.match(r">\s*=?\s*[-+.]?\d", line) and blockquote(state, start, end, silent)
