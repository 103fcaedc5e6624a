"""The adapter through the real library, with weights that are rigged here: docTR's own are a download."""

import urllib.error

import pytest
from PIL import Image

import ocrbench
from ocrbench import testing
from ocrbench_doctr import DocTr

pytestmark = pytest.mark.skipif(DocTr.problem() is not None, reason="needs the doctr extra")

SMALL = {"det_arch": "db_mobilenet_v3_large", "reco_arch": "crnn_mobilenet_v3_small"}


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    """The addresses that docTR asked for. None is fetched."""
    asked = []

    def refuse(url, *_):
        asked.append(url)
        raise urllib.error.URLError("offline")

    monkeypatch.setenv("DOCTR_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("doctr.utils.data._urlretrieve", refuse)
    return asked


def save_weights(folder, det_arch, reco_arch, *, trained=True, finds_text=True):
    """A detector that takes the whole page for one word, or finds none, and a recogniser that reads "k"."""
    import torch
    from doctr import models

    detector = getattr(models.detection, det_arch)(pretrained=False, pretrained_backbone=False)
    recogniser = getattr(models.recognition, reco_arch)(pretrained=False, pretrained_backbone=False)
    with torch.no_grad():
        if det_arch == SMALL["det_arch"]:
            detector.prob_head[-1].weight.zero_()
            detector.prob_head[-1].bias.fill_(9 if finds_text else -9)
        recogniser.linear.weight.zero_()
        recogniser.linear.bias[recogniser.vocab.index("k")] = 20
        for layer in [*detector.modules(), *recogniser.modules()]:
            if trained and isinstance(layer, torch.nn.BatchNorm2d):
                layer.running_mean.fill_(0.01)
    torch.save(detector.state_dict(), folder / f"{det_arch}.pt")
    torch.save(recogniser.state_dict(), folder / f"{reco_arch}_pt-3b919a02.pt")


def test_lines_come_back_with_boxes_in_pixels(tmp_path, downloads, capsys):
    save_weights(tmp_path, **SMALL)
    engine = DocTr(weights=tmp_path, **SMALL)
    testing.check_fingerprint(engine)
    engine.load(1)
    reading = engine.read(ocrbench.Page(Image.new("L", (300, 200), "white")))
    (line,) = reading.lines
    assert reading.text == line.text == "k"
    assert line.box == pytest.approx((0, 0, 300, 200), abs=2)
    assert line.confidence > 0.9
    testing.check_odd_sizes(engine)
    assert (downloads, capsys.readouterr().out) == ([], "")

    first = engine.fingerprint()
    save_weights(tmp_path, **SMALL, finds_text=False)
    assert engine.fingerprint() != first
    engine.load(1)
    testing.check_blank_page(engine)


def test_the_default_models_load_from_a_folder(tmp_path, downloads):
    save_weights(tmp_path, "fast_base", "crnn_vgg16_bn")
    DocTr(weights=tmp_path).load(1)
    assert downloads == []


def test_by_default_it_asks_for_trained_weights_and_stops_without_them(downloads):
    with pytest.raises(ocrbench.InputError, match=r"offline.*weights=FOLDER"):
        DocTr().load(1)
    assert "fast_base" in downloads[0]


def test_a_model_with_no_published_weights_is_refused(monkeypatch):
    from doctr.models.detection.fast.pytorch import default_cfgs

    monkeypatch.setitem(default_cfgs["fast_tiny"], "url", None)
    with pytest.raises(ocrbench.InputError, match="publishes no weights"):
        DocTr(det_arch="fast_tiny").load(1)


def test_untrained_missing_and_mismatched_weights_are_refused(tmp_path):
    engine = DocTr(weights=tmp_path, **SMALL)
    with pytest.raises(ocrbench.InputError, match="must hold one"):
        engine.fingerprint()
    save_weights(tmp_path, **SMALL, trained=False)
    with pytest.raises(ocrbench.InputError, match="never trained"):
        engine.load(1)
    next(tmp_path.glob("crnn*")).replace(tmp_path / f"{SMALL['det_arch']}.pt")
    with pytest.raises(ocrbench.InputError, match="could not load"):
        engine.load(1)
    with pytest.raises(ocrbench.InputError, match="not one of"):
        DocTr(det_arch="fastest").load(1)
