"""Word documents. The toy model translates word for word, and back to front."""

import re
from itertools import groupby
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import toy
from tests.archives import OOXML, W, docx, parts_of
from tests.files import extracted, rewritten, translated, unchanged

BOLD, ITALIC = "<w:b/>", "<w:i/>"


def run(content, properties=""):
    content = content if "<" in content else f'<w:t xml:space="preserve">{content}</w:t>'
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{content}</w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(each if '<' in each else run(each) for each in runs)}</w:p>"


def mark(kind):
    return run(f'<w:fldChar w:fldCharType="{kind}"/>')


def field(instruction, result):
    code = run(f"<w:instrText>{instruction}</w:instrText>")
    return mark("begin") + code + mark("separate") + result + mark("end")


def shown(data, part="word/document.xml"):
    """Return a line for each paragraph, such as `Baum [b:rot] <tab>`, by another XML parser."""

    def name(element):
        return element.tag.partition("}")[2]

    def pieces(parent, look):
        for child in parent:
            if name(child) == "r":
                properties = [name(each) for each in child.findall("{*}rPr/*")]
                yield from pieces(child, [*look, *(each for each in properties if each != "lang")])
            elif name(child) in ("hyperlink", "ins", "del", "sdt", "sdtContent"):
                yield from pieces(child, [*look, name(child)])
            elif name(child) in ("t", "delText", "instrText"):
                yield look, child.text
            elif not name(child).endswith("Pr"):
                yield [], f"<{child.get(child.tag + 'Type', name(child))}>"

    def line(element):
        for look, group in groupby(pieces(element, []), lambda piece: piece[0]):
            text = "".join(text for _, text in group)
            yield f"[{' '.join(look)}:{text}]" if look else text

    root = ElementTree.fromstring(parts_of(data)[part])
    return ["".join(line(element)) for element in root.findall(".//{*}p")]


def by_toy(*runs):
    return shown(translated("a.docx", docx(paragraph(*runs)), toy.BUNDLE))[0]


def texts(body, parts=None):
    return [segment.text for segment in extracted("a.docx", docx(body, parts)).segments]


def test_a_sentence_is_whole_across_runs_and_formatting_follows_its_words():
    proofing = '<w:proofErr w:type="spellStart"/>'
    split = run("d", '<w:lang w:val="en-US"/>') + proofing + run("<w:t>o</w:t><w:softHyphen/>")
    link = f'<w:hyperlink r:id="a">{run("sleeps", ITALIC)}</w:hyperlink>'
    assert (
        by_toy(run("Old ", BOLD), split, "g ", link, ".") == "[hyperlink i:Schläft] Hund [b:alt]."
    )


def test_words_that_are_added_get_no_links_formatting():
    link = f"<w:hyperlink>{run('the long text of a link', BOLD)}</w:hyperlink>"
    data = rewritten("a.docx", docx(paragraph("See ", link)), lambda text: f"{text} please")
    assert shown(data) == ["See [hyperlink b:the long text of a link] please"]


def test_plain_spaces_between_formatted_words_stay_plain():
    runs = run("Old", BOLD), " ", run("dog", ITALIC), " ", run("sleeps", "<w:u/>"), "."
    assert by_toy(*runs) == "[u:Schläft] [i:Hund] [b:alt]."


def test_notes_comments_and_deleted_text_stay_beside_their_words():
    note = run('<w:footnoteReference w:id="1"/>')
    start, end = (f'<w:commentRange{side} w:id="0"/>' for side in ("Start", "End"))
    deleted = f"<w:del>{run('<w:delText> red</w:delText>')}</w:del>"
    assert by_toy("Old", deleted, " dog", note, " ", start, "sleeps", end, ".") == (
        "<commentRangeStart>Schläft<commentRangeEnd> Hund<footnoteReference> alt[del: red]."
    )


