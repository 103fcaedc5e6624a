import csv

import pytest

from ocrbench.scoring.leaks import leaked_values

FORM = "Harbour Road Clinic (415) 555-0142\nPatient: {} MRN: {}\nBorn: {}\nWarfarin {}\nSeen by Dr. Okafor"
EXEMPLAR = FORM.format("Imke Voss", "4471902", "March 3, 1958", "5 mg")
TRUTH = FORM.format("Tomas Reyes", "8830514", "July 9, 1971", "2.5 mg")


@pytest.mark.parametrize(
    ("own", "other", "leak"),
    [
        ("Tomas Reyes", "Imke Voss", "Imke Voss"),
        ("Reyes", "VOSS", "Voss"),
        ("8830514", "4471902", "4471902"),
        ("July 9, 1971", "March 3,\n1958", "March 3, 1958"),
        ("1971", "1958", "1958"),
        ("2.5 mg", "5mg", "5 mg"),
    ],
)
def test_one_value_of_the_exemplar_is_a_leak(own, other, leak):
    assert leaked_values(TRUTH.replace(own, other), TRUTH, EXEMPLAR, None) == [leak]


def test_what_both_pages_say_is_no_leak():
    assert leaked_values(TRUTH.upper() + " Vossberg 44719021", TRUTH, EXEMPLAR, None) == []


def test_a_misreading_that_the_engine_makes_without_an_exemplar_is_no_leak():
    misread = TRUTH.replace("2.5 mg", "5 mg")
    assert leaked_values(misread + ".", TRUTH, EXEMPLAR, misread) == []
    assert leaked_values(misread + ".", TRUTH, EXEMPLAR, TRUTH) == ["5 mg"]


def test_a_chinese_name_is_a_leak():
    assert leaked_values("姓名：王小梅 性别：男", "姓名：李大山 性别：男", "姓名：王小梅 性别：女", None) == [
        "王小梅"
    ]


def test_copying_the_exemplar_is_caught_on_the_replica(shared):
    root = shared / "data" / "clinocr-replica"

    def truth(subset, template, sample):
        [path] = (root / "ground_truth" / subset).glob(f"template_{template}_sample_{sample}_*.txt")
        return path.read_text(encoding="utf-8-sig")

    with (root / "oneshot_lookup.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["role"] == "eval"]
    for regime in ("homo", "hetero"):
        caught = 0
        for row in rows:
            page = truth(row["subset"], row["template"], row["sample"])
            exemplar = truth(row["subset"], row[f"{regime}_template"], row[f"{regime}_sample"])
            caught += bool(leaked_values(exemplar, page, exemplar, None))
            assert leaked_values(" ".join(page.split()) + " ", page, exemplar, None) == []
        assert caught >= 0.95 * len(rows)
