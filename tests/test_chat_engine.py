import base64
import io
import os

import pytest
from PIL import Image

import ocrbench
from chat_endpoint import Answer, completion, endpoint
from ocrbench.testing import SAMPLE_TEXT, check_engine, sample_page
from ocrbench_chat import Chat
from ocrbench_chat.client import ChatClient, ChatError, ChatOptions
from small_forms import REGIMES, TRUTHS, overall_rows, write_small_forms

pytest.importorskip("openai")

KEY = "sk-made-up-4f9c2b"
SOON = {"Retry-After": "0.01"}


def read(server, page=None, example=None, **options):
    engine = Chat(base_url=server.url, model="reader", **options)
    engine.load(1)
    engine.warm_up(sample_page())
    return engine.read(page or sample_page(), example)


def images(message):
    urls = [part["image_url"]["url"] for part in message["content"] if part["type"] == "image_url"]
    return [base64.b64decode(url.partition(",")[2]) for url in urls]


def test_keeps_the_contract():
    with endpoint(completion(SAMPLE_TEXT)) as server:
        check_engine(Chat(base_url=server.url, model="reader"), generative=True)


def test_one_request_carries_the_page_and_the_reply_is_priced():
    with endpoint(completion("**Dose:** 5 mg")) as server:
        reading = read(server, input_price="2", output_price="10")
    assert reading == ocrbench.Reading(
        "Dose: 5 mg", raw="**Dose:** 5 mg", usage=ocrbench.Usage(1000, 20, 0.0022)
    )
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert (request.body["model"], request.body["temperature"]) == ("reader", 0)
    assert images(request.body["messages"][0]) == [sample_page().encoded]


def test_an_exemplar_is_a_prior_turn():
    example = ocrbench.Example((sample_page("one"), sample_page("two")), "one two")
    with endpoint(completion("text")) as server:
        read(server, example=example)
    shown, answer, asked = server.requests[0].body["messages"]
    assert images(shown) == [page.encoded for page in example.pages]
    assert answer == {"role": "assistant", "content": "one two"}
    assert images(asked) == [sample_page().encoded]


def test_options_shape_the_request():
    extra = '{"max_tokens": null, "temperature": null, "max_completion_tokens": 50}'
    with endpoint(completion("text")) as server:
        read(server, ocrbench.Page(Image.new("L", (800, 400))), max_side=200, prompt="OCR:", extra=extra)
    body = server.requests[0].body
    assert set(body) == {"model", "messages", "max_completion_tokens"}
    assert body["messages"][0]["content"][-1]["text"] == "OCR:"
    assert Image.open(io.BytesIO(images(body["messages"][0])[0])).size == (200, 100)


def test_a_response_format_is_passed_on():
    with endpoint(completion("{}")) as server:
        client = ChatClient(ChatOptions(base_url=f"{server.url}/chat/completions", model="reader"))
        assert client.complete([{"role": "user", "content": "hi"}], {"type": "json_object"}).content == "{}"
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    ("answer", "text", "flags"),
    [
        (completion(None, tokens=None), "", ()),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Dose"}]), "Dose", ()),
        (completion("Dose", reasoning_content="Let me look"), "Dose", ()),
        (completion("Do", "length"), "Do", (ocrbench.CUT_OFF,)),
        (completion("Do", "stop", tokens=(9, 4096)), "Do", (ocrbench.CUT_OFF,)),
    ],
)
def test_replies_of_every_shape(answer, text, flags):
    with endpoint(answer) as server:
        reading = read(server)
    assert (reading.text, reading.flags) == (text, flags)


