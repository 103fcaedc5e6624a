"""ALTO and PAGE files as text in reading order."""

from collections.abc import Iterator

from lxml import etree

from ocrbench.errors import InputError

Element = etree._Element


def xml_to_text(data: bytes, name: str) -> str | None:
    """The text of an ALTO or PAGE file, or None for XHTML, which is how hOCR is often saved."""
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities="internal", no_network=True))
    except etree.XMLSyntaxError as error:
        if "Entity" in error.msg and b"SYSTEM" in data:
            raise InputError(f"{name} uses an external entity, which is never loaded: {error.msg}") from error
        raise InputError(f"{name} is not well-formed XML: {error.msg}") from error
    match kind := etree.QName(root).localname:
        case "alto":
            return "\n".join(_alto_line(line) for line in root.iter("{*}TextLine"))
        case "PcGts":
            return "\n".join(filter(None, map(_page_text, _regions_in_order(root))))
        case "html":
            return None
    raise InputError(f"{name} is XML with a <{kind}> root, not ALTO, PAGE or hOCR")


def _alto_line(line: Element) -> str:
    # CONTENT is what is printed. SUBS_CONTENT repeats a hyphenated word whole, on both of its lines.
    return "".join(
        ("" if etree.QName(part).localname == "HYP" else " ") + part.get("CONTENT", "")
        for part in line.iter("{*}String", "{*}HYP")
    ).strip()


def _regions_in_order(root: Element) -> list[Element]:
    """Text regions in the stated order, then those that it leaves out."""
    by_id = {region.get("id"): region for region in root.iter("{*}TextRegion", "{*}TableRegion")}
    named = [by_id[name] for order in root.iter("{*}ReadingOrder") for name in _named(order) if name in by_id]
    listed = set(named)
    ordered = [
        inner
        for region in named
        for inner in region.iter("{*}TextRegion")
        if inner is region or inner not in listed
    ]
    return list(dict.fromkeys([*ordered, *root.iter("{*}TextRegion")]))


def _named(group: Element) -> Iterator[str]:
    for member in sorted(group.iterfind("*"), key=_index):
        if name := member.get("regionRef"):
            yield name
        yield from _named(member)


def _index(element: Element) -> int:
    index = element.get("index", "")
    return int(index) if index.isdecimal() else 0


def _page_text(element: Element) -> str:
    """An element's own text or, where it has none, that of the level below."""
    readings = sorted(element.iterfind("{*}TextEquiv"), key=_index)
    own = readings[0].findtext("{*}Unicode") or "" if readings else ""
    # A region of regions may repeat their text, and they are read in their own turn.
    if own.strip() and not any(map(_page_text, element.iterfind("{*}TextRegion"))):
        return own
    for level, gap in (("TextLine", "\n"), ("Word", " "), ("Glyph", "")):
        if parts := element.findall("{*}" + level):
            return gap.join(map(_page_text, parts))
    return ""
