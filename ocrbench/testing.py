"""The checks that every engine should pass. Each raises AssertionError and says what is wrong.

`check_engine` runs them all. They need no test framework, dataset or network.
"""

from PIL import Image, ImageDraw, ImageFont

from ocrbench.components import Engine
from ocrbench.pages import Example, Page
from ocrbench.readings import Reading

SAMPLE_TEXT = "Take 25 mg every morning"
OTHER_TEXT = "Return visit in 14 days"
# Nothing thinner: detectors that enlarge the shorter side would take minutes and gigabytes.
ODD_SIZES = ((1, 1), (9, 17), (601, 31))


def sample_page(text: str = SAMPLE_TEXT) -> Page:
    """A small, clean page that says `text`."""
    font = ImageFont.load_default(32)
    margin = 32
    *_, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font, spacing=16)
    image = Image.new("RGB", (int(width) + 2 * margin, int(height) + 2 * margin), "white")
    ImageDraw.Draw(image).text((margin, margin), text, "black", font, spacing=16)
    return Page(image, dpi=200)


def check_engine(engine: Engine, *, generative: bool = False) -> None:
    """Load `engine` and run every check.

    A `generative` engine is a language model: it may write on a blank page, and vary from call to call.
    """
    problem = engine.problem()
    _require(problem is None, f"{engine.name} is not ready: {problem}")
    check_fingerprint(engine)
    _require(engine.workers(4) >= 1, "workers() must be at least 1")
    engine.load(threads=1)
    check_reads_text(engine)
    check_blank_page(engine, may_write=generative)
    check_odd_sizes(engine)
    if not generative:
        check_repeatable(engine)


def check_fingerprint(engine: Engine) -> None:
    """Before `load`, the fingerprint names something that shapes the output, and is the same each time."""
    fingerprint = engine.fingerprint()
    _require(bool(fingerprint), "the fingerprint is empty: list the engine's `libraries`, or override it")
    _require(
        all(isinstance(part, str) for part in [*fingerprint, *fingerprint.values()]),
        f"the fingerprint must map strings to strings: {fingerprint}",
    )
    again = type(engine)(**engine.options.model_dump(exclude_unset=True)).fingerprint()
    _require(
        again == fingerprint, f"the fingerprint changed from {fingerprint} to {again}, so no run could resume"
    )


def check_reads_text(engine: Engine) -> None:
    """Most words of a clean page are read, in grey and in colour, and after an example if it takes one."""
    page = sample_page()
    trials: list[tuple[Page, Example | None]] = [(page, None), (Page(page.image.convert("L")), None)]
    if engine.takes_example:
        trials.append((page, Example((sample_page(OTHER_TEXT),), OTHER_TEXT)))
    words = SAMPLE_TEXT.lower().split()
    for shown, example in trials:
        text = _checked_reading(engine, shown, example).text
        _require(
            sum(word in text.lower() for word in words) > len(words) / 2, f"read {SAMPLE_TEXT!r} as {text!r}"
        )


def check_blank_page(engine: Engine, *, may_write: bool = False) -> None:
    """A blank page is an empty reading, not an error."""
    text = _checked_reading(engine, Page(Image.new("RGB", (480, 640), "white"))).text
    _require(may_write or not text.strip(), f"read {text!r} on a blank page")


def check_odd_sizes(engine: Engine) -> None:
    """Specks and strips, such as the last inch of a fax, are read without an error."""
    for size in ODD_SIZES:
        _checked_reading(engine, Page(Image.new("L", size, "white")))


def check_repeatable(engine: Engine) -> None:
    """A page reads the same after another has been read."""
    first, _, second = (
        _checked_reading(engine, sample_page(text)).text for text in (SAMPLE_TEXT, OTHER_TEXT, SAMPLE_TEXT)
    )
    _require(first == second, f"read the same page as {first!r} and then as {second!r}")


def _checked_reading(engine: Engine, page: Page, example: Example | None = None) -> Reading:
    width, height = page.image.size
    pixels = page.image.tobytes()
    try:
        reading = engine.read(page, example)
    except Exception as error:
        raise AssertionError(f"failed on a page of {width} x {height} pixels: {error!r}") from error
    _require(
        isinstance(reading, Reading) and isinstance(reading.text, str),
        f"read() must return an ocrbench.Reading of a string, not {reading!r}",
    )
    _require(page.image.tobytes() == pixels, "read() altered the page")
    for line in reading.lines:
        numbers = [*(line.box or ()), line.confidence or 0]
        _require(all(isinstance(n, int | float) for n in numbers), f"not plain Python numbers: {line}")
        _require(0 <= numbers[-1] <= 1, f"confidence must be from 0 to 1: {line}")
        if line.box:
            left, top, right, bottom = line.box
            # A detector may pad a box past the edge, but its middle is on the page.
            on_page = 0 <= left + right <= 2 * width and 0 <= top + bottom <= 2 * height
            in_pixels = max(line.box) > 1 or max(width, height) == 1
            _require(
                left <= right and top <= bottom and on_page and in_pixels,
                f"a box is left, top, right, bottom in the page's pixels: {line}",
            )
    return reading


def _require(condition: bool, fault: str) -> None:
    # Not `assert`, which `python -O` would skip.
    if not condition:
        raise AssertionError(fault)
