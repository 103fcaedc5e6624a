"""Find what a 1-shot reading took from its exemplar, and so from another patient."""

import re
from functools import lru_cache

from ocrbench.alignment import fold

_NUMBER = re.compile(r"\d++(?:[.,/:-]\d++)*+")
_WORD = r"[A-ZÀ-Þ][^\W\d_]{1,30}+(?:['-][^\W\d_]{1,30}+)?"
_NAME = rf"{_WORD}(?:,?[ ]{{1,2}}(?:[A-Z]\.?[ ])?{_WORD}(?![ ]?[:#])){{0,2}}"
_PERSON = re.compile(
    rf"""\b(?:(?:Dr|Dra|Mr|Mrs|Ms|Miss|Prof|Sr|Sra)\.?[ ]
        |(?i:name|patient|physician|doctor|provider|surgeon|signature|by|attn|nombre|paciente|nom):\s{{0,8}}+(?!Dr\b)
        )({_NAME})
      | \b({_WORD}[ ][A-Z]\.[ ]{_WORD})
      | \b({_WORD}[ ]{_WORD})(?=,[ ](?:M\.?D|D\.?O|RN|NP|PhD)\b|\s{{1,8}}+(?:MRN|DOB)\b)
      | (?:姓名|患者|医师|医生):\s{{0,8}}+([\u4e00-\u9fff]{{2,3}})""",
    re.VERBOSE,
)


def leaked_values(text: str, truth: str, exemplar_truth: str, zero_shot_text: str | None) -> list[str]:
    """The exemplar's names, identifiers, dates and numbers that `text` holds without a source on its page.

    The page is a source if its truth or the same engine's 0-shot reading has the value: a misreading can
    match the exemplar by chance.
    """
    if text in (truth, zero_shot_text):
        return []
    numbers, names = _private_values(exemplar_truth)
    output, page = fold(text).lower(), fold(f"{truth}\n{zero_shot_text or ''}").lower()
    strangers = set(_NUMBER.findall(output)).difference(_NUMBER.findall(page))
    return [number for number in numbers if number in strangers] + [
        name for name, word in names if word.search(output) and not word.search(page)
    ]


@lru_cache(maxsize=128)
def _private_values(exemplar_truth: str) -> tuple[list[str], list[tuple[str, re.Pattern[str]]]]:
    plain = fold(exemplar_truth)
    people = " ".join("".join(groups) for groups in _PERSON.findall(plain))
    names = dict.fromkeys(re.findall(r"[^\W\d_]{2,}", people))
    return list(dict.fromkeys(_NUMBER.findall(plain))), [
        (name, re.compile(rf"{name.lower()}(?<![a-z]{name.lower()})(?![a-z])")) for name in names
    ]
