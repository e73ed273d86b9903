"""Presentations. The toy model translates word for word, and back to front."""

from tests import toy
from tests.archives import OOXML, P, parts_of, pptx, relationships, slide
from tests.files import extracted, translated, unchanged


def run(text, attributes=""):
    return f'<a:r><a:rPr lang="en-US"{attributes}/><a:t>{text}</a:t></a:r>'


def paragraph(*runs):
    return f'<a:p><a:pPr lvl="1"/>{"".join(runs)}<a:endParaRPr/></a:p>'


def test_formatting_follows_its_words_and_fields_stay():
    number = '<a:fld type="datetime"><a:t>Red tree</a:t></a:fld>'
    source = paragraph(run("Old", ' b="1"'), run(" do"), run("g sleeps.", ' dirty="0"'))
    target = paragraph(run("Schläft Hund "), run("alt", ' b="1"'), run("."))
    data = pptx({1: source + paragraph(number)})
    result = parts_of(translated("a.pptx", data, toy.BUNDLE))
    expected = slide(target + paragraph(number)).replace("en-US", "de-DE")
    assert result["ppt/slides/slide1.xml"].decode() == expected
    assert b'lang="de-DE"' in result["ppt/presentation.xml"]
    assert parts_of(unchanged("a.pptx", data)) == parts_of(data)


def test_text_is_found_everywhere_but_in_prompts_and_is_located_by_its_slide():
    chart = (
        f'<c:chartSpace xmlns:c="{OOXML}/drawingml/2006/chart"><c:f>Sheet1</c:f>'
        "<c:strCache><c:v>Sales</c:v></c:strCache><c:numCache><c:v>1E3</c:v></c:numCache>"
        "</c:chartSpace>"
    )
    parts = {
        "ppt/slides/_rels/slide1.xml.rels": relationships(
            a="../n.xml", b="/ppt/c.xml", c="../m.xml"
        ),
        "ppt/n.xml": slide(paragraph(run("Say this")), "notes"),
        "ppt/c.xml": chart,
        "ppt/m.xml": f"<p:cmLst {P}><p:cm><p:text>Why?</p:text></p:cm></p:cmLst>",
        "ppt/l1.xml": slide(paragraph(run("Click to edit")), "sldLayout", '<p:ph type="title"/>'),
        "ppt/l2.xml": slide(paragraph(run("Draft")), "sldMaster", '<p:ph type="ftr"/>'),
    }
    data = pptx({2: paragraph(run("First")), 1: paragraph(run("Second"))}, parts)
    assert [(each.location, each.text) for each in extracted("a.pptx", data).segments] == [
        ("slide 1", "First"),
        ("slide 2", "Second"),
        ("slide 2, notes", "Say this"),
        ("slide 2, chart", "Sales"),
        ("slide 2, comments", "Why?"),
        ("master", "Draft"),
    ]
    result = parts_of(translated("a.pptx", data, toy.BUNDLE))
    assert result["ppt/l1.xml"].decode() == parts["ppt/l1.xml"]
