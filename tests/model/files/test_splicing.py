"""XML elements by their byte offsets."""

import pytest

from model.errors import DataError
from model.files.splicing import MAX_ELEMENT_BYTES, MAX_ELEMENTS, read_elements, splice

DOCUMENT = """\ufeff<?xml version="1.0"?><r xmlns:x="urn:x">Ü
<x:p xmlns:y="urn:x" a='1>' y:b = "ä">A &amp; <b/><i>é/></i ><u></u></x:p>
<s><x:p/></s></r>""".encode()


def paragraphs(data):
    return list(read_elements(data, "a.xml", lambda e: e.name == "w:p", {"urn:x": "w"}))


def test_offsets_index_the_bytes_and_names_have_our_prefixes():
    (first, _), (empty, ancestors) = paragraphs(DOCUMENT)
    spans = [*(child.span for child in first.elements), first.end_tag, empty.span, empty.content]
    written = [DOCUMENT[slice(*span)].decode() for span in (*spans, first.value_span("w:b"))]
    assert written == ["<b/>", "<i>é/></i >", "<u></u>", "</x:p>", "<x:p/>", "", "ä"]
    assert (first.text, first.written_name) == ("A & é/>", b"x:p")
    assert [ancestor.name for ancestor in ancestors] == ["r", "s"]


def test_a_document_of_many_chunks_is_read_to_its_end():
    data = b'<r xmlns="urn:x">' + f"<p>{'é' * 5000}</p>".encode() * 120 + b"</r>"
    edits = [(element.content, element.text[:1].encode()) for element, _ in paragraphs(data)]
    assert splice(data, edits[::-1]).decode() == f'<r xmlns="urn:x">{"<p>é</p>" * 120}</r>'


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"<r><a></r>", "a.xml is not well-formed XML: mismatched tag: line 1"),
        (lambda: b"", "not well-formed"),
        (lambda: b'<!DOCTYPE r [<!ENTITY a "b">]><r>&a;</r>', "entities"),
        (lambda: b"<r>" * 201, "200 levels"),
        (lambda: b'<p xmlns="urn:x">' + b"<a/>" * (MAX_ELEMENTS + 1), "100,000 elements"),
        (lambda: b'<r a="' + b"a" * (MAX_ELEMENT_BYTES + 2**20) + b'"/>', "bytes in one"),
        (lambda: b'<p xmlns="urn:x">' + b"a" * (MAX_ELEMENT_BYTES + 2**20), "bytes in one"),
    ],
)
def test_what_is_malformed_or_too_large_is_refused(make, message):
    with pytest.raises(DataError, match=message):
        paragraphs(make())