def test_retry_after_is_honoured():
    with endpoint(Answer("slow down", 429, {"Retry-After": "1"}), completion("text")) as server:
        assert read(server).text == "text"
    first, second = server.requests
    assert second.at - first.at >= 1


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (Answer({"error": {"message": "engine is busy"}}, 503, SOON), "503.*engine is busy", 3),
        (Answer({"detail": "image too large"}, 400), "400.*image too large", 1),
        (Answer("come back tomorrow", 429, {"Retry-After": "86400"}), "429.*tomorrow", 1),
        (Answer({"error": {"message": "no credit"}}), "no credit", 1),
        (Answer("<html>Sign in</html>"), "other than a chat completion.*Sign in", 1),
        (Answer({"choices": []}), "other than a chat completion", 1),
        (completion(None, refusal="I cannot help"), "declined: I cannot help", 1),
        (completion("Pat", "content_filter"), "declined: content_filter", 1),
    ],
)
def test_faults_fail_the_page_in_the_servers_words(answer, message, requests):
    with endpoint(answer) as server, pytest.raises(ChatError, match=message):
        read(server, retries=2)
    assert len(server.requests) == requests


def test_a_silent_or_absent_server_fails_the_page():
    with endpoint(completion("late", delay=0.6)) as server, pytest.raises(ChatError, match=r"within 0\.1 s"):
        read(server, timeout=0.1, retries=0)
    with pytest.raises(ChatError, match="cannot be reached"):
        read(server, retries=0)


def test_ambient_settings_are_neither_used_nor_sent(monkeypatch):
    with endpoint(completion("elsewhere")) as other, endpoint(completion("text")) as server:
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert read(server).text == "text"
        server.url = server.url.replace("127.0.0.1", "localhost")
        assert read(server).text == "text"
        with pytest.raises(ocrbench.InputError, match="base_url"):
            Chat(model="reader")
    assert other.requests == []
    assert KEY not in str(server.requests[0].headers)
    assert "Authorization" not in server.requests[0].headers
    assert os.environ["OPENAI_API_KEY"] == KEY


def test_a_redirect_does_not_carry_the_page_away():
    with endpoint(completion("elsewhere")) as other:
        moved = Answer("", 307, {"Location": f"{other.url}/chat/completions"})
        with endpoint(moved) as server, pytest.raises(ChatError, match="307"):
            read(server)
    assert other.requests == []


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": f"http://me:{KEY}@localhost/v1"},
        {"base_url": f"http://localhost/v1?key={KEY}"},
        {"base_url": f"http://localhost:{KEY}/v1"},
        {"base_url": "localhost:8000"},
        {"api_key": KEY},
        {"api_key_env": KEY},
        {"input_price": 1},
        {"extra": "{not json"},
        {"extra": '{"stream": true}'},
    ],
)
def test_bad_options_are_refused_without_being_quoted(options):
    with pytest.raises(ocrbench.InputError) as refusal:
        Chat(**{"base_url": "http://localhost/v1", "model": "reader", **options})
    assert KEY not in str(refusal.value)


def test_a_run_is_concurrent_native_and_saves_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("READER_KEY", f"{KEY}\n")
    refusal = Answer({"error": {"message": f"Incorrect API key: {KEY}"}}, 401, delay=2)
    with endpoint(refusal, completion(f"text {KEY}")) as server:
        label = f"chat:base_url={server.url},model=reader,api_key_env=READER_KEY,concurrency=2"
        ocrbench.run(write_small_forms(tmp_path / "forms"), [label], out=tmp_path / "run")
    rows = overall_rows(tmp_path / "run", label)
    assert set(rows) == REGIMES
    assert rows["1-shot-homogeneous"]["shots"] == "native"
    assert sum(row["failed"] for row in rows.values()) == 1
    # Two scored pages in three regimes: no warm-up, and no exemplar read for its own sake.
    assert len(server.requests) == 6
    assert server.requests[1].at - server.requests[0].at < 2
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    taught = [
        request.body["messages"][1]["content"] for request in server.requests if request.body["messages"][1:]
    ]
    assert sorted(taught) == sorted([TRUTHS["dose", 1], TRUTHS["visit", 1]] * 2)
    saved = b"".join(file.read_bytes() for file in (tmp_path / "run").rglob("*") if file.is_file())
    assert b"Incorrect API key: [key]" in saved
    assert KEY.encode() not in saved
