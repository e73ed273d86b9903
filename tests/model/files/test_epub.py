"""Books. The toy model translates word for word, and back to front."""

from xml.etree import ElementTree

import pytest

from model.errors import DataError
from tests import toy
from tests.archives import epub, parts_of
from tests.files import extracted, translated, unchanged

NCX = (
    '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" xml:lang="en-US"><navPoint>'
    '<navLabel><text>Red tree.</text></navLabel><content src="red"/></navPoint></ncx>'
)
BOOK = {
    "chapters": ['<h1>Red tree.</h1><p><a id="a"/><b>Old</b> dog sleeps.</p>', "<p>Red tree.</p>"],
    "metadata": "<dc:title>Red tree.</dc:title><dc:creator>Red</dc:creator>"
    "<dc:description>&lt;p&gt;Red tree.&lt;/p&gt;</dc:description><dc:language>en</dc:language>",
    "items": '<item href="../b/toc.ncx" media-type="application/x-dtbncx+xml"/>',
}


def encryption(uri):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{uri}"/></encryption>'}


def test_chapters_titles_and_language_tags_change_and_nothing_else():
    data = epub(**BOOK, parts={"b/toc.ncx": NCX, "b/a.css": "red"} | encryption("b/font.otf"))
    result = parts_of(translated("a.epub", data, toy.BUNDLE))
    expected = {
        name: content.replace(b"Red tree.", b"Baum rot.")
        .replace(b'"en-US"', b'"de"')
        .replace(b'"en"', b'"de"')
        .replace(b">en<", b">de<")
        for name, content in parts_of(data).items()
    }
    first = result.pop("b/chapter 1.xhtml")
    assert result.items() <= expected.items()
    assert "".join(ElementTree.fromstring(first).itertext()) == "Baum rot.Schläft Hund alt."
    assert b"<b>alt</b>" in first
    assert parts_of(unchanged("a.epub", data)) == parts_of(data)
    assert extracted("a.epub", data).segments[-1].location.startswith("chapter 2.xhtml, line")


def test_a_book_with_drm_is_refused():
    with pytest.raises(DataError, match=r"a\.epub is encrypted.*DRM"):
        extracted("a.epub", epub(**BOOK, parts=encryption("b/chapter%201.xhtml")))
