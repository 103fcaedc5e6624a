"""Find the values in a text that must not be misread: dates, identifiers, doses and the like.

Every repetition in these patterns is bounded or possessive, so time is linear on any text. A line
break or a cell bar counts as a space, so that a value is found alike however it is laid out.
"""

import calendar
import re
from typing import Literal, NamedTuple

from ocrbench.alignment import fold
from ocrbench.documents import Span

Kind = Literal["date", "identifier", "phone", "dose", "lab", "negation", "checkbox"]
KINDS: tuple[Kind, ...] = ("date", "identifier", "phone", "dose", "lab", "negation", "checkbox")

_GAP = r"[\s|]{0,12}+"
_SPACE = r"\s{1,12}+"
_WORD_END = r"(?![a-zA-Zà-ÿ])"

# English, Spanish, Portuguese, French, German and Italian, a month to a row.
_MONTH_NAMES = (
    "january jan enero ene janeiro janvier janv januar gennaio",
    "february feb febrero fevereiro fev février févr februar febbraio",
    "march mar marzo março mars märz",
    "april apr abril abr avril avr aprile",
    "may mayo maio mai maggio",
    "june jun junio junho juin juni giugno",
    "july jul julio julho juillet juil juli luglio",
    "august aug agosto ago août",
    "september sept sep septiembre setembro septembre settembre",
    "october oct octubre outubro octobre oktober okt ottobre",
    "november nov noviembre novembro novembre",
    "december dec diciembre dic dezembro décembre déc dezember dez dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?i:(?=[adefgjlmnos][aceinopuvbgkéz])(?:{'|'.join(_MONTHS)})){_WORD_END}\.?"
_DAY = r"\d\d?(?i:st|nd|rd|th|er)?"
_YEAR = r"(?:1[89]|2[01])\d\d"

_DATE = rf"""(?:
    \d\d?(?P<slash>[/-])\d\d?(?P=slash)(?:\d{{4}}|\d\d) | \d\d?\.[ ]?\d\d?\.[ ]?\d{{4}} | \d\d\.\d\d\.\d\d
  | \d{{4}}(?P<dash>[/.-])\d\d?(?P=dash)\d\d? | \d\d/{_YEAR}
  | \d{{4}}\s?[年년]\s?\d\d?\s?[月월](?:\s?\d\d?\s?[日일号])?
  | \d\d?-{_MONTH}-\d\d(?:\d\d)? | \d\d{_MONTH}\d\d
  | {_DAY}\.?\s{{0,12}}+(?:(?:of|de){_SPACE})?{_MONTH},?\s{{0,12}}+(?:del?{_SPACE})?\d{{4}}
)(?!\d|-\d{{3}})"""
_MONTH_FIRST = rf"{_MONTH}\s{{0,12}}+(?:{_DAY}(?:[,.]\s{{0,12}}+|{_SPACE})\d{{4}}|{_YEAR})(?!\d)"
_TIME = rf"\d\d?:\d\d(?::\d\d)?(?!\d)(?:\s{{0,12}}+(?i:[ap]m|[ap]\.m\.){_WORD_END})?"
_PHONE = r"""(?:
    (?:\+?1[-. ]?)?(?:\(\d{3}\)\s{0,12}+\d{3}[-.\s]?|\d{3}[-.]\s?\d{3}[-.])\s?\d{4}
  | \+\d{1,3}(?:[-. ]?\(\d{1,4}\))?(?:[-. ]?\d){7,11} | 0\d(?:[. ]\d\d){4} | \(?0\d{2,4}\)?[ -]\d{3,4}[ ]?\d{3,4}
)(?!\d)"""
_CODE = r"[A-Z\d]{0,40}+(?:[-/][A-Z\d]{1,40}+(?![a-z])){0,8}+"

_NUMBER = r"(?:\d{1,12}+(?:[.,]\d{1,12}+){0,4}+|(?<![\w.])\.\d{1,12}+|[½¼¾])"
_SIGN = rf"(?:[<>]=?|[≤≥]){_GAP}-?|(?<![\w)%+-])[-+±]"
_AMOUNT = rf"(?:{_SIGN})?{_NUMBER}(?:(?:/|\s{{0,3}}+-\s{{0,3}}+(?!\d+[/:])){_NUMBER})?(?!\d)"
_DOSE_UNIT = r"""(?i:mg|mcg|[μu]g|ng|gm?|grams?|ml|cc|iu|ui|units?|meq|mmol|tablets?|tabs?|capsules?|caps?
    |puffs?|drops?|sprays?|(?:milli|micro)grams?)|U|毫克|微克|毫升|克|片|粒|单位"""
_DOSE_RATE = r"(?i:kg|m2|m²|day|d|hr?|hour|min|dose|puff|spray|actuation|week|(?:\d[\d.]{0,4}\s?)?ml)"
_PER = r"(?:/[a-zA-Zμ\d][a-zA-Zμ\d²³]{0,9}+(?:\.\d{1,3}m[2²]?)?){1,3}"
_LAB_UNIT = rf"""
    [x×*]\s?10(?:[\^*eE]?\d\d?|[²³⁶⁹¹]{{1,2}})(?:{_PER})?
  | (?i:[mμunpk]?(?:g|mol|eq|iu|u|l|osm)|mcg|mm|k|m|cells|copies|beats|breaths|次){_PER} | /(?i:min|[μu]l|mm3|hpf|lpf)
  | % | °\s?[CF]? | ℃ | ℉ | (?i:mm\s?hg|kpa|bpm|rpm|fl|pg|kg|lbs?|oz|cm|mm|ms|msec|sec) | [HLFC](?![.,/-]?\w)"""

_NUMERIC = re.compile(
    rf"""(?=[\d(+<>≤≥±.½¼¾A-Z-])(?:
      (?=[A-Z])(?<![a-zA-Z])(?:
          (?P<month_first>{_MONTH_FIRST})
        | (?P<lettered>(?=[A-Z]{{1,8}}+(?:-[A-Z]{{1,8}}+)?-?\d(?:[A-Z-]{{0,3}}+\d){{3}}(?![.,]\d))(?![A-Z]++\d\d?/){_CODE})
      )
    | (?![A-Z]|[.(-]\D\D)(?<!\d)(?:
          (?P<date>{_DATE}) | (?P<time>{_TIME}) | (?P<phone>{_PHONE})
        | (?P<dose>{_AMOUNT}{_GAP}(?:{_DOSE_UNIT})(?:/{_DOSE_RATE}){{0,2}}{_WORD_END}(?!/[a-zA-Zμ]))
        | (?P<lab>{_AMOUNT}{_GAP}(?:{_LAB_UNIT})(?:(?<![a-zA-Z])|{_WORD_END}))
        | (?P<identifier>(?=\d{{5}}|\d{{1,4}}+(?:-\d{{1,4}}+-\d|-\d{{5}}|-?[A-Z]{{1,4}}+-?\d{{3}})){_CODE}(?![.,]\d))
        | (?<![a-zA-Z])(?P<number>{_AMOUNT})
    ))""",
    re.VERBOSE,
)
_CHECKBOX = re.compile(r"\[\s{0,3}+(?:[xX×✓✔√✗✘*]\s{0,3}+|_)?\]|\((?:[xX✓✔√]|\s)\)|[☐□◻☑☒✓✔✗✘✅]")
_TICK = re.compile(r"[xX×✓✔√✗✘*☑☒✅]")
_NEGATION = re.compile(
    r"""\b(?=[nwdacpysko])(?:
        no(?!\.?\s{0,3}[:#]|\.\s{0,3}[a-z]{0,3}-?\d{2}) | not | non | none | nor | never | neither | nil | nkd?a | neg | negative
      | without | den(?:y|ies|ied|ying) | absent | absence | cannot | (?:do|does|did|ca|is|was|wo|has)n't
      | sin | niega | negativ[oa]? | sans | aucune? | pas | kein(?:e[nmr]?)? | nicht | ohne | não
      | (?P<affirmed>positive|pos|yes|present|with)
    )\b""",
    re.VERBOSE,
)
_CHINESE_NEGATION = re.compile("否认|未见|阴性|没有|[无未]|(?P<affirmed>阳性)")

# These three match the text before a number.
_ID_LABEL = re.compile(
    r"(?:\b(?:mrn|id|acct|account|accession|npi|ssn|nhs|policy|member|no|number)\b\.?|#|号)[\s:#|]{0,12}$"
)
_PHONE_LABEL = re.compile(
    r"(?:\b(?:phone|tel|telephone|fax|pager|mobile)\b\.?(?: number)?|电话)[\s:#|]{0,12}$"
)
_MEASURE_LABEL = re.compile(
    r"""(?:\b(?:glucose|sodium|potassium|chloride|calcium|creatinine|bun|e?gfr|alt|ast|[hl]dl|cholesterol
    |triglycerides|platelets|plt|wbc|hgb|hb|inr|tsh|crp|esr|bmi|hr|rr|pulse|temp|spo2|score)\s|[:=])\s{0,3}$""",
    re.VERBOSE,
)
_CELL_START = re.compile(r"(?:\A|[\n\t|]|  ) ?\Z")
_CELL_END = re.compile(r" ?(?:\Z|[\r\n\t|]|  )| [<>\d]")
_LABEL_REACH = 24
_PARTS = re.compile(r"\d+|[^\W\d_]+")
_SPACING = re.compile(r"(?<!\d)[\s|]+|[\s|]+(?![\s|\d])")
_EXPONENTS = str.maketrans(
    {"×": "x", "μ": "u", "≤": "<=", "≥": ">=", "³": "^3", "⁶": "^6", "⁹": "^9", "²": "2"}
)


class Value(NamedTuple):
    """A value and its place. Two values mean the same if their `key`s are equal.

    One that is not `critical`, such as a house number or "positive", matters only as what a critical
    value was read as.
    """

    start: int
    end: int
    kind: Kind
    key: str
    critical: bool = True

    @property
    def span(self) -> Span:
        return self.start, self.end


def find_values(text: str) -> list[Value]:
    """The values of a text, in order. They never overlap."""
    plain = fold(text)
    lower = plain.lower()
    values = [_numeric_value(found, lower) for found in _NUMERIC.finditer(plain)]
    values += [
        Value(*found.span(), "checkbox", value_key("checkbox", found[0]))
        for found in _CHECKBOX.finditer(plain)
    ]
    for pattern in (_NEGATION,) if plain.isascii() else (_NEGATION, _CHINESE_NEGATION):
        values += [
            Value(*found.span(), "negation", found[0], not found["affirmed"])
            for found in pattern.finditer(lower)
        ]
    values.sort()
    return [
        value
        for before, value in zip([None, *values], values, strict=False)
        if not before or before.end <= value.start
    ]


def value_key(kind: Kind, text: str) -> str:
    """What a value says, without what may vary harmlessly: case, spacing, a date's or phone's punctuation."""
    if kind == "checkbox":
        return ("[x]" if _TICK.search(text) else "[ ]") if _CHECKBOX.fullmatch(fold(text)) else text
    lower = fold(text).lower()
    if kind == "date":
        return " ".join(_PARTS.findall(lower))
    if kind == "phone":
        return "".join(_PARTS.findall(lower))
    if lower.isalnum() and lower.isascii():
        return lower
    key = " ".join(_SPACING.sub("", lower).split())
    return key if key.isascii() else key.translate(_EXPONENTS)


def is_possible_date(key: str) -> bool:
    """Whether the key of a date or time is on the calendar or clock, with day and month in either order."""
    parts = key.split()
    numbers = [int(part) for part in parts if part.isdecimal()]
    month = next((_MONTHS[part] for part in parts if part in _MONTHS), None)
    if month is None and len(numbers) == 2 and max(numbers) < 100:
        return numbers[0] < 24 and numbers[1] < 60
    has_long_year = any(len(part) == 4 and part.isdecimal() for part in parts)
    year = numbers.pop(0 if len(parts[0]) == 4 and parts[0].isdecimal() else -1)
    if has_long_year and not 1800 <= year < 2200:
        return False
    first, second = [*([month] if month else []), *numbers, 1][:2]
    orders = [(first, second)] if month or parts[0] == str(year) else [(first, second), (second, first)]
    return any(1 <= m <= 12 and 1 <= d <= calendar.monthrange(year or 2000, m)[1] for m, d in orders)


_GROUP_KINDS: dict[str | None, Kind] = {"month_first": "date", "time": "date", "lettered": "identifier"}
_GROUP_KINDS |= {kind: kind for kind in KINDS}


def _numeric_value(found: re.Match[str], lower: str) -> Value:
    start, end = found.span()
    text = found[0]
    kind = _GROUP_KINDS.get(found.lastgroup)
    if kind not in (None, "identifier"):
        return Value(start, end, kind, value_key(kind, text))
    before = lower[max(start - _LABEL_REACH, 0) : start]
    critical = True
    if len(text) >= 7 and _PHONE_LABEL.search(before):
        kind = "phone"
    elif kind or (len(text) >= 3 and _ID_LABEL.search(before)):
        kind = "identifier"
    else:
        kind = "lab"
        is_cell = _CELL_END.match(lower, end) and _CELL_START.search(before[-3:])
        critical = bool(not text.isdecimal() or is_cell or _MEASURE_LABEL.search(before))
    return Value(start, end, kind, value_key(kind, text), critical)
