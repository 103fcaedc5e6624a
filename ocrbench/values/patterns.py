"""The written forms of clinical values, for text that has been through `alignment.fold`.

Every repetition is bounded or cannot backtrack, so time is linear on any text. A line break counts as a
space, so that a value is found alike however its lines are wrapped.
"""

import re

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
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_GAP = r"[\s|]{0,12}+"
_BLANK = r"\s{0,12}+"
_WORD_END = r"(?![a-zA-Zà-ÿ])"

_MONTH_START = r"(?i:[adefgjlmnos][aceioupgkvbnäé][bcglnprtvyioûsz])"
_MONTH = rf"(?={_MONTH_START})(?i:{'|'.join(MONTHS)}){_WORD_END}\.?"
_DAY = r"\d\d?(?i:st|nd|rd|th|er)?"
_YEAR = r"(?:1[89]|2[01])\d\d"
_DATE = rf"""(?:
    \d\d?(?: /\d\d?/(?:\d\d){{1,2}} | -\d\d?-(?:\d\d){{1,2}} | \.[ ]?\d\d?\.[ ]?\d{{4}} | /{_YEAR}
           | -{_MONTH}-(?:\d\d){{1,2}} | {_MONTH}(?:\d\d){{1,2}} )
  | \d\d\.\d\d\.\d\d
  | \d{{4}}(?: -\d\d?-\d\d? | /\d\d?/\d\d? | \.\d\d?\.\d\d?
            | \s?[年년]\s?\d\d?\s?[月월](?:\s?\d\d?\s?[日일号])? )
  | {_DAY}\.?{_BLANK}(?:(?:of|de)\s)?{_MONTH},?{_BLANK}(?:del?\s)?\d{{4}}
)(?!\d|-\d{{3}})"""
_MONTH_FIRST = rf"{_MONTH}{_BLANK}(?:{_DAY}[,.\s]{_BLANK}\d{{4}}|{_YEAR}|{_DAY}(?![,.:/]?\d))(?!\d)"
_TIME = rf"\d\d?:\d\d(?::\d\d)?(?!\d)(?:{_BLANK}(?i:[ap]m|[ap]\.m\.){_WORD_END})?"
_PHONE = rf"""(?:
    (?:\+?1[-. ]?)?(?:\(\d{{3}}\){_BLANK}\d{{3}}[-.\s]?|\d{{3}}[-.]\s?\d{{3}}[-.])\s?\d{{4}}
  | \+\d{{1,3}}(?:[-. ]?\(\d{{1,4}}\))?(?:[-. ]?\d){{7,11}}
  | 0\d(?:[. ]\d\d){{4}} | \(?0\d{{2,4}}\)?[ -]\d{{3,4}}[ ]?\d{{3,4}}
)(?!\d)"""
_CODE = r"(?>[A-Z\d]{1,40}(?:-[A-Z\d]{1,40}+(?![a-z])){0,8})(?![.,]\d)"
_DIAGNOSIS = r"[A-Z]\d\d\.\d{1,4}[A-Z]?(?!\d)"
_LETTERED = r"[A-Z]{1,8}+(?:-[A-Z]{1,8}+)?-?\d(?:[A-Z-]{0,3}+\d){3}"
_NUMBERED = r"\d{5}|\d{1,4}+(?:-\d{1,4}+-\d|-\d{5}|-?[A-Z]{1,4}+-?\d{3})"

_NUMBER = r"(?>\d{1,12}(?:[.,]\d{1,12}){0,4}|(?<![\w.])\.\d{1,12}|[½¼¾])"
_SIGN = rf"(?:[<>]=?|[≤≥]){_GAP}-?|(?<![\w)%+-])[-+±]"
_AMOUNT = rf"(?:{_SIGN})?{_NUMBER}(?:(?:/|\s{{0,3}}-\s{{0,3}}(?!\d{{1,4}}[/:])){_NUMBER})?"
_DOSE_UNIT = r"""(?i:mg|mcg|[μu]g|ng|gm?|(?:milli|micro)?grams?|ml|iu|ui|units?|meq|mmol|tab(?:let)?s?
    |cap(?:sule)?s?|puffs?|drops?|sprays?)|cc|U|毫克|微克|毫升|克|片|粒|单位"""
