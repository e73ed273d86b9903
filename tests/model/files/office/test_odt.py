"""OpenDocument texts. The toy model translates word for word, and back to front."""

import re

from tests import toy
from tests.archives import ODF, odt, parts_of
from tests.files import extracted, rewritten, translated, unchanged


def style(name, properties):
    return f'<style:style style:name="{name}"><style:text-properties {properties}/></style:style>'


def span(name, text):
    return f'<text:span text:style-name="{name}">{text}</text:span>'


def body_of(data):
    return re.search("<office:text>(.*)</office:text>", parts_of(data)["content.xml"].decode())[1]


STYLES = style("B", 'fo:font-weight="bold"') + style("L", 'fo:language="en" fo:country="GB"')


def test_formatting_and_notes_follow_their_words():
    note = "<text:note><text:note-body><text:p>{}</text:p></text:note-body></text:note>".format
    source = f"<text:p>{span('B', 'Old')}\n d{span('L', 'og')}{note('Red tree.')} sleeps.</text:p>"
    result = translated("a.odt", data := odt(source, STYLES), toy.BUNDLE)
    target = f"<text:p>Schläft Hund{note('Baum rot.')} {span('B', 'alt')}.</text:p>"
    assert body_of(result) == target
    assert b'fo:language="de" fo:country="DE"' in parts_of(result)["content.xml"]
    assert parts_of(unchanged("a.odt", data)) == parts_of(data)


def test_spaces_tabs_and_links_survive():
    link = span("B", "<text:a>{}</text:a>").format
    body = '<text:h><text:s text:c="2"/>{} <text:s/>{}<text:tab/>{}'
    body += '<text:s text:c="9999999999"/></text:h>'
    result = rewritten("a.odt", odt(body.format("a", link("b"), "c"), STYLES), str.upper)
    assert body_of(result) == body.format("A", link("B"), "C").replace(
        '<text:s text:c="2"/>', "<text:s/><text:s/>"
    )


def test_headers_and_comments_are_read_but_no_fields_deleted_text_or_code():
    body = (
        "<text:tracked-changes><text:deletion><text:p>Gone</text:p></text:deletion>"
        "</text:tracked-changes><text:p>By <text:author-name>Old dog</text:author-name> with "
        f"{span('Source_20_Text', 'make')} too.<office:annotation><text:p>Why?</text:p>"
        "</office:annotation></text:p>"
    )
    header = f"<office:document-styles {ODF}><text:p>Draft</text:p></office:document-styles>"
    segments = extracted("a.odt", odt(body, parts={"styles.xml": header})).segments
    assert [segment.text for segment in segments] == [
        "Why?",
        "By <img id=0> with <img id=1> too.",
        "Draft",
    ]
