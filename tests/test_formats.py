import pytest

import ocrbench

PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"><Page>
<ReadingOrder><OrderedGroup id="g"><RegionRefIndexed index="10" regionRef="a"/>
<RegionRefIndexed index="2" regionRef="b"/></OrderedGroup></ReadingOrder>
<TextRegion id="c">
<TextLine><Word><TextEquiv><Unicode>margin</Unicode></TextEquiv></Word></TextLine></TextRegion>
<TextRegion id="a"><TextLine><TextEquiv><Unicode>second</Unicode></TextEquiv></TextLine>
<TextEquiv><Unicode/></TextEquiv></TextRegion>
<TextRegion id="b"><TextLine><TextEquiv><Unicode>first</Unicode></TextEquiv></TextLine>
<TextEquiv index="2"><Unicode>frist</Unicode></TextEquiv>
<TextEquiv index="1"><Unicode>first</Unicode></TextEquiv>
</TextRegion></Page></PcGts>"""
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><TextLine><String CONTENT="the"/><SP/>
<String CONTENT="ware" SUBS_CONTENT="warehouse"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="house" SUBS_CONTENT="warehouse"/></TextLine></alto>"""
HOCR = """<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title>scan.png</title></head><body>
<span class="ocr_header"><span class="ocrx_word">LDL</span><span class="ocrx_word">&lt;100</span></span>
<span class="ocr_caption"><span class="ocrx_word"><b>mg</b>/dL</span></span></body></html>"""


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.txt", "<b>LDL</b> *<100*", "<b>LDL</b> *<100*"),
        (
            "a.md",
            "# Lipids\n\n**LDL** <100 mg/dL, HDL >40\n\n>60 mL",
            "Lipids\nLDL <100 mg/dL, HDL >40\n>60 mL",
        ),
        ("a.md", "3. rest <unreadable>\n7. fluids", "3. rest <unreadable>\n7. fluids"),
        ("a.MD", "|Na|K|\n|-|-|\n|140|4.1|", "Na K\n140 4.1"),
        ("a.html", "<style>p{}</style><table><tr><td>figs<td>3</table>a<br>b<!-- no -->", "figs 3\na\nb"),
        ("a.html", '<input type="checkbox" checked>Yes<ol start="2"><li>rest</ol>', "[X] Yes\n2. rest"),
        ("a.hocr", HOCR, "LDL <100\nmg/dL"),
        ("a.xml", HOCR, "LDL <100\nmg/dL"),
        ("a.xml", ALTO, "the ware-\nhouse"),
        ("a.xml", PAGE, "first\nsecond\nmargin"),
    ],
)
def test_text_formats(tmp_path, name, content, text):
    (tmp_path / name).write_text(content)
    assert ocrbench.read_text(tmp_path / name) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_encodings_and_line_ends(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("crème\r\n5 µg".encode(encoding))
    assert ocrbench.read_text(tmp_path / "a.txt") == "crème\n5 µg"


@pytest.mark.parametrize(
    "content",
    [
        'doc_id,text\n007,NA\n8,"a, b\nc"\n',
        'Export of 3 May;\r\n\r\nDoc ID;TEXT;\r\n007;NA;\r\n;;\r\n8;"a, b\nc";\r\n',
        'sep=\t\ndoc_id\ttext\n007\tNA\n8\t"a, b\nc"',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content.encode("utf-8-sig"))
    rows = [row for _, row in ocrbench.read_table(tmp_path / "a.csv", ["doc_id"])]
    assert rows == [{"doc_id": "007", "text": "NA"}, {"doc_id": "8", "text": "a, b\nc"}]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "doc_id,text\n1,a, b\n", "line 2: more cells than columns"),
        ("a.csv", 'doc_id,text\n1,"open\n2,b\n', "bad quoting"),
        ("a.csv", "name,text\n1,a\n", "no header row with a column named doc_id"),
        ("a.csv", "doc_id,text,Text\n1,a,b\n", "more than one column named text"),
        ("a.jsonl", '{"doc_id": 1}\n{oops\n', "line 2: not JSON"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(ocrbench.InputError, match=cause):
        list(ocrbench.read_table(tmp_path / name, ["doc_id"]))


def test_labels_take_any_letter_case_and_keep_numbers_as_text():
    text = '{"Pairs": [{"Key": "Dose", "value": 2.50}],'
    text += '"Mentions": [{"start": 0, "end": 4.0, "code": 386661006}]}'
    assert ocrbench.parse_labels(text, "Dose 2.50", "labels") == ocrbench.Labels(
        (ocrbench.Pair("Dose", "2.50"),), (ocrbench.Mention(0, 4, "386661006"),)
    )


def test_a_table_of_many_blocks_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("ocrbench.formats.texts.LINES_BLOCK", 7)
    (tmp_path / "read.csv").write_bytes(
        'doc_id,text\r\n007,"crème\r\nbrûlée"\r\nNA,€\r\n'.encode("utf-8-sig")
    )
    rows = [row for _, row in ocrbench.read_table(tmp_path / "read.csv", ["doc_id"])]
    assert rows == [{"doc_id": "007", "text": "crème\r\nbrûlée"}, {"doc_id": "NA", "text": "€"}]
