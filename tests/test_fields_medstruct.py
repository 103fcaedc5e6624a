"""MedStruct-S's counts and files."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ocrbench
from ocrbench import Pair, Query
from ocrbench.downstream.matching import approximate
from ocrbench.downstream.medstruct import read_query_set, read_records, write_query_set, write_records
from ocrbench.downstream.tasks import score_tasks

CHINESE = {
    "id": 7,
    "report_title": "入院记录",
    "ocr_text": "姓名：张三 年龄：45岁",
    "pairs": [
        {"key": "姓名", "value": "张三", "key_span": [0, 2]},
        {"key": "年龄", "value": "45岁", "key_span": [6, 8]},
    ],
}
QUERIES = {
    "入院记录": {"姓名": {"别名": ["患者"], "Q": "患者叫什么？"}, "年龄": {}, "诊断": {"别名": [], "Q": ""}}
}


def save(file, *rows, encoding="utf-8"):
    file.write_text("\n".join(json.dumps(row, ensure_ascii=False) for row in rows), encoding=encoding)
    return file


def test_every_case_of_the_official_scorer(shared, tmp_path):
    cases = json.loads((shared / "cases/medstruct-scorer.json").read_text("utf-8"))
    queries = save(tmp_path / "queries.json", cases["query_set"])
    assert cases["cases"]
    for case in cases["cases"]:
        files = save(tmp_path / "gold.jsonl", case["gold"]), save(tmp_path / "pred.jsonl", case["pred"])
        counts, by_gold = (
            ocrbench.score_fields(*files, queries=queries, gold_fields=only).counts for only in (False, True)
        )
        totals = {"total_p": counts.predicted, "total_g": counts.gold}
        assert case["expected"] == {
            "task1": {"tp_e": counts.keys_exact, "tp_a": counts.keys_approximate, **totals},
            "task2_schema_fields": task_2(counts),
            "task2_gold_fields": task_2(by_gold),
            "task3": {
                "ee_tp": counts.pairs_exact,
                "ea_tp": counts.pairs_approximate_value,
                "aa_tp": counts.pairs_approximate,
                **totals,
            },
        }, case["name"]


def task_2(c):
    return {
        "global": {"tp_e": c.answers_exact, "tp_a": c.answers_approximate, "total": c.asked},
        "pos_only": {"tp_e": c.non_null_exact, "tp_a": c.non_null_approximate, "total": c.asked_non_null},
    }


@pytest.mark.parametrize(("length", "edits"), [(4, 0), (5, 1), (10, 2), (15, 2), (20, 2), (30, 3)])
def test_the_threshold_rises_with_length(length, edits):
    gold = "a" * length
    assert approximate("b" * edits + gold[edits:], gold)
    assert not approximate("b" * (edits + 1) + gold[edits + 1 :], gold)


def test_null_gold_and_aliases():
    queries = [Query("Name", aliases=("Patient",)), Query("Age")]
    counts = score_tasks([Pair("Patient", "Ann")], [Pair("Name", "Ann"), Pair("Age", "NULL")], queries)
    assert (counts.answers_exact, counts.asked, counts.asked_non_null, counts.keys_exact) == (2, 2, 1, 0)


SPANS = st.none() | st.integers(0, 200).map(lambda start: (start, start + 70))
PAIRS = st.lists(
    st.builds(Pair, st.sampled_from(["Date", "Dates", "Bed"]), st.sampled_from("12"), SPANS), max_size=6
)


@settings(derandomize=True, deadline=None)
@given(PAIRS, PAIRS)
def test_matching_is_one_to_one_and_gold_matches_itself(predicted, gold):
    counts = score_tasks(predicted, gold)
    assert counts.pairs_exact <= counts.pairs_approximate_value <= counts.pairs_approximate
    assert max(counts.pairs_approximate, counts.keys_approximate) <= min(len(predicted), len(gold))
    assert score_tasks(gold, gold).pairs_exact == len(gold)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_round_trip(tmp_path, encoding):
    records = read_records(save(tmp_path / "in.jsonl", CHINESE, encoding=encoding))
    write_records(tmp_path / "out.jsonl", records)
    assert json.loads((tmp_path / "out.jsonl").read_text("utf-8")) == {**CHINESE, "id": "7"}
    query_set = read_query_set(save(tmp_path / "in.json", QUERIES, encoding=encoding))
    assert query_set["入院记录"][0] == Query("姓名", "患者叫什么？", ("患者",))
    write_query_set(tmp_path / "out.json", query_set)
    assert read_query_set(tmp_path / "out.json") == query_set


def test_an_extractor_is_scored_on_chinese_records(tmp_path):
    gold, queries = save(tmp_path / "gold.jsonl", CHINESE), save(tmp_path / "queries.json", QUERIES)
    scores = ocrbench.score_fields(gold, extractor="rules", queries=queries)
    assert set(scores.rates.values()) == {1.0}
    assert (scores.counts.asked, scores.counts.asked_non_null) == (3, 2)


def test_records_are_matched_by_id_and_a_missing_one_counts(tmp_path):
    gold = save(tmp_path / "gold.jsonl", {**CHINESE, "id": "a"}, CHINESE)
    scores = ocrbench.score_fields(gold, save(tmp_path / "pred.jsonl", CHINESE))
    assert (scores.failed, scores.rates["pair_recall"], scores.rates["pair_precision"]) == (1, 0.5, 1.0)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": 7}], "line 1: no `pairs`"),
        ([{"id": 7, "pairs": [{"value": "x"}]}], r"line 1: pairs\[0\]\['key'\]"),
        ([CHINESE, CHINESE], "line 2: id '7' is there twice"),
        ([{**CHINESE, "id": 8}], "has ids that"),
    ],
)
def test_bad_predictions_are_explained(tmp_path, rows, message):
    with pytest.raises(ocrbench.InputError, match=message):
        ocrbench.score_fields(save(tmp_path / "gold.jsonl", CHINESE), save(tmp_path / "pred.jsonl", *rows))


def test_a_title_that_the_query_set_lacks_is_refused(tmp_path):
    gold = save(tmp_path / "gold.jsonl", CHINESE)
    with pytest.raises(ocrbench.InputError, match="入院记录"):
        ocrbench.score_fields(gold, gold, queries=save(tmp_path / "queries.json", {"other": {}}))
