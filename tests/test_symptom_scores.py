import json
from pathlib import Path

import pytest

import ocrbench

CASES = Path(__file__).parent / "cases" / "symptemist"
HEADER = "filename\tlabel\tstart_span\tend_span\ttext\n"


@pytest.mark.parametrize(
    ("case", "strict", "overlap", "linking"),
    [
        ("string_compare_misses_overlap", 0, 1, None),
        ("string_compare_invents_overlap", 0, 0, None),
        ("touching_spans_overlap", 0, 0, None),
        ("text_must_match", 0, 1, None),
        ("doc_not_in_gold_ignored", 1, 1, None),
        ("duplicates_dropped", 1, 1, None),
        ("composite_code_order", 1, 1, 0.5),
    ],
)
def test_edge_cases(case, strict, overlap, linking):
    rates = ocrbench.score_symptoms(CASES / f"{case}.gold.tsv", CASES / f"{case}.pred.tsv").rates
    assert (rates["strict_f1"], rates["overlap_f1"], rates["linking_accuracy"]) == (strict, overlap, linking)


def test_the_official_scorers_figures(shared):
    folder = shared / "cases" / "symptemist-scorer"
    names = {"precision": "strict_precision", "recall": "strict_recall", "f_score": "strict_f1"}
    for case in json.loads((folder / "expected.json").read_text()):
        rates = ocrbench.score_symptoms(folder / case["gold"], folder / case["pred"]).rates
        if case["task"] == "norm":
            expected = {"linking_accuracy": case["official"]["accuracy"]}
        else:
            expected = {ours: case["official"][theirs] for theirs, ours in names.items()}
            expected["overlap_f1"] = case["f_overlap_with_integer_half_open_spans"]
        assert {name: round(rates[name], 4) for name in expected} == expected, case["pred"]


def write_brat(folder, line_end="\n"):
    folder.mkdir()
    text = f'Seen today.{line_end}She has "fever" and a dry cough.{line_end}'
    fever, cough = text.index('"fever"'), text.index("dry cough")
    (folder / "007.txt").write_bytes(text.encode())
    (folder / "007.ann").write_text(
        f'T1\tSIGN {fever} {fever + 7}\t"fever"\n'
        f"T2\tSIGN {cough} {cough + 3};{cough + 4} {cough + 9}\tdry cough\n"
        "A1\tNegated T1\nN1\tReference T1 HPO:HP:0001945\tFever\n"
    )
    return folder


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_brat_folder_is_a_dataset(tmp_path, line_end):
    (document,) = ocrbench.open_dataset(write_brat(tmp_path / "brat", line_end), need_scans=False).documents
    found = [(document.truth[one.start : one.end], one.code) for one in document.labels.mentions]
    assert (document.doc_id, found) == ("007", [('"fever"', "HP:0001945"), ("dry cough", None)])


def test_several_entity_types_need_a_choice(tmp_path):
    folder = write_brat(tmp_path / "brat")
    with (folder / "007.ann").open("a") as file:
        file.write("T3\tDATE 5 10\ttoday\n")
    with pytest.raises(ocrbench.InputError, match="DATE, SIGN: name the one"):
        ocrbench.open_dataset(folder, need_scans=False)
    (document,) = ocrbench.open_dataset(f"{folder}:label=date", need_scans=False).documents
    assert document.labels.mentions == (ocrbench.Mention(5, 10),)


def test_a_table_finds_its_texts_and_is_checked_against_them(tmp_path):
    write_brat(tmp_path / "texts")
    table = tmp_path / "gold.tsv"
    table.write_text(HEADER + '007\tSINTOMA\t20\t31\t"fever" and\n')
    (document,) = ocrbench.open_dataset(table, need_scans=False).documents
    assert document.labels.mentions == (ocrbench.Mention(20, 31),)
    table.write_text(HEADER + "007\tSINTOMA\t2\t7\tfever\nNA\tSINTOMA\t2\t7\tfever\n")
    with pytest.raises(ocrbench.InputError, match=r"(?s)007: the text at 2-7.*named NA\.txt"):
        ocrbench.open_dataset(table, need_scans=False)


def test_an_extractors_predictions_score_the_same_from_their_file(tmp_path, cli):
    folder = write_brat(tmp_path / "brat")
    direct = cli("score-symptoms", folder, "-x", "symptoms", "--out", "found.tsv")
    assert json.loads(direct.stdout)["counts"] == {
        "gold": 2,
        "predicted": 2,
        "strict": 1,
        "overlapping": 2,
        "coded": 1,
        "linked": 0,
    }
    assert cli("score-symptoms", folder, "found.tsv").stdout == direct.stdout
    assert (
        "is not overwritten" in cli("score-symptoms", folder, "-x", "symptoms", "--out", "found.tsv").stderr
    )
    assert "finds fields, not symptoms" in cli("score-symptoms", folder, "-x", "rules").stderr


def test_predictions_for_other_files_are_no_score_of_zero(tmp_path):
    (tmp_path / "other.tsv").write_text(HEADER + "d1.txt\tSINTOMA\t10\t16\tfiebre\n")
    with pytest.raises(ocrbench.InputError, match=r"it has no 'd1\.txt'"):
        ocrbench.score_symptoms(CASES / "text_must_match.gold.tsv", tmp_path / "other.tsv")
