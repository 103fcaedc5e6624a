"""Tables and notes for a terminal."""

import re
from collections.abc import Iterable

from rich import box, table
from rich.console import Console
from rich.text import Text

from ocrbench.reports.brief import Block, Table

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _text(words: str, style: str = "") -> Text:
    """Users' text, which must be neither markup nor an escape sequence."""
    return Text(_CONTROL_CHARACTERS.sub(" ", words), style)


def print_blocks(blocks: Iterable[Block]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 1000
    for block in blocks:
        if isinstance(block, Table):
            console.print()
            console.print(_text(block.title, "bold"))
            console.print(_table(block))
            continue
        prefix, style = ("Caution: ", "yellow") if block.is_caution else ("", "")
        console.print(_text(prefix + block.text, style), soft_wrap=True)
        for detail in block.details:
            console.print(_text(f"  {detail}"), soft_wrap=True)


def _table(block: Table) -> table.Table:
    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index, name in enumerate(block.header):
        drawn.add_column(_text(name), justify="right" if index else "left", overflow="fold")
    for row in block.rows:
        drawn.add_row(*map(_text, row))
    return drawn