def test_a_field_is_kept_but_the_text_of_a_link_is_translated():
    body = paragraph(
        "By ", field("AUTHOR", run("Old dog")), " in ", field("HYPERLINK x", run("town"))
    )
    assert shown(rewritten("a.docx", docx(body), lambda text: text.replace("o", "0"))) == [
        "By <begin>AUTHOR<separate>Old dog<end> in <begin>HYPERLINK x<separate>t0wn<end>"
    ]


def test_a_field_of_many_paragraphs_is_kept_unless_it_is_a_table_of_contents():
    def body(instruction):
        entries = run("One") + run("<w:tab/>") + field("PAGEREF a", run("1"))
        return paragraph(field(instruction, f"{entries}</w:p><w:p>{run('Two')}"), "After")

    assert texts(body("TOC \\o")) == ["One", "Two", "After"]
    assert texts(body("BIBLIOGRAPHY")) == ["After"]


def test_a_line_break_ends_a_sentence_only_if_that_does_not_go_on():
    newline = run("<w:br/>")
    assert by_toy("Old dog ", newline, "sleeps.") in (
        "Schläft Hund<br>alt.",
        "Schläft<br>Hund alt.",
    )
    assert texts(paragraph("Anna Smith", newline, "Old Road", newline, "anna@example.org")) == [
        "Anna Smith",
        "Old Road",
        "anna@example.org",
    ]


def test_tabs_and_rows_of_spaces_part_cells_and_stay():
    assert (
        by_toy("Red tree.", run("<w:tab/>"), "Old dog sleeps.", run("    ", "<w:u/>"), "Red tree.")
        == "Baum rot.<tab>Schläft Hund alt.[u:    ]Baum rot."
    )


def test_code_is_not_translated():
    courier = '<w:rFonts w:ascii="Courier New"/>'
    styles = (
        f'<w:styles {W}><w:style w:styleId="Q"><w:name w:val="Source Code"/></w:style></w:styles>'
    )
    body = (
        paragraph("Call ", run("open file ", courier), "now.")
        + paragraph('<w:pPr><w:pStyle w:val="Q"/></w:pPr>', "The door is open.")
        + paragraph(run("door = open(name)", courier))
        + paragraph(run("make clean", courier))
        + paragraph(run("A typed letter is prose.", courier))
    )
    assert texts(body, {"word/styles.xml": styles}) == [
        "Call <img id=0> now.",
        "A typed letter is prose.",
    ]


def test_every_place_for_text_is_translated_and_other_parts_keep_their_bytes():
    text = paragraph("Red tree.")
    box = run(f"<w:pict><w:txbxContent>{text}</w:txbxContent></w:pict>")
    picture = f'<docPr xmlns="{OOXML}/drawingml/2006/wordprocessingDrawing" descr="Red tree."/>'
    body = f"<w:tbl><w:tr><w:tc>{text}</w:tc></w:tr></w:tbl>{paragraph('Red tree.', box)}"
    body += paragraph(run(f"<w:drawing>{picture}</w:drawing>"))
    roots = "hdr", "ftr", "footnotes", "endnotes", "comments"
    parts = {f"word/{root}.xml": f"<w:{root} {W}>{text}</w:{root}>" for root in roots}
    others = {"word/media/a.png": b"\x89PNG", "customXml/a.xml": b"<document>Red tree.</document>"}
    result = parts_of(translated("a.docx", docx(body, parts | others), toy.BUNDLE))
    assert [*result] == ["word/document.xml", *parts, *others]
    assert [content.count(b"Baum rot.") for content in result.values()] == [4, *[1] * 5, 0, 0]
    assert others.items() <= result.items()


def test_the_source_and_default_languages_change_and_a_third_stays():
    def tag(language):
        return f'<w:lang w:val="{language}" w:eastAsia="ja-JP"/>'

    body = paragraph(run("Door", tag("en-GB"))) + paragraph(run("Porte", tag("fr-FR")))
    data = docx(body, {"word/styles.xml": f"<w:styles {W}>{tag('pl-PL')}</w:styles>"})
    result = b"".join(parts_of(rewritten("a.docx", data, str)).values())
    assert re.findall(rb'="(\w\w-\w\w)"', result)[::2] == [b"de-DE", b"fr-FR", b"de-DE"]
    assert result.count(b"ja-JP") == 3


