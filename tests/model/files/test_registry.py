"""Which format a file is taken for."""

import pytest

from model.errors import RequestError
from model.files.registry import format_of

ANDROID = b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- <a> Licence -->\n<resources xmlns:a="b">'


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("Report.DOCX", b"PK\3\4", "docx"),
        ("notes", b"", "text"),
        ("news.en", b"", "text"),
        ("notes.unheard-of", b"Hello", "text"),
        ("feed.xml", b"<rss><resources/></rss>", "xml"),
        ("arrays.xml", ANDROID, "android"),
        ("messages.xml", b'<xliff version="1.2">', "xliff"),
        ("messages.xml", '<x:xliff version="1.2">'.encode("utf-16"), "xliff"),
    ],
)
def test_the_suffix_tells_the_format_and_an_unknown_one_is_text(name, head, expected):
    assert format_of(name, head).name == expected


@pytest.mark.parametrize(
    ("name", "head", "kind", "is_text"),
    [
        ("a.pdf", b"", "a PDF", False),
        ("scan", b"%PDF-1.7", "a PDF", False),
        ("a.xlsx", b"PK\3\4", "a spreadsheet", False),
        ("a.doc", b"", "old binary", False),
        ("en.YML", b"", "YAML", True),
        ("a.csv", b"", "CSV", True),
        ("a.py", b"", "source code", True),
        ("Program.cs", b"", "source code", True),
    ],
)
def test_what_is_no_prose_is_refused_by_name_unless_called_text(name, head, kind, is_text):
    with pytest.raises(RequestError, match=rf"{kind}.*\.docx .*\.srt ") as refusal:
        format_of(name, head)
    assert ("--format text" in str(refusal.value)) == is_text
    assert format_of(name, head, "text").name == "text"


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(RequestError, match="text, html"):
        format_of("a.txt", named="pdf")
