import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import ocrbench
from ocrbench_cleanup import EvenLight, Flatten, Upright, Upscale, ocrbench_filters
from ocrbench_tesseract import Tesseract
from printed_pages import LINES, printed, turned

every_filter = pytest.mark.parametrize("kind", ocrbench_filters(), ids=lambda kind: kind.name)


@pytest.fixture(scope="module")
def words():
    if problem := Tesseract.problem():
        pytest.skip(problem.reason)
    engine = Tesseract()
    engine.load(threads=1)
    return lambda page: engine.read(page).text.split()


WORDS = " ".join(LINES).split()


def photographed(image, corners=((150, 90), (880, 140), (950, 640), (60, 580))):
    square = [(0, 0), (image.width, 0), image.size, (0, image.height)]
    view = cv2.getPerspectiveTransform(np.float32(square), np.float32(corners))
    photo = cv2.warpPerspective(np.asarray(image), view, (1_000, 750), borderValue=(90, 70, 50))
    return Image.fromarray(photo)


def shaded(image):
    light = np.interp(np.arange(image.width), (200, 450), (1, 0.3))
    return Image.fromarray((np.asarray(image) * light[:, None]).astype(np.uint8))


def with_tint_and_frame():
    image = printed()
    ImageDraw.Draw(image).rectangle((30, 30, 770, 470), outline="black", width=3)
    ImageDraw.Draw(image).rectangle((60, 300, 740, 440), "silver")
    return image


@every_filter
@pytest.mark.parametrize(
    "image",
    [
        with_tint_and_frame(),
        turned(printed(), 0.7).convert("L"),
        ImageOps.invert(printed()),
        Image.new("L", (850, 1_100), "white"),
        Image.new("RGB", (1, 1), "white"),
        Image.new("L", (5_000, 2), "white"),
    ],
    ids=["tint and frame", "hardly skewed", "white on black", "blank", "one pixel", "sliver"],
)
def test_a_page_that_needs_nothing_is_left_as_it_is(kind, image):
    page = ocrbench.Page(image)
    assert kind().apply(page) is page


@pytest.mark.parametrize("degrees", [4, 45, 137, 183, 300])
def test_upright_turns_any_angle_back(words, degrees):
    assert words(Upright().apply(ocrbench.Page(turned(printed(), degrees)))) == WORDS


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_upright_loses_nothing_in_a_quarter_turn(degrees):
    page = Upright().apply(ocrbench.Page(turned(printed(), degrees), 200))
    assert (page.image.tobytes(), page.dpi) == (printed().tobytes(), 200)


def test_upright_keeps_marks_far_from_the_text():
    image = printed()
    ImageDraw.Draw(image).rectangle((770, 470, 790, 490), "red")
    pixels = np.asarray(Upright().apply(ocrbench.Page(turned(image, 30))).image)
    assert ((pixels[..., 0] > 200) & (pixels[..., 1] < 128)).sum() == pytest.approx(21 * 21, rel=0.1)


def test_upright_does_not_turn_a_page_it_cannot_read():
    image = Image.new("L", (600, 800), "white")
    for left in range(100, 500, 40):
        ImageDraw.Draw(image).line((left, 100, left + 100, 700), "black", 9)
    page = ocrbench.Page(image)
    assert Upright().apply(page) is page


@pytest.mark.parametrize(
    "image",
    [
        photographed(printed()),
        shaded(photographed(printed())),
        photographed(printed(), ((150, 90), (880, 140), (1_040, 690), (60, 580))),
    ],
    ids=["plain", "in shade", "corner out of view"],
)
def test_flatten_cuts_out_the_sheet(words, image):
    page = EvenLight().apply(Flatten().apply(ocrbench.Page(image)))
    assert page.image.height < 600
    assert words(page) == WORDS


def test_flatten_keeps_text_around_a_light_panel():
    image = photographed(printed())
    ImageDraw.Draw(image).text((80, 680), "Printed on the dark rim", "white", ImageFont.load_default(32))
    page = ocrbench.Page(image)
    assert Flatten().apply(page) is page


def test_even_light_takes_out_a_shadow(words):
    page = ocrbench.Page(shaded(printed()))
    assert words(page) != WORDS
    assert words(EvenLight().apply(page)) == WORDS


def test_upscale_enlarges_small_print_and_its_resolution():
    small = printed().reduce(3)
    page = Upscale().apply(ocrbench.Page(small, 70))
    assert 2 < page.image.width / small.width < 4
    assert page.dpi == pytest.approx(70 * page.image.width / small.width, rel=0.01)


@every_filter
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_filters_repeat_themselves_and_leave_their_input_alone(kind, mode):
    image = shaded(photographed(printed())).reduce(2).rotate(180).convert(mode)
    before = image.tobytes()
    first, second = (kind().apply(ocrbench.Page(image)).image for _ in range(2))
    assert first.tobytes() == second.tobytes() != before
    assert (first.mode, image.tobytes()) == (mode, before)
