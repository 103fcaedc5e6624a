"""The `llm` extractor against an endpoint, and `qa` with a real model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat_endpoint import Answer, completion, endpoint
from ocrbench import Pair, Passage, Query
from ocrbench_chat.client import ChatError, Reply
from ocrbench_llm import Llm, prompts
from ocrbench_qa import Qa


@pytest.mark.parametrize(
    "content",
    [
        '{"pairs": [["Dose", "5.0"], ["Bed", ""]]}',
        '```json\n{"pairs": [["Dose", 5.0], ["Bed", null]]}\n```',
        '<think>{"no"}</think>\n{"pairs": [{"key": "Dose", "value": "5.0"}, {"key": "Bed", "value": ""}]}',
    ],
)
def test_valid_answers(content):
    assert prompts.parse(Reply(content)).pairs == (Pair("Dose", "5.0"), Pair("Bed", ""))


@pytest.mark.parametrize(
    "content", ["", "Dose: 5", '{"pairs": [["Dose", "5"]', '{"pairs": [["Dose"]]}', "[" * 9999]
)
def test_an_invalid_answer_is_a_failure(content):
    extraction = prompts.parse(Reply(content))
    assert "JSON" in extraction.error
    assert not extraction.pairs


@given(st.text("ab: \n。", max_size=80), st.integers(4, 30))
def test_chunks_hold_all_the_text_once(text, size):
    spans = prompts.chunks(text, size)
    assert all(0 < end - start <= size for start, end in spans)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


def test_a_chunk_does_not_end_between_a_key_and_its_value():
    assert prompts.chunks("Ward: East\nBed:\n4 and more", 18) == [(0, 11), (11, 26)]


def ask(server, text, **options):
    llm = Llm(base_url=server.url, model="any", retries=0, concurrency=1, **options)
    llm.load()
    return llm.extract([Passage(text)])[0]


def test_an_endpoint_is_given_the_schema_and_each_chunk():
    text = "Bed: 4 " + "." * 80 + "\nBed: 4 " + "." * 80 + "\nWard: East " + "." * 80
    valid = completion('{"pairs": [["Bed", "4"]]}')
    with endpoint(valid, valid, completion('{"pairs": [["Wa', "length")) as server:
        found = ask(server, text, chunk=100)
    assert [pair.key_span for pair in found.pairs] == [(0, 3), (88, 91)]
    assert found.error == "invalid JSON, cut off"
    assert [request.body["messages"][-1]["content"] for request in server.requests] == text.split("\n")
    assert server.requests[0].body["response_format"]["type"] == "json_schema"


def test_a_server_error_is_not_taken_for_an_answer():
    with endpoint(Answer("busy", 503)) as server:
        assert isinstance(ask(server, "Bed: 4", json_schema=False), ChatError)
    assert "response_format" not in server.requests[0].body


@pytest.mark.models
def test_qa_answers_from_a_late_window_and_knows_when_there_is_no_answer():
    qa = Qa(model="deepset/tinyroberta-squad2", window=64)
    qa.load()
    text = "The corridor was repainted last spring. " * 15 + "\nDiagnosis: acute bronchitis\nDoctor: Ann Lee"
    queries = Query("diagnosis"), Query("Doctor", "Who is the doctor?"), Query("telephone number")
    nothing, found, short = qa.extract(
        [Passage(text), Passage(text, queries), Passage("The diagnosis is gout.", queries[:1])]
    )
    assert [pair.value for pair in found.pairs] == ["acute bronchitis", "Ann Lee", ""]
    assert text[slice(*found.pairs[0].value_span)] == "acute bronchitis"
    assert (nothing.pairs, short.pairs[0].value) == ((), "gout")