def test_any_prefix_and_the_strict_namespace_are_read():
    data = docx(paragraph("A &lt; b &amp; c", run("<w:noBreakHyphen/><w:t>d</w:t>")))
    document = parts_of(data)["word/document.xml"].decode()
    document = document.replace("w:", "x:").replace(":w=", ":x=")
    document = document.replace(
        f"{OOXML}/wordprocessingml/2006", "http://purl.oclc.org/ooxml/wordprocessingml"
    )
    for encoding in ("utf-8", "utf-16"):
        data = docx("", {"word/document.xml": document.encode(encoding)})
        assert shown(rewritten("a.docx", data, str.upper)) == ["A < B & C<noBreakHyphen>D"]


WORDS = st.sampled_from([f" {word}" for word in toy.LEXICON] + [".", " Red", "s", "   "])
LEAVES = st.one_of(
    st.builds(
        run, WORDS, st.sampled_from(["", "", BOLD, ITALIC, '<w:vertAlign w:val="superscript"/>'])
    ),
    st.sampled_from(
        [run(f"<w:{name}/>") for name in ("tab", "br", "drawing", "footnoteReference")]
    ),
)
CONTENT = st.recursive(
    LEAVES,
    lambda inner: st.builds(
        lambda wrap, runs: wrap("".join(runs)),
        st.sampled_from(
            [
                "{}".format,
                "<w:hyperlink>{}</w:hyperlink>".format,
                "<w:ins>{}</w:ins>".format,
                "<w:sdt><w:sdtPr/><w:sdtContent>{}</w:sdtContent></w:sdt>".format,
                lambda runs: field("HYPERLINK", runs),
                lambda runs: field("REF", runs),
            ]
        ),
        st.lists(inner, min_size=1, max_size=4),
    ),
    max_leaves=12,
)


@settings(max_examples=60)
@given(st.lists(CONTENT, min_size=1, max_size=5), st.randoms(use_true_random=False))
def test_any_paragraph_keeps_its_structure(runs, random):
    body = paragraph(*runs)
    for number in range(2):  # Bookmarks may begin and end between any two runs.
        gaps = [match.end() for match in re.finditer("<w:p>|</w:r>", body)]
        for at, side in zip(sorted(random.choices(gaps, k=2))[::-1], ("End", "Start"), strict=True):
            body = f'{body[:at]}<w:bookmark{side} w:id="{number}"/>{body[at:]}'
    data = docx(body)
    assert parts_of(unchanged("a.docx", data)) == parts_of(data)

    def structure(archive):
        document = parts_of(archive)["word/document.xml"].decode()
        ElementTree.fromstring(document)
        for number in "01":
            assert re.findall(rf'(Start|End) w:id="{number}"', document) == ["Start", "End"]
        marks = "".join(kind[0] for kind in re.findall(r'Type="(\w+)', document))
        while "bse" in marks:
            marks = marks.replace("bse", "")
        assert not marks
        return sorted(re.findall(r"<w:(?!r>|t |rPr|b/|i/|vertAlign)[^>]*>", document))

    assert structure(translated("a.docx", data, toy.BUNDLE)) == structure(data)


@pytest.mark.parametrize("text", ["a\0b", "a\x0bb"])
def test_a_translation_cannot_break_the_xml(text):
    assert shown(rewritten("a.docx", docx(paragraph("Door")), lambda _: text)) == ["a b"]


@pytest.mark.parametrize(("join_lines", "segments"), [(True, 1), (False, 2)])
def test_a_line_break_ends_a_sentence_if_lines_are_not_to_be_joined(join_lines, segments):
    data = docx("<w:p><w:r><w:t>I do not</w:t><w:br/><w:t>want to go.</w:t></w:r></w:p>")
    assert len(extracted("a.docx", data, join_lines=join_lines).segments) == segments
