"""SmolVLM for real: in this process, and behind a real OpenAI-compatible server."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import ocrbench
from ocrbench.testing import check_engine, sample_page
from ocrbench_transformers import Transformers
from ocrbench_transformers.generator import Generator, GeneratorOptions
from small_forms import REGIMES, overall_rows, write_small_forms

pytestmark = pytest.mark.skipif(Transformers.problem() is not None, reason="needs the transformers extra")

VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# One tile a page, in place of up to seventeen, is enough for these small pages.
ONE_TILE = {"do_image_splitting": False}
ONE_SMALL_TILE = ONE_TILE | {"max_image_size": {"longest_edge": 384}, "image_seq_len": 36}


def assert_read_in_every_regime(label, tmp_path):
    ocrbench.run(write_small_forms(tmp_path / "forms"), [label], out=tmp_path / "run", limit=1)
    rows = overall_rows(tmp_path / "run", label)
    assert set(rows) == REGIMES
    assert [row["failed"] for row in rows.values()] == [0, 0, 0]
    assert rows["0-shot"]["cer"] < 0.3
    assert rows["1-shot-homogeneous"]["shots"] == "native"


@pytest.fixture
def small_model(tmp_path):
    """The vision model in a folder, set to look at one tile."""
    import huggingface_hub

    patterns = ["*.json", "*.txt", "model.safetensors"]
    snapshot = Path(huggingface_hub.snapshot_download(VISION_MODEL, allow_patterns=patterns))
    folder = tmp_path / "model"
    folder.mkdir()
    for file in snapshot.iterdir():
        if file.name == "preprocessor_config.json":
            (folder / file.name).write_text(json.dumps(json.loads(file.read_text()) | ONE_TILE))
        else:
            (folder / file.name).symlink_to(file)
    return folder


@pytest.mark.models
def test_a_model_by_name_keeps_the_contract():
    engine = Transformers(model=VISION_MODEL, processor=json.dumps(ONE_SMALL_TILE), max_tokens=10)
    check_engine(engine, generative=True)
    reading = engine.read(sample_page("Take 25 mg every morning\nand 50 mg every night\nfor 14 days"))
    assert (reading.flags, reading.usage.output_tokens) == ((ocrbench.CUT_OFF,), 10)
    with pytest.raises(ocrbench.OcrbenchError, match="the model holds"):
        engine.read(sample_page(), ocrbench.Example((sample_page(),), "word " * 9000))


@pytest.mark.models
def test_a_model_in_a_folder_runs_in_all_three_regimes(small_model, tmp_path):
    assert_read_in_every_regime(f"transformers:model={small_model},max_tokens=24", tmp_path)


@pytest.mark.models
def test_chat_runs_in_all_three_regimes_against_a_real_server(small_model, tmp_path):
    pytest.importorskip("uvicorn")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", small_model, "--dtype", "float32"]
    with subprocess.Popen([*serve, "--host", "127.0.0.1", "--port", str(port)]) as server:
        try:
            deadline = time.monotonic() + 300
            while True:
                assert server.poll() is None and time.monotonic() < deadline, "the server did not start"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            label = f"chat:base_url=http://127.0.0.1:{port}/v1,model={small_model},max_tokens=24"
            assert_read_in_every_regime(label, tmp_path)
        finally:
            server.kill()


@pytest.mark.models
def test_a_text_model_generates_but_is_no_engine():
    generator = Generator(GeneratorOptions(model=TEXT_MODEL, max_tokens=20), threads=1)
    reply = generator.complete([{"role": "user", "content": "What is the capital of France?"}])
    assert "Paris" in reply.content
    assert not reply.cut_off
    with pytest.raises(ocrbench.InputError, match="takes no images"):
        Transformers(model=TEXT_MODEL).load(1)


@pytest.mark.models
def test_a_model_with_weights_missing_is_refused(small_model):
    config = json.loads((small_model / "config.json").read_text())
    config["vision_config"]["num_hidden_layers"] += 1
    (small_model / "config.json").unlink()
    (small_model / "config.json").write_text(json.dumps(config))
    with pytest.raises(ocrbench.InputError, match="would be random"):
        Transformers(model=str(small_model)).load(1)


def test_the_fingerprint_follows_the_folder_and_imports_no_torch(tmp_path):
    engine = Transformers(model=str(tmp_path))
    with pytest.raises(ocrbench.InputError, match=r"no config\.json"):
        engine.fingerprint()
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("one")
    first = engine.fingerprint()
    (tmp_path / "model.safetensors").write_text("two")
    assert engine.fingerprint() != first
    code = (
        "import sys, ocrbench_transformers as t; t.Transformers(model='.').fingerprint(); print(*sys.modules)"
    )
    imported = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    assert b"torch" not in imported.split()
