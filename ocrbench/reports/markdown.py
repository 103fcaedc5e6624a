"""Tables and notes as Markdown."""

import re
from collections.abc import Iterable, Sequence

from ocrbench.reports.brief import Block, Table


def escape(text: str) -> str:
    """Users' text, which must make no link, mention, tag or new cell."""
    return re.sub(r"([\\`*_\[\]<>|&#~$@!]|:(?=//))", r"\\\1", " ".join(text.split()))


def to_markdown(heading: str, blocks: Iterable[Block]) -> str:
    parts = [f"## {escape(heading)}"]
    for block in blocks:
        if isinstance(block, Table):
            rule = "|" + "|".join([":--", *["--:"] * (len(block.header) - 1)]) + "|"
            parts += [
                f"**{escape(block.title)}**",
                "\n".join([_row(block.header), rule, *map(_row, block.rows)]),
            ]
        else:
            parts.append(("**Caution:** " if block.is_caution else "") + escape(block.text))
    return "\n\n".join(parts) + "\n"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(map(escape, cells)) + " |"
