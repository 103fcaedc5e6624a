"""EasyOCR for real. OCRBENCH_EASYOCR_WEIGHTS names a folder with craft_mlt_25k.pth and english_g2.pth."""

import os
import threading
import urllib.error
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ocrbench
from ocrbench.testing import check_engine
from ocrbench_easyocr import EasyOcr
from small_forms import REGIMES, overall_rows, write_small_forms

pytestmark = pytest.mark.skipif(EasyOcr.problem() is not None, reason="needs the easyocr extra")


@pytest.fixture
def weights():
    return Path(os.environ.get("OCRBENCH_EASYOCR_WEIGHTS") or pytest.skip("needs OCRBENCH_EASYOCR_WEIGHTS"))


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    """EasyOCR with an empty home and no way to download."""
    home = str(tmp_path / "home")
    monkeypatch.setenv("EASYOCR_MODULE_PATH", home)
    import easyocr

    def refuse(url, *_, **__):
        raise urllib.error.URLError("offline")

    monkeypatch.setattr(easyocr.config, "MODULE_PATH", home)
    monkeypatch.setattr(easyocr.easyocr, "MODULE_PATH", home)
    monkeypatch.setattr(easyocr.utils, "urlretrieve", refuse)
    return easyocr


def test_keeps_the_contract(weights):
    check_engine(EasyOcr(weights=weights))


def test_runs_in_all_three_regimes(weights, tmp_path):
    label = f"easyocr:weights={weights}"
    ocrbench.run(write_small_forms(tmp_path / "forms"), [label], out=tmp_path / "run")
    rows = overall_rows(tmp_path / "run", label)
    assert set(rows) == REGIMES
    assert all((row["documents"], row["failed"]) == (2, 0) and row["cer"] < 0.2 for row in rows.values())
    assert rows["1-shot-homogeneous"]["shots"] == "adapter"


def test_cold_workers_download_each_file_once(weights, library, monkeypatch):
    downloads = []
    together = threading.Barrier(2)

    def download(url, target, **_):
        downloads.append(url)
        name = f"{Path(url).stem}.pth"
        with zipfile.ZipFile(target, "w") as archive:
            archive.write(weights / name, name)

    def load(_):
        together.wait()
        EasyOcr().load(1)

    monkeypatch.setattr(library.utils, "urlretrieve", download)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(load, range(2)))
    assert len(downloads) == 2


def test_weights_that_cannot_be_had_are_explained(tmp_path):
    with pytest.raises(ocrbench.InputError, match=r"offline.*weights=FOLDER"):
        EasyOcr().load(1)
    with pytest.raises(ocrbench.InputError, match="not a folder of"):
        EasyOcr(weights=tmp_path / "absent").fingerprint()


def test_the_fingerprint_follows_the_folder_and_a_wrong_file_is_kept(tmp_path):
    file = tmp_path / "craft_mlt_25k.pth"
    file.write_text("one")
    engine = EasyOcr(weights=tmp_path)
    first = engine.fingerprint()
    file.write_text("two")
    assert engine.fingerprint() != first
    with pytest.raises(ocrbench.InputError, match="MD5 mismatch"):
        engine.load(1)
    assert file.read_text() == "two"


def test_an_unknown_language_is_explained(weights):
    with pytest.raises(ocrbench.InputError, match="lang=en\\+english"):
        EasyOcr(weights=weights, lang="en+english").load(1)
