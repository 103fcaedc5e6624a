"""The live terms of an OBO ontology."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

# The rest of HPO holds modifiers such as "Left", "Mild" and "Onset", which are no findings.
FINDINGS_BRANCHES = ("HP:0000118",)
SCOPES = ("EXACT", "NARROW", "RELATED", "BROAD")

_LINE = re.compile(
    r"^[ \t]*(?:\[(\w+)\]|(id|name|synonym|is_a|alt_id|is_obsolete|replaced_by):(.*))", re.M | re.I
)
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_REMARK = re.compile(r"\s+(?:!.*|\{[^{}]*=.*)")
_ESCAPE = re.compile(r"\\(.)")


@dataclass(slots=True)
class Term:
    """Each synonym comes with the rank of its scope: 0 for an exact one."""

    code: str = ""
    name: str = ""
    synonyms: list[tuple[int, str]] = field(default_factory=list)
    former_codes: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    is_obsolete: bool = False
    successor: str | None = None


def live_terms(text: str) -> list[Term]:
    terms = _terms(text)
    live = {term.code: term for term in terms if term.code and term.name and not term.is_obsolete}
    for term in terms:
        if term.is_obsolete and term.successor in live:
            live[term.successor].former_codes.append(term.code)
    if not (roots := [code for code in FINDINGS_BRANCHES if code in live]):
        return list(live.values())
    children = defaultdict(list)
    for term in live.values():
        for parent in term.parents:
            children[parent].append(term.code)
    findings: set[str] = set()
    while roots:
        unseen = set(children[roots.pop()]) - findings
        findings |= unseen
        roots += unseen
    return [term for code, term in live.items() if code in findings]


def _terms(text: str) -> list[Term]:
    terms, term = [], Term()
    for stanza, tag, value in _LINE.findall(text):
        if stanza:
            term = Term()
            terms += [term] if stanza.lower() == "term" else []
        elif tag.lower() == "synonym":
            if found := _SYNONYM.search(value):
                rank = SCOPES.index(scope if (scope := found[2].upper()) in SCOPES else "RELATED")
                term.synonyms.append((rank, _unescaped(found[1])))
        else:
            _note(term, tag.lower(), _REMARK.sub("", value).strip())
    return terms


def _note(term: Term, tag: str, value: str) -> None:
    match tag:
        case "id":
            term.code = value
        case "name":
            term.name = _unescaped(value)
        case "is_a":
            term.parents.append(value)
        case "alt_id":
            term.former_codes.append(value)
        case "is_obsolete":
            term.is_obsolete = value.lower() == "true"
        case "replaced_by":
            term.successor = value


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text
