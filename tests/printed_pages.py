"""Pages of known text, for the tests of rapidocr-tuned and the clean-up filters."""

from PIL import Image, ImageDraw, ImageFont

LINES = (
    "The copper kettle sang at dawn.",
    "Seven barges left the north quay.",
    "Order 4800 holds 11.25 kg of plums.",
)


def printed(lines=LINES, size=(800, 500), font=None, at=(60, 80)):
    font = font or ImageFont.load_default(32)
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).multiline_text(at, "\n".join(lines), "black", font, spacing=font.size // 2)
    return image


def turned(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
