"""Small pictures of scans. They are kept in the store, so that a report can be made without the dataset."""

import base64
import io
import sqlite3
from contextlib import suppress
from itertools import islice

from PIL import Image

from ocrbench.documents import Document
from ocrbench.errors import PageError
from ocrbench.hashing import digest
from ocrbench.pages import decode_pages
from ocrbench.store import Store

LONGEST_SIDE = 1100
MOST_PAGES = 3
QUALITY = 45


def preview_url(store: Store, document: Document) -> str | None:
    """A `data:` URL, or None if the scan is gone, changed or unreadable."""
    page_hash = store.page_hashes[document.doc_id]
    if page_hash is None:
        return None
    image = store.preview(page_hash)
    if image is None and document.scan:
        # A run folder that is read-only still gets its picture.
        with suppress(PageError, sqlite3.OperationalError):
            if digest(data := document.scan.read_bytes()) == page_hash:
                image = _draw(data)
                store.put_preview(page_hash, image)
    return f"data:image/jpeg;base64,{base64.b64encode(image).decode()}" if image else None


def _draw(data: bytes) -> bytes:
    pages = []
    # A JPEG decodes several times faster at half its size, which may fall a little short.
    for page in islice(decode_pages(data, preview_side=LONGEST_SIDE * 3 // 4), MOST_PAGES):
        page.image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
        pages.append(page.image.copy())
    sheet = Image.new("RGB", (max(page.width for page in pages), sum(page.height for page in pages)), "white")
    top = 0
    for picture in pages:
        sheet.paste(picture, (0, top))
        top += picture.height
    file = io.BytesIO()
    sheet.save(file, "JPEG", quality=QUALITY, optimize=True)
    return file.getvalue()
