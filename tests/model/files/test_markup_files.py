"""HTML, XML and Markdown as files: encodings, languages, segments and limits."""

import codecs
import re
import tracemalloc

import pytest
from lxml import etree

from model.errors import DataError, SizeError
from model.files import html, markup_segments
from model.files.base import InputFile, Limits
from model.files.registry import format_of
from tests.files import extracted, translated, unchanged
from tests.markup import scripted, shout, through_file

GERMAN = "„Tür“ → 港"


@pytest.mark.parametrize(
    ("encoding", "declared", "mark"),
    [
        ("ascii", "US-ASCII", b""),
        ("latin-1", "ISO-8859-1", b""),
        ("cp1252", "windows-1252", b""),
        ("utf-8", "UTF-8", b""),
        ("utf-8", "UTF-8", codecs.BOM_UTF8),
        ("utf-16-le", "UTF-16", codecs.BOM_UTF16_LE),
        ("utf-16-be", "UTF-16", codecs.BOM_UTF16_BE),
        ("utf-16-le", "UTF-16", b""),
    ],
)
def test_xml_is_written_in_the_encoding_that_it_declares(encoding, declared, mark):
    head = f'<?xml version="1.0" encoding="{declared}"?>'
    data = mark + f"{head}<r><a>door</a><a><![CDATA[door]]></a></r>".encode(encoding)
    result = through_file("a.xml", data, scripted(GERMAN, ""))
    assert result.startswith(mark + head.encode(encoding))
    assert [element.text for element in etree.fromstring(result)] == [GERMAN, GERMAN]
    assert unchanged("a.xml", data) == data


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (b"<meta charset=ISO-8859-1>", b"&#8222;T\xfcr&#8220; &#8594; &#28207;"),
        (b"<meta charset=latin1><!-- \x93 -->", b"\x84T\xfcr\x93 &#8594; &#28207;"),
        (
            b'<META http-equiv=Content-Type content="text/html; charset=us-ascii">',
            b"&#8222;T&#252;r&#8220; &#8594; &#28207;",
        ),
        (b"<!-- <meta charset=latin1> -->", GERMAN.encode()),
        (b"<meta charset=utf-16>", GERMAN.encode()),
    ],
)
def test_html_is_written_in_the_encoding_that_it_declares(head, expected):
    result = through_file("a.html", head + b"<p>door</p>", scripted(GERMAN, ""))
    assert result == head + b"<p>" + expected + b"</p>"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.html", b"<p>caf\xe9", "a.html is not utf-8 text; .* --encoding"),
        ("a.html", b"<meta charset=klingon>", "a.html declares the encoding klingon"),
        ("a.xml", b"<a>\n<b></a>", "a.xml is not well-formed XML: mismatched tag at line 2"),
        ("a.md", b"a\0b", "a.md has a NUL byte"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, data, message):
    with pytest.raises(DataError, match=message):
        extracted(name, data)


def test_the_user_s_encoding_overrides_the_declared_one():
    data = "<meta charset=utf-8><p>café".encode("cp1252")
    assert "café" in extracted("a.html", data, encoding="cp1252").segments[0].text


def test_languages_are_kept_and_changed_as_in_a_request():
    page = "<html lang={0}><p lang=fr title=un>un<p>{1} <i lang=fr>un</i> <b lang={0}>{1}</b>"
    result = through_file("a.html", page.format("en", "a").encode(), shout)
    assert result.decode() == page.format("de", "A")


def test_each_paragraph_is_a_small_segment_that_knows_its_line():
    picture = b"<img src='data:" + b"A" * 10_000 + b"'\nalt='A dog'>"
    data = b"<h1>One</h1>\r\n\r\n<p>Two " + picture + b" three</p>\n<td> - <td>Four"
    segments = extracted("a.html", data).segments
    assert [(s.without_tags(s.text), s.location) for s in segments] == [
        *(("One", "line 1"), ("Two  three", "line 3"), ("Four", "line 5"), ("A dog", "line 4"))
    ]
    assert max(len(segment.text) for segment in segments) < 100


def test_a_large_file_is_never_held_as_one_string():
    data = ("<p>😀 One</p><script>" + "a();\n" * 1_000_000 + "</script>").encode()
    extracted("a.html", b"<p>One")
    tracemalloc.start()
    extracted("a.html", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(data)


@pytest.mark.parametrize(
    ("data", "unit"), [(b"a" * 500, "characters"), (b"<p>a" * 11, "paragraphs")]
)
def test_too_much_text_is_refused_while_it_is_read(data, unit):
    with pytest.raises(SizeError, match=unit) as error:
        html.extract(InputFile("a.html", data, limits=Limits(characters=100, segments=10)))
    assert error.value.field == "file"


@pytest.mark.parametrize(
    ("name", "item", "unit"),
    [("a.html", b"<br>", "elements"), ("a.xml", b"&amp;", "references"), ("a.md", b"*", "signs")],
)
def test_the_amount_of_markup_is_limited(monkeypatch, name, item, unit):
    monkeypatch.setattr(markup_segments, "MAX_CHARACTERS", 100)
    format_of(name).extract(InputFile(name, item * 20, limits=Limits(characters=100)))
    with pytest.raises(SizeError, match=unit):
        format_of(name).extract(InputFile(name, item * 70, limits=Limits(characters=100)))


def test_a_segment_tells_what_its_embedded_elements_are():
    [segment] = extracted("a.md", b"Copy `a` to <kbd>b</kbd>").segments
    assert segment.embedded == ("`a`", "<kbd>b</kbd>")


def test_a_real_model_translates_a_page():
    data = b'<html lang="en"><meta charset="ISO-8859-1"><p>Open the <b>door</b>.<img alt="A house">'
    result = translated("a.html", data).decode("latin-1")
    assert re.fullmatch('<html lang="de">.*<b>Tür</b>.*<img alt="[^"]*Haus">', result)


def test_a_sentence_that_br_wraps_is_one_segment():
    page = b"<p>Dear Anna,<br>I am sorry, but I do not<br />\nwant to cancel.<br>Tom Baker<br>Sales"
    assert len(extracted("a.html", page).segments) == 4
    assert through_file("a.html", page, shout).lower() == page.lower()
