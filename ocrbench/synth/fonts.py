"""Fonts come from the fontpkg packages, so a page looks the same on a machine that has none installed."""

from functools import cache

from fontpkg.pil import truetype
from PIL import ImageFont


@cache
def load_font(family: str, pixels: float, weight: int) -> ImageFont.FreeTypeFont:
    # The basic layout is in every build of Pillow, and joins no letters into ligatures.
    font: ImageFont.FreeTypeFont = truetype(
        family, pixels, weight, nearest=True, layout_engine=ImageFont.Layout.BASIC
    )
    return font
