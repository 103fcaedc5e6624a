"""Our engines pass the contract checks, and the checks catch the faults that they are for."""

import itertools
import os

import pytest

import ocrbench
from ocrbench import file_digests
from ocrbench.registry import Registry
from ocrbench.testing import SAMPLE_TEXT, check_engine


@pytest.mark.parametrize("name", ["tesseract", "tesserocr", "rapidocr", "rapidocr-tuned"])
def test_classical_engines_keep_the_contract(name):
    engine = Registry.discover().classes(ocrbench.Engine)[name]
    if problem := engine.problem():
        pytest.skip(problem.reason)
    check_engine(engine())


class Sound(ocrbench.Engine):
    name = "sound"
    libraries = ("pillow",)

    def read(self, page, example=None):
        return ocrbench.Reading("" if page.image.convert("L").getextrema()[0] == 255 else SAMPLE_TEXT)


def with_line(**fields):
    return lambda self, page, example: ocrbench.Reading(SAMPLE_TEXT, (ocrbench.Line(SAMPLE_TEXT, **fields),))


def fails_on_slivers(self, page, example):
    if min(page.image.size) < 10:
        raise ValueError("too thin")
    return Sound.read(self, page)


def drifts(self, page, example, calls=itertools.count()):  # noqa: B008
    text = Sound.read(self, page).text
    return ocrbench.Reading(text and f"{text} {next(calls)}")


def draws_on_the_page(self, page, example):
    page.image.putpixel((0, 0), 0)
    return Sound.read(self, page)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"libraries": ("not-installed-anywhere",)}, "not ready"),
        ({"libraries": ()}, "fingerprint is empty"),
        ({"fingerprint": lambda self: {"version": 3}}, "strings"),
        ({"fingerprint": lambda self: {"nonce": os.urandom(8).hex()}}, "fingerprint changed"),
        ({"read": lambda *_: SAMPLE_TEXT}, "must return"),
        ({"read": lambda *_: ocrbench.Reading("")}, "as ''"),
        ({"read": lambda *_: ocrbench.Reading(SAMPLE_TEXT)}, "on a blank page"),
        ({"read": fails_on_slivers}, "1 x 1 pixels.*too thin"),
        ({"read": drifts}, "same page"),
        ({"read": draws_on_the_page}, "altered"),
        ({"read": with_line(confidence=97)}, "0 to 1"),
        ({"read": with_line(box=(0.1, 0.2, 0.9, 0.8))}, "page's pixels"),
        ({"read": with_line(box=(200, 30, 100, 20))}, "page's pixels"),
    ],
)
def test_a_faulty_engine_is_caught(fault, message):
    check_engine(Sound())
    with pytest.raises(AssertionError, match=message):
        check_engine(type("Faulty", (Sound,), fault)())


@pytest.mark.parametrize("largest_hashed", [0, 100], ids=["large files", "small files"])
def test_a_folder_digest_follows_its_files(tmp_path, monkeypatch, largest_hashed):
    monkeypatch.setattr(file_digests, "LARGEST_HASHED", largest_hashed)
    weights = tmp_path / "part" / "model.bin"
    weights.parent.mkdir()
    weights.write_text("one")
    os.utime(weights, (0, 0))
    first = ocrbench.digest_files(tmp_path)
    (tmp_path / ".lock").touch()
    assert ocrbench.digest_files(tmp_path) == first
    weights.write_text("two")
    second = ocrbench.digest_files(tmp_path)
    weights.rename(tmp_path / "model.bin")
    assert len({first, second, ocrbench.digest_files(tmp_path)}) == 3
    with pytest.raises(ocrbench.InputError, match="cannot be read"):
        ocrbench.digest_files(tmp_path / "absent")
