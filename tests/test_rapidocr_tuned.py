from importlib.resources import files

import numpy as np
import pytest
from onnx import numpy_helper
from PIL import Image, ImageDraw, ImageFont, ImageOps

import ocrbench
from ocrbench_rapidocr_tuned import TunedRapidOcr, networks
from ocrbench_rapidocr_tuned.reader import plain
from ocrbench_rapidocr_tuned.recognition import decode
from printed_pages import LINES, printed, turned

TEXT = "\n".join(LINES)


@pytest.fixture(scope="module")
def read():
    engine = TunedRapidOcr()
    engine.load(threads=1)
    return lambda image: engine.read(ocrbench.Page(image))


@pytest.mark.parametrize("degrees", [0, 8, 45, 90, 180, 233, 270])
def test_reads_at_any_angle(read, degrees):
    assert read(turned(printed(), degrees)).text == TEXT


def test_boxes_are_in_the_pixels_of_the_page_as_given(read):
    image = turned(printed(), 90)
    reading = read(image)
    assert reading == read(image)
    lefts = [line.box[0] for line in reading.lines]
    assert lefts == sorted(lefts)
    for line in reading.lines:
        ImageDraw.Draw(image).rectangle(line.box, "white")
    assert image.convert("L").getextrema()[0] > 200


@pytest.mark.parametrize(
    "image",
    [
        printed().convert("L"),
        printed().reduce(3),
        printed().point(lambda level: 215 + level // 8),
        ImageOps.invert(printed()),
        printed(size=(7_000, 5_000), at=(5_000, 4_000)),
        printed(size=(800, 12_000)),
    ],
    ids=["grey", "low resolution", "faint", "white on black", "huge", "long"],
)
def test_reads_awkward_pages(read, image):
    assert read(image).text == TEXT


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (40_000, 2), (850, 1_100)])
def test_pages_without_text_are_empty(read, size):
    assert read(Image.new("L", size, "white")) == ocrbench.Reading("")
    assert read(Image.linear_gradient("L").resize(size)).text == ""


def test_fine_print_under_large_headings_is_read(read):
    headings = ["Harbour", "Notice", "To all", "Skippers"]
    image = printed(headings, (3_500, 5_000), ImageFont.load_default(140))
    image.paste(printed(font=ImageFont.load_default(26)), (100, 3_000))
    assert read(image).text.splitlines() == [*headings, *LINES]


def test_a_note_up_the_margin_is_read(read):
    image = printed()
    image.paste(turned(printed(["Received 7 May"], (280, 60), at=(10, 10)), 90), (720, 200))
    assert sorted(read(image).text.splitlines()) == sorted([*LINES, "Received 7 May"])


def test_ruled_panels_are_read_one_by_one(read):
    left, right = ["Plums", "Pears", "Limes", "Dates"], ["Ropes", "Sails", "Nets"]
    image = printed(left)
    image.paste(printed(right, (400, 500)), (400, 0))
    for box in ((40, 60, 400, 290), (400, 60, 760, 290)):
        ImageDraw.Draw(image).rectangle(box, outline="black", width=2)
    assert read(turned(image, 200)).text.split() == left + right


def test_keeps_accents_and_symbols(read):
    font = ImageFont.truetype(str(files("fontpkg_arimo") / "files" / "Arimo[wght].ttf"), 32)
    lines = ["Crème brûlée für señor Müller", "Dose 25 µg at 37 °C", "Range 4 ± 2 and ≤ 10 or ≥ 90"]
    # The micro sign and the letter mu look the same.
    found = read(printed(lines, font=font)).text.replace("μ", "µ")
    assert "".join(found.split()) == "".join("".join(lines).split())


def test_reads_the_awkward_files_without_error(read, shared):
    scans = [file for file in (shared / "cases" / "images").iterdir() if file.suffix != ".txt"]
    assert scans
    for scan in scans:
        text = " ".join(read(page.image).text for page in ocrbench.decode_pages(scan.read_bytes()))
        assert text.split() == scan.with_suffix(".txt").read_text("utf-8").split(), scan.name


@pytest.mark.parametrize("kind", ["det", "rec"])
def test_integer_weights_cannot_overflow_on_any_cpu(kind):
    weights = networks.in_eight_bits(networks.stock_model(kind)).graph.initializer
    integers = [array for array in map(numpy_helper.to_array, weights) if array.dtype == np.int8]
    assert len(integers) >= 10
    assert 2 * 255 * max(int(np.abs(array).max()) for array in integers) < 2**15


def test_the_rewritten_recogniser_gives_every_class_much_the_same_chance():
    line = np.asarray(printed(LINES[:1], (560, 48), at=(8, 4)))
    stock = networks.Network(networks.stock_model("rec"), 1)(line)
    rewritten = networks.in_eight_bits(networks.at_any_height(networks.stock_model("rec")))
    tuned = networks.Network(rewritten, 1)(line)
    assert tuned.shape == stock.shape
    assert np.abs(tuned - stock).sum(axis=1).mean() < 0.1


@pytest.mark.parametrize(("symbols", "expected"), [("ab", "a b"), ("12", "12"), ("1.", "1.")])
def test_a_doubtful_space_parts_words_but_not_numbers(symbols, expected):
    chances = np.array([(0, 1, 0, 0), (0.6, 0, 0, 0.4), (0, 0, 1, 0)], np.float32)
    assert decode(chances, ["", *symbols, " "]).text == expected


def test_blanks_of_a_form_are_not_text():
    assert plain("Name:_Odile___ File: scan_01_") == "Name: Odile File: scan_01"


def test_full_width_punctuation_is_kept_only_in_chinese():
    assert plain("• Dose：5（oral）") == "Dose:5(oral)"
    assert plain("剂量：5（口服）") == "剂量：5（口服）"
