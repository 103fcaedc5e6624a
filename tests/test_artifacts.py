import math
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

import ocrbench
from ocrbench.registry import Registry
from ocrbench_artifacts import ocrbench_filters

ARTIFACTS = {artifact.name: artifact for artifact in ocrbench_filters()}
RESHAPING = {"rotation", "perspective", "low-resolution"}
UNSEEDED = {"rotation", "blur", "low-resolution", "jpeg"}
LINES = (
    "Warfarin 5 mg every evening with food",
    "Denies fever, chills or chest pain",
    "Potassium 4.2 and sodium 139 today",
    "Review in the clinic within two weeks",
    "Call the ward if the cough returns",
    "Bring every medicine to each visit",
)


def text_page(dpi=200, mode="L"):
    image = Image.new(mode, (round(3.4 * dpi), round(1.6 * dpi)), "white")
    font = ImageFont.load_default(11 / 72 * dpi)
    for row, line in enumerate(LINES):
        ImageDraw.Draw(image).text((0.25 * dpi, (0.2 + 0.2 * row) * dpi), line, "black", font)
    return ocrbench.Page(image, dpi)


def at(name, level, page, **options):
    artifact = ARTIFACTS[name]
    return artifact(**{artifact.severity.option: level}, **options).apply(page)


def pixels(page):
    return np.asarray(page.image, dtype=float)


def test_all_thirteen_are_registered():
    registry = Registry.discover()
    names = "rotation perspective blur low-resolution noise jpeg fax photocopy shadow fold crumple"
    for name in [*names.split(), "highlighter", "low-contrast"]:
        assert isinstance(registry.filter(name), ocrbench.Artifact)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("name", ARTIFACTS)
def test_the_default_changes_a_copy_and_repeats(name, mode):
    page = text_page(mode=mode)
    before = page.image.tobytes()
    first, second = (ARTIFACTS[name]().apply(page) for _ in range(2))
    assert page.image.tobytes() == before
    assert first.image.tobytes() == second.image.tobytes() != before
    assert first.image.mode == ("L" if name in ("fax", "photocopy") else mode)
    if name not in RESHAPING:
        assert (first.image.size, first.dpi) == (page.image.size, page.dpi)


@pytest.mark.parametrize("name", sorted(set(ARTIFACTS) - UNSEEDED))
def test_another_seed_gives_other_damage(name):
    page = text_page()
    assert (
        ARTIFACTS[name](seed=1).apply(page).image.tobytes() != ARTIFACTS[name]().apply(page).image.tobytes()
    )


def test_pages_do_not_share_their_damage():
    one, other = text_page(), text_page()
    other.image.putpixel((0, 0), 254)
    assert abs(pixels(at("shadow", 80, one)) - pixels(at("shadow", 80, other))).mean() > 10


def test_a_sweep_deepens_one_shadow():
    page = ocrbench.Page(Image.new("L", (400, 400), 250), 100)
    light, deep = (250 - pixels(at("shadow", percent, page)) for percent in (30, 90))
    assert np.corrcoef(light.ravel(), deep.ravel())[0, 1] > 0.98
    assert np.percentile(deep, 90) / 250 == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("name", ARTIFACTS)
@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(data=st.data())
def test_any_page_at_any_level_gives_a_page(name, data):
    size = data.draw(st.tuples(st.integers(1, 90), st.integers(1, 90)))
    mode, colour = data.draw(st.sampled_from(["L", "RGB"])), data.draw(st.sampled_from(["white", "black"]))
    page = ocrbench.Page(Image.new(mode, size, colour), data.draw(st.sampled_from([30, 72, 300, 1200])))
    degraded = at(name, data.draw(st.sampled_from(ARTIFACTS[name].severity.levels)), page)
    assert degraded.image.mode in ("L", "RGB")
    assert min(degraded.image.size) >= 1


@pytest.mark.parametrize("name", ["fold", "crumple"])
def test_a_very_long_page_is_bent_without_seams(name, monkeypatch):
    assert ARTIFACTS[name]().apply(ocrbench.Page(Image.new("L", (40_000, 8)))).image.size == (40_000, 8)
    whole = pixels(ARTIFACTS[name]().apply(text_page()))
    monkeypatch.setattr("ocrbench_artifacts.sheets.REMAP_TILE", 100)
    assert abs(pixels(ARTIFACTS[name]().apply(text_page())) - whole).max() <= 1


@pytest.mark.parametrize("degrees", [0.5, 7, -30, 135, 400])
def test_rotation_turns_anticlockwise_and_cuts_nothing_off(degrees):
    image = Image.new("L", (400, 200), "white")
    ImageDraw.Draw(image).rectangle((0, 98, 399, 101), "black")
    ink = 255 - pixels(at("rotation", degrees, ocrbench.Page(image, 100)))
    moments = cv2.moments(ink)
    clockwise = math.degrees(math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2)
    assert (degrees + clockwise + 90) % 180 - 90 == pytest.approx(0, abs=0.1)
    assert ink.sum() / 255 == pytest.approx(1600, rel=0.1)


def test_quarter_turns_lose_nothing():
    page = text_page()
    assert at("rotation", 90, page).image.tobytes() == page.image.rotate(90, expand=True).tobytes()


@pytest.mark.parametrize("dpi", [150, 600])
def test_blur_is_in_millimetres(dpi):
    image = Image.new("L", (201, 9), "white")
    ImageDraw.Draw(image).line((100, 0, 100, 8), "black")
    spread = 255 - pixels(at("blur", 0.4, ocrbench.Page(image, dpi)))[4]
    sigma = math.sqrt(np.average((np.arange(201) - 100) ** 2, weights=spread))
    assert sigma / dpi * 25.4 == pytest.approx(0.4, rel=0.06)


@pytest.mark.parametrize("stated", [200, None, 72])
def test_a_missing_or_placeholder_resolution_means_a_letter_sheet(stated):
    page = at("low-resolution", 50, ocrbench.Page(Image.new("L", (1700, 2200)), stated))
    assert (page.image.size, page.dpi) == ((425, 550), 50)


def test_low_resolution_never_enlarges():
    page = text_page(150)
    assert at("low-resolution", 200, page) is page


def test_noise_is_in_grey_levels():
    page = ocrbench.Page(Image.new("L", (200, 200), 128))
    assert pixels(at("noise", 20, page)).std() == pytest.approx(20, rel=0.03)


def test_the_highlighter_marks_text_and_leaves_margins():
    marked = pixels(at("highlighter", 30, text_page(mode="RGB")))
    coloured = np.ptp(marked, axis=2) > 40
    assert 0.1 < coloured.mean() < 0.35
    assert not coloured[:20].any()


@pytest.mark.parametrize("spec", ["blur:mm=-1", "jpeg:quality=0", "shadow:percent=140", "fold:creases=1.5"])
def test_a_severity_out_of_range_is_refused_by_name(spec):
    with pytest.raises(ocrbench.InputError, match=spec.split(":")[1].split("=")[0]):
        Registry.discover().filter(spec)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
@pytest.mark.parametrize("name", ARTIFACTS)
def test_levels_run_from_harmless_to_breaking(name, monkeypatch):
    import pytesseract

    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    # JPEG's blocks are eight pixels wide, so they harm only type that is not much larger.
    page = text_page(80 if name == "jpeg" else 200)
    mildest, *_, worst = ARTIFACTS[name].severity.levels
    degraded = at(name, mildest, page), at(name, worst, page)
    low, high = (ocrbench.score(" ".join(LINES), pytesseract.image_to_string(each.path)) for each in degraded)
    assert low.cer < 0.05
    assert high.wer > 0.1
