"""Pages as engines see them: upright, on white, in 8 bits, with square pixels."""

import io
import tempfile
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ocrbench.errors import PageError

# Part of every reading's key: raise it when a scan would decode to other pixels.
DECODING_VERSION = 1

SCAN_SUFFIXES = frozenset(
    {".bmp", ".heic", ".heif", ".jpeg", ".jpg", ".pdf", ".png", ".tif", ".tiff", ".webp"}
)
MAX_PIXELS = 150_000_000
MAX_PAGES = 2_000
PDF_DPI = 300
# Photo-to-PDF tools write one pixel per point: a sheet of a metre or more that gains nothing at 300 dpi.
LONGEST_PDF_SIDE = 6_000
# Below this a stated resolution is an aspect ratio or a placeholder.
LEAST_REAL_DPI = 30


class Page:
    """One page. It tells nothing of its document: no name, subset or truth."""

    def __init__(self, image: Image.Image, dpi: float | None = None, *, original: bytes | None = None):
        """`image` is in mode L or RGB. `original` is a JPEG or PNG file with exactly its pixels."""
        self.image = image
        self.dpi = dpi
        self._original = original

    @cached_property
    def encoded(self) -> bytes:
        """The page as a JPEG or PNG file, with no loss and with its resolution."""
        if self._original is not None:
            return self._original
        file = io.BytesIO()
        self.image.save(file, "PNG", compress_level=1, dpi=(self.dpi, self.dpi) if self.dpi else None)
        return file.getvalue()

    @property
    def media_type(self) -> str:
        return "image/png" if self.encoded.startswith(b"\x89PNG") else "image/jpeg"

    @cached_property
    def path(self) -> str:
        """`encoded` in a private file with a random name, which lasts as long as this page."""
        suffix = ".png" if self.media_type == "image/png" else ".jpg"
        with tempfile.NamedTemporaryFile(prefix="page-", suffix=suffix, delete=False) as file:
            file.write(self.encoded)
        weakref.finalize(self, Path(file.name).unlink, missing_ok=True)
        return file.name


@dataclass(frozen=True)
class Example:
    """An exemplar, for an engine that learns from one: its pages and their truth."""

    pages: tuple[Page, ...]
    truth: str


def decode_pages(data: bytes, *, preview_side: int | None = None) -> Iterator[Page]:
    """The pages of an image file or PDF, one at a time. Raises PageError.

    With `preview_side` they may come smaller, and sooner, with their longer side at least that many pixels.
    """
    if not data:
        raise PageError("is empty")
    with _as_page_error():
        yield from (_pdf_pages if b"%PDF-" in data[:1024] else _image_pages)(data, preview_side)


@contextmanager
def _as_page_error() -> Iterator[None]:
    try:
        yield
    except PageError:
        raise
    except UnidentifiedImageError as error:
        raise PageError("is not a JPEG, PNG, TIFF, PDF, WebP, BMP or HEIC file") from error
    except Image.DecompressionBombError as error:
        raise PageError(f"has a page of more pixels than the limit of {MAX_PIXELS:,}") from error
    except Exception as error:  # decoders raise every kind of error on a damaged file
        if "password" in str(error):
            raise PageError("is encrypted: save a copy without the password") from error
        raise PageError(f"cannot be decoded: {error}") from error


def _check_count(pages: int) -> None:
    if pages > MAX_PAGES:
        raise PageError(f"has {pages:,} pages; the limit is {MAX_PAGES:,}")


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PageError(f"has a page of {width} x {height} pixels; the limit is {MAX_PIXELS:,}")


def _pdf_pages(data: bytes, preview_side: int | None) -> Iterator[Page]:
    import pypdfium2

    with pypdfium2.PdfDocument(data) as pdf:
        pdf.init_forms()  # or values typed into a form are not drawn
        _check_count(len(pdf))
        for page in pdf:
            dpi = min(PDF_DPI, (preview_side or LONGEST_PDF_SIDE) * 72 / max(page.get_size()))
            yield Page(page.render(scale=dpi / 72).to_pil().convert("RGB"), dpi)


def _image_pages(data: bytes, preview_side: int | None) -> Iterator[Page]:
    if data[4:8] == b"ftyp":
        import pillow_heif

        pillow_heif.register_heif_opener()
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        file = Image.open(io.BytesIO(data))  # our own limit is checked below
    # Further frames of other formats are previews, depth maps or animation.
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    _check_count(count)
    for index in range(count):
        file.seek(index)
        if index and file.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
            continue  # a thumbnail
        _check_size(*file.size)
        if preview_side:
            file.draft(None, (max(1, preview_side * file.width // max(file.size)), 1))
        yield _page(file, data)


def _page(frame: Image.Image, data: bytes) -> Page:
    across, down = (float(value) for value in frame.info.get("dpi", (0, 0)))
    dpi = max(across, down) if min(across, down) >= LEAST_REAL_DPI else None
    stretched = dpi is not None and abs(across - down) > 0.05 * dpi
    orientation = frame.getexif().get(ExifTags.Base.Orientation, 1)
    plain = frame.mode in ("L", "RGB") and not frame.has_transparency_data
    if frame.format in ("JPEG", "PNG") and plain and orientation == 1 and not stretched:
        frame.load()
        # Engines get these very bytes: encoding them again changes what Tesseract reads.
        return Page(frame, dpi, original=data)
    image = _flatten(ImageOps.exif_transpose(frame))
    if dpi is not None and stretched:
        if orientation >= 5:  # turned on its side
            across, down = down, across
        size = round(image.width * dpi / across), round(image.height * dpi / down)
        _check_size(*size)
        image = image.resize(size, Image.Resampling.BICUBIC)
    return Page(image, dpi)


def _flatten(image: Image.Image) -> Image.Image:
    """`Image.convert` alone clips deep pixels to white and turns transparent ones black."""
    if image.mode.startswith(("I", "F")):
        import numpy as np

        deep = np.asarray(image, dtype=np.float32)
        # Scanners put 10, 12 or 16 bits in these modes, so the lightest pixel stands for white.
        return Image.fromarray((deep * (255 / (deep.max() or 1))).clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
