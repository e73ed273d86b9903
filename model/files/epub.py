"""EPUB 2 and 3: the chapters, the tables of contents, and the book's title and description."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from urllib.parse import unquote

from model.errors import SizeError
from model.files import html
from model.files.archive import Archive
from model.files.base import Extraction, InputFile, Segment
from model.files.splicing import Element, escaped, read_elements, splice
from model.languages import language_of
from model.results import Result

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
_CHAPTER_TYPES = "application/xhtml+xml", "text/html"
_NCX_TYPE = "application/x-dtbncx+xml"
"""That of EPUB 2's table of contents. EPUB 3's is a chapter like any other."""
_PREFIXES = {
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://www.w3.org/XML/1998/namespace": "xml",
    "http://www.idpf.org/2007/opf": "",
    "http://www.daisy.org/z3986/2005/ncx/": "",
}
_LABELS = frozenset({"dc:title", "dc:description", "text"})
_LOOKS_LIKE_HTML = re.compile(r"</\w+>|<br")
"""Shops and Calibre keep HTML in a description."""


def extract(file: InputFile) -> Extraction:
    archive = Archive(file, "EPUB")
    parts: dict[str, Extraction] = {}
    size = segments = characters = 0
    for name, is_chapter in dict(_parts_with_text(archive)).items():
        data = archive.read_xml(name)
        if (size := size + len(data)) > file.limits.bytes:  # All are held until they are merged.
            raise SizeError("file", file.limits.bytes, "bytes of chapters when unpacked")
        part = InputFile(archive.label(name), data, limits=file.limits)
        parts[name] = extraction = html.extract(part) if is_chapter else _extract_labels(part)
        segments += len(extraction.segments)
        characters += extraction.characters
        file.limits.check(segments=segments, characters=characters)

    def merge(results: Sequence[Result], target: str) -> bytes:
        def content(part: Extraction, first: int) -> Iterable[bytes]:
            return [part.merge(results[first : first + len(part.segments)], target)]

        firsts = accumulate((len(part.segments) for part in parts.values()), initial=0)
        placed = zip(parts.items(), firsts, strict=False)
        return archive.rewritten({name: partial(content, part, n) for (name, part), n in placed})

    located = [
        replace(segment, location=f"{posixpath.basename(name)}, {segment.location}", line=None)
        for name, part in parts.items()
        for segment in part.segments
    ]
    return Extraction(located, merge)


def _parts_with_text(archive: Archive) -> Iterator[tuple[str, bool]]:
    """Yield the name of each part that has text, and whether it is a chapter."""
    encrypted = set()
    if _ENCRYPTION in archive.heads:  # A book without DRM may have it too, for its fonts.
        encrypted = {unquote(entry["URI"]) for entry in _entries(archive, _ENCRYPTION, "URI")}
    packages = [entry["full-path"] for entry in _entries(archive, _CONTAINER, "full-path")]
    if not packages:
        raise archive.damaged(f"{_CONTAINER} names no package")
    for package in dict.fromkeys(packages):
        yield package, False
        for item in _entries(archive, package, "media-type"):
            if item["media-type"] in (*_CHAPTER_TYPES, _NCX_TYPE):
                path = posixpath.join(posixpath.dirname(package), unquote(item.get("href", "")))
                name = posixpath.normpath(path)
                if name in encrypted:
                    raise archive.encrypted("a book with DRM cannot be translated")
                if name in archive.heads:  # Readers too pass over an entry that has no part.
                    yield name, item["media-type"] != _NCX_TYPE


def _entries(archive: Archive, part: str, attribute: str) -> Iterator[dict[str, str]]:
    """Yield the attributes of each element of a part that has this one."""
    for element, _ in archive.entries(part, lambda each: attribute in each.attributes):
        yield element.attributes


def _extract_labels(part: InputFile) -> Extraction:
    """Extract the texts of the package document, or of EPUB 2's table of contents."""
    labels, segments, tags = [], [], {}

    def wanted(element: Element) -> bool:
        return element.name in _LABELS or element.name in ("dc:language", "reference")

    has_language = False
    for element, ancestors in read_elements(part.data, part.name, wanted, _PREFIXES):
        for tagged in (*ancestors[:1], element):
            if span := tagged.value_span("xml:lang"):
                tags[span] = tagged.attributes["xml:lang"]
        if element.name == "dc:language":
            if element.children and not has_language:  # The first is the main one.
                tags[element.content], has_language = element.text.strip(), True
            continue
        span = element.value_span("title") if element.name == "reference" else element.content
        text = element.attributes.get("title", element.text)
        if span and text.strip():
            labels.append((span, element.name == "reference"))
            segments.append(
                Segment(text, "labels", "html" if _LOOKS_LIKE_HTML.search(text) else "text")
            )
            part.limits.check(segments=len(segments))

    def merge(results: Sequence[Result], target: str) -> bytes:
        edits = [
            (span, target.encode()) for span, tag in tags.items() if language_of(tag) != target
        ]
        for (span, in_attribute), segment, result in zip(labels, segments, results, strict=True):
            if result.text != segment.text:
                edits.append((span, escaped(result.text, in_attribute).encode()))
        return splice(part.data, edits)

    return Extraction(segments, merge)
