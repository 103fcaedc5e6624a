import io
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import ocrbench
from sample_pages import document_rows, printed_page

IMAGES = Path(__file__).parent / "cases/images"


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("engine", ["rapidocr", "tesseract", "tesserocr"])
def test_real_engines_read_every_awkward_file(engine, tmp_path, require_engine):
    require_engine(engine)
    run = ocrbench.run(IMAGES, engine, out=tmp_path)
    assert run.result(engine)["documents"] == 13
    assert [row["doc_id"] for row in document_rows(tmp_path) if row["char_errors"]] == []


def test_a_plain_jpeg_reaches_the_engine_untouched_under_another_name():
    data = saved(printed_page("ink"), "JPEG")
    (page,) = ocrbench.decode_pages(data)
    path = Path(page.path)
    assert path.read_bytes() == data
    del page
    assert not path.exists()


def test_bmp_and_heic():
    image = printed_page("ink").convert("RGB")
    heic = io.BytesIO()
    pillow_heif.from_pillow(image).save(heic, quality=90)
    for data in (saved(image, "BMP"), heic.getvalue()):
        (page,) = ocrbench.decode_pages(data)
        assert np.abs(np.asarray(page.image, float) - np.asarray(image)).mean() < 2


def test_a_phone_photo_with_a_second_frame_is_one_page():
    image = printed_page("ink").convert("RGB")
    assert len(list(ocrbench.decode_pages(saved(image, "MPO", save_all=True, append_images=[image])))) == 1


def test_every_page_of_a_pdf():
    data = saved(
        printed_page("one"), "PDF", save_all=True, append_images=[printed_page("two\nlines")], resolution=300
    )
    assert [round(page.image.height, -1) for page in ocrbench.decode_pages(data)] == [130, 180]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"plain words", "is not a JPEG"),
        (saved(printed_page("ink"), "JPEG")[:1500], "truncated"),
        (b"%PDF-1.7 and no more", "cannot be decoded"),
        (saved(Image.new("1", (20_000, 20_000)), "TIFF", compression="group4"), "limit"),
    ],
    ids=["empty", "text", "half-a-jpeg", "broken-pdf", "pixel-bomb"],
)
def test_a_bad_scan_names_its_cause(data, cause):
    with pytest.raises(ocrbench.PageError, match=cause):
        list(ocrbench.decode_pages(data))


def test_rapidocr_reads_a_narrow_strip_within_its_time(tmp_path):
    Image.new("L", (9, 1501), "white").save(tmp_path / "strip.png")
    (tmp_path / "strip.txt").write_text("")
    assert ocrbench.run(tmp_path, "rapidocr", timeout=60, out=tmp_path / "run").complete