_DOSE_RATE = r"(?i:kg|m2|m²|day|d|hr?|hour|min|dose|puff|spray|actuation|week|(?:\d[\d.]{0,4}\s?)?ml)"
_DOSE = rf"(?:{_DOSE_UNIT})(?:/{_DOSE_RATE}){{0,2}}{_WORD_END}(?!/[a-zA-Zμ]|/1\.73)"
_PER = r"(?:/[a-zA-Zμ\d][a-zA-Zμ\d²³]{0,9}+(?:\.\d{1,3}m[2²]?)?){1,3}"
_LAB = rf"""(?:
    [x×*]\s?10(?:[\^*eE]?\d\d?|[²³⁶⁹¹]{{1,2}})(?:{_PER})?
  | (?:(?i:[mμunpk]?(?:g|mol|eq|iu|u|l|osm)|mcg|mm|k|m|cells|copies|beats|breaths)|次(?=/)){_PER} | 次/分
  | /(?i:min|[μu]l|mm3|hpf|lpf) | % | °\s?[CF]? | ℃ | ℉
  | (?i:mm\s?hg|kpa|bpm|rpm|fl|pg|kg|lbs?|oz|cm|mm|msec|sec) | ms | [HLFC](?![.,/-]?\w)
)(?:(?<![a-zA-Z])|{_WORD_END})"""

# Passing over prose in one step is what makes this fast. A match without a group is no value.
_PROSE = rf"""(?:
    [^\dA-Z(+<>≤≥±.½¼¾-]++ | [.(+-](?![\d.]) | (?!{_MONTH_START}|{_LETTERED}|{_DIAGNOSIS})[A-Z]++
){{0,200}}"""
NUMERIC = re.compile(
    rf"""{_PROSE}(?:
      (?=[A-Z])(?<![a-zA-Z])(?:
          (?P<month_first>{_MONTH_FIRST}) | (?P<lettered>{_DIAGNOSIS}|(?={_LETTERED}){_CODE})
      )
    | (?P<date>{_DATE}) | (?P<time>{_TIME}) | (?P<phone>{_PHONE})
    | (?={_NUMBERED})(?!\d{{1,12}}{_GAP}(?:{_DOSE}|{_LAB}))(?P<identifier>{_CODE})
    | (?P<number>{_AMOUNT})(?:{_GAP}(?![\d<>(\[])(?: (?P<dose>{_DOSE}) | (?P<lab>{_LAB}) ))?
    | (?s:.) | \Z
    )""",
    re.VERBOSE,
)

CHECKBOX = re.compile(r"\[\s{0,3}+(?:[xX×✓✔√✗✘*]\s{0,3}+|_)?\]|\([xX✓✔√\s]\)|☐|□|◻|☑|☒|✓|✔|✗|✘|✅")

# For lower-case text. "Account no: 5" and "No. 12" negate nothing.
NEGATION = re.compile(
    r"""\b(?:
        n(?:o(?!\.?\s{0,3}[:#]|\.\s{0,3}[a-z]{0,3}-?\d\d)|ot|one?|or|ever|either|il|kd?a|eg|egativ[eoa]?
           |iega|icht|ão)
      | without | den(?:y|ies|ied|ying) | absen(?:t|ce) | cannot | can't | do(?:es)?n't | didn't
      | sin | sans | aucune? | kein(?:e[nmr]?)? | ohne
      | positive | pos | yes | present | with
    )\b""",
    re.VERBOSE,
)
CHINESE_NEGATION = re.compile("否认|未见|阴性|没有|无|未|阳性")
AFFIRMATIONS = frozenset(("positive", "pos", "yes", "present", "with", "阳性"))
