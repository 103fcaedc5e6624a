"""The keys on one line. A colon shows where a key ends; the work is in finding where it starts."""

import re
from dataclasses import dataclass

MOST_WORDS = 7
MOST_WORDS_MID_LINE = 4
MOST_CHARACTERS = 60
MOST_HAN = 12

HAN = "\u3400-\u9fff"
BULLET = re.compile(r"\s*(?:[•·▪●○◦*–-]|\d{1,2}[.)]|\d{1,2}、)(?:\s+|(?<=、))")
JOINERS = frozenset({"of", "to", "by", "for", "at", "in", "on", "per", "and", "or", "de", "del", "&", "/"})

# Nouns that seldom make a key alone: "Ann Lee Phone Number" splits before "Phone".
_HEADS = frozenset(
    "# no no. nr number id code name date time type status group class address phone physician provider "
    "doctor nurse signature rate pressure history diagnosis level count plan contact reason".split()
)
_WHOLE_VALUES = frozenset({"male", "female", "yes", "no", "none", "unknown"})
_HAN_HEADS = {
    4: ("日期", "时间", "诊断", "医师", "医生", "电话", "编号", "号码", "类型", "结果"),
    3: ("号", "史"),
}
# What closes a value that ends in a number, though it may look like the start of a key.
_UNITS = re.compile(r"[AP]\.?M\.?|[A-Z]|IU|[a-zµ°%][\w/%°.]*")

# Not the colon of 10:30, 1:100 or https://.
_COLON = re.compile(
    r"[:：](?!//)(?:(?!\d)|(?<!\d[:：])|(?<=[^\W\d]\d[:：])|(?<=[A-Za-z]\d\d[:：])(?!\d\d\b))"
)
_BREAK = re.compile(r"\s{2,}|\t|\||_{2,}|[;；，。]")
_WORD = re.compile(r"\([^()]*\)|\S+")
_LETTER = re.compile(r"[^\W\d_]")
_HAN_KEY = re.compile(rf"(?:[{HAN}] ){{1,3}}[{HAN}]$|[A-Za-z]*[{HAN}]+(?:[(（][^()（）]*[)）])?$")
_HAN_UNIT = re.compile(r"(?<=\d)[岁年月日天时分次床]")
_TWO_CELLS = re.compile(
    r"\s*([^\W\d_](?:[^\s.=_|]|\.(?!\.)| (?![\s.=_]))*)(?:\t| {2}| ?(?:\.{3}|_{2}|= ))[\s._]*"
)


@dataclass(frozen=True)
class Key:
    """A key's span in its line, and where its value may start."""

    start: int
    end: int
    value_start: int


def find_keys(line: str) -> list[Key]:
    keys: list[Key] = []
    bullet = BULLET.match(line)
    after = bullet.end() if bullet else 0
    for colon in _COLON.finditer(line, after):
        before = line[after : colon.start()].rstrip()
        lower_case = bool(keys) and line[keys[0].start].islower()
        start = _key_start(before, opens_line=not keys, lower_case=lower_case)
        if start is not None and _LETTER.search(before, start):
            keys.append(Key(after + start, after + len(before), colon.end()))
        after = colon.end()
    return keys or _key_of_two_cells(line)


def _key_of_two_cells(line: str) -> list[Key]:
    """A label, then a wide gap, a leader or an equals sign, then one more cell."""
    found = _TWO_CELLS.match(line)
    if not found or not _fits(found[1]) or re.search(r"\t|\s{2}", line[found.end() :].rstrip()):
        return []
    is_blank_to_fill = "__" in found[0]
    return [Key(*found.span(1), found.end())] if line[found.end() :] or is_blank_to_fill else []


def _fits(key: str) -> bool:
    han = len(re.findall(f"[{HAN}]", key))
    return len(key) <= MOST_CHARACTERS and len(key.split()) <= MOST_WORDS and han <= MOST_HAN


def _key_start(before: str, opens_line: bool, lower_case: bool) -> int | None:
    """Where the key starts in the text between the last colon, or the line's start, and its own colon."""
    start = len(before) - len(before.lstrip())
    breaks = [found.end() for found in _BREAK.finditer(before, start)]
    if breaks:
        start = len(before) - len(before[breaks[-1] :].lstrip())
    if (opens_line or breaks) and _fits(before[start:]):
        return start
    start = max(start, len(before) - MOST_CHARACTERS)
    if han := _HAN_KEY.search(before, start):
        return _han_key_start(before, han.start())
    words = list(_WORD.finditer(before, start))
    count = _words_in_key([word[0] for word in words], lower_case) if words else 0
    return words[-count].start() if count else None


def _han_key_start(before: str, start: int) -> int:
    """Chinese has no spaces to go by where the key runs on from the value before it."""
    if _HAN_UNIT.match(before, start):
        return start + 1
    if start:
        return start
    length = next((length for length, heads in _HAN_HEADS.items() if before.endswith(heads)), 2)
    return max(0, len(before) - length)


def _words_in_key(words: list[str], lower_case: bool) -> int:
    """How many of the last words are the key, when those before them are another key's value."""
    if count := _words_after_a_number_or_stop(words):
        return count
    count = 2 if words[-1].startswith("(") and len(words) > 1 else 1
    if words[-count].lower() in JOINERS and len(words) > count:
        count += 1
    joined = False
    while len(words) > count + 1 and words[-count - 1].lower() in JOINERS:
        count, joined = count + 2, True
    if words[-count][0].islower() and not lower_case and words[-count].islower():
        # "Blood pressure" is a key; "were as follows" is prose.
        reach = range(count, min(len(words) - 1, MOST_WORDS_MID_LINE - 1) + 1)
        return next((count for count in reach if words[-count][0].isupper()), 0)
    leaves_a_value = len(words) > count + 1 or not _LETTER.search(words[-count])
    if not joined and words[-count].lower() in _HEADS and len(words) > count and leaves_a_value:
        count += bool(_LETTER.match(words[-count - 1]) and not _is_name(words[:-count]))
    return count


def _is_name(words: list[str]) -> bool:
    """Two capitalised words are likelier a person than a one-word value and half a key."""
    plain = [word for word in words if not word.endswith(".")]
    if len(plain) != 2 or plain[0].lower() in _WHOLE_VALUES or plain[1].endswith(("ing", "'s")):
        return False
    return all(word.istitle() for word in plain)


def _words_after_a_number_or_stop(words: list[str]) -> int:
    for count in range(1, min(len(words) - 1, MOST_WORDS_MID_LINE + 1) + 1):
        last = words[-count - 1]
        is_number = last[-1].isdigit() or last[0].isdigit()
        if is_number and count > 1 and _UNITS.fullmatch(words[-count]):
            count -= 1
        if is_number or (last.endswith(".") and len(last) > 5):
            is_street = last.isdigit() and count > 2 and JOINERS.isdisjoint(words[-count:])
            return count if words[-count][0].isupper() and not is_street else 0
    return 0
