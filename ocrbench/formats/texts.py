"""Truth and predictions in any of their formats, as plain text."""

import codecs
import io
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import PurePath

from bs4 import UnicodeDammit

from ocrbench.errors import InputError

TEXT_SUFFIXES = frozenset({".alto", ".hocr", ".htm", ".html", ".markdown", ".md", ".page", ".txt", ".xml"})
MAX_TEXT_BYTES = 50_000_000
LINES_BLOCK = 4_000_000


def read_file(file: Traversable, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror or 'no such file'}") from error
    if len(data) > limit:
        raise InputError(f"{file} is larger than the limit of {limit // 10**6:,} MB")
    return data


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 bytes as text, without a byte order mark."""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "" if data else ""


def read_lines(file: Traversable) -> Iterator[str]:
    """A table's lines with their ends, decoded as `decode_text` would, and never all in memory."""
    try:
        with file.open("rb") as stream:
            # Whole lines at a time, so that no character is cut; UTF-16's cannot be told apart undecoded.
            if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                stream.seek(0)
                yield from io.TextIOWrapper(stream, "utf-16", "replace", newline="")
                return
            stream.seek(0)
            while block := stream.read(LINES_BLOCK) + (rest := stream.readline(MAX_TEXT_BYTES)):
                if len(rest) == MAX_TEXT_BYTES:
                    raise InputError(
                        f"{file} has a line longer than the limit of {MAX_TEXT_BYTES // 10**6} MB"
                    )
                yield from io.StringIO(decode_text(block), newline="")
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror or 'no such file'}") from error


def read_plain_text(file: Traversable, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file's content, with `\\n` for line ends."""
    text = decode_text(read_file(file, limit))
    if "\0" in text:
        raise InputError(f"{file} is not text: save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(file: Traversable) -> str:
    """The text of a file, in the format that its suffix names. A `.txt` is never markup."""
    suffix = PurePath(file.name).suffix.lower()
    if suffix in (".xml", ".alto", ".page"):
        from ocrbench.formats.layouts import xml_to_text

        if (text := xml_to_text(read_file(file), str(file))) is not None:
            return text
        suffix = ".html"
    text = read_plain_text(file)
    if suffix in (".md", ".markdown", ".html", ".htm", ".hocr"):
        from ocrbench.formats.markup import html_to_text, markdown_to_text

        return markdown_to_text(text) if suffix in (".md", ".markdown") else html_to_text(text)
    return text
