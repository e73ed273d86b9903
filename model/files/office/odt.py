"""OpenDocument text: the body, notes, headers, footers, comments, text boxes and charts."""

import re
from collections import ChainMap
from collections.abc import Hashable, Iterator, MutableMapping
from dataclasses import dataclass
from functools import partial

from model.files.archive import Archive
from model.files.base import Extraction, InputFile
from model.files.office.code import typeface_of
from model.files.office.items import Formatting, Item, Kind, Typeface
from model.files.office.language_tags import LanguageTags, with_tag
from model.files.office.parts import Dialect, Part, extract_parts
from model.files.splicing import Element

_CONTENT, _STYLES, _MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"
_PREFIXES = {
    f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0": prefix
    for prefix, name in (
        *((name, name) for name in ("office", "text", "style", "draw")),
        ("svg", "svg-compatible"),
        ("fo", "xsl-fo-compatible"),
    )
}
_LANGUAGE = re.compile(rb"""<style:text-properties\b[^<>]*?\sfo:language=["'](?P<tag>\w+)[^<>]*""")
_COUNTRY = re.compile(rb"""(?<=\sfo:country=["'])\w+""")
_INVISIBLE = re.compile(r":(?:rsid|paragraph-rsid|language|country|rfc-language-tag)\b")
"""The text properties that do not change how a span looks."""

_AROUND_TEXT = frozenset({"text:a", "text:meta"})
_KINDS = {
    "text:tab": Kind.BREAK,
    "text:number": Kind.BREAK,
    "text:line-break": Kind.LINE_BREAK,
    "text:note": Kind.POINT,
    "office:annotation": Kind.POINT,
}
_RANGE_MARK = re.compile(r"(.+)-(start|end)")
_RANGE_NAMES = "text:name", "text:id", "text:change-id", "office:name"
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_FEW = re.compile(r"[0-9]{1,2}")
"""A `text:s` with a larger count is copied as it is, so that a false one takes no memory."""


def extract(file: InputFile) -> Extraction:
    archive = Archive(file, "ODT")
    if _MANIFEST in archive.heads and b"encryption-data" in archive.read_xml(_MANIFEST):
        raise archive.encrypted()
    locations = {_CONTENT: "paragraph {}"}
    for name in archive.heads:
        if name == _STYLES:
            locations[name] = "header or footer"
        elif name.endswith(f"/{_CONTENT}"):
            locations[name] = "embedded object"
    common = _read_styles(archive, _STYLES, {}) if _STYLES in archive.heads else {}

    def dialect(name: str) -> Dialect:
        return _OpenDocument(_read_styles(archive, name, common))

    parts = [Part(name, partial(dialect, name), location) for name, location in locations.items()]
    tags = LanguageTags.read(archive, [_STYLES, "meta.xml"], _LANGUAGE, _with_language_and_country)
    return extract_parts(archive, parts, tags)


def _with_language_and_country(match: re.Match[bytes], tag: bytes) -> bytes:
    language, _, country = tag.partition(b"-")
    return _COUNTRY.sub(country or b"none", with_tag(match, language))


@dataclass(frozen=True, slots=True)
class _Style:
    look: tuple[Hashable, ...] = ()
    """Equal for styles that look alike, and empty for one that changes nothing."""
    typeface: Typeface = Typeface.PROSE
    superscript: bool = False


_Styles = MutableMapping[str, _Style]


def _read_styles(archive: Archive, part: str, common: _Styles) -> _Styles:
    """Return the styles that a part's text can use: `common`, and its own."""
    styles = ChainMap({}, common)
    wanted = {"style:style", "text:p", "text:h"}
    for style, above in archive.entries(part, lambda element: element.name in wanted, _PREFIXES):
        if style.name != "style:style":  # All styles come before the first paragraph.
            break
        name = style.attributes.get("style:name", "")
        parent = style.attributes.get("style:parent-style-name")
        found = style.find("style:text-properties")
        properties = found.attributes if found else {}
        visible = sorted(item for item in properties.items() if not _INVISIBLE.search(item[0]))
        is_automatic = above[-1].name == "office:automatic-styles" if above else False
        typeface = typeface_of(name.replace("_20_", " "), properties.get("style:font-name", ""))
        styles[name] = _Style(
            tuple(filter(None, [parent, *visible])) if is_automatic else (name,),
            max(typeface, styles.get(parent or "", _Style()).typeface),
            properties.get("style:text-position", "0")[:1] in "s123456789",
        )
    return styles


class _OpenDocument(Dialect):
    prefixes = _PREFIXES
    paragraphs = frozenset({"text:p", "text:h"})
    plain_texts = frozenset({"svg:title", "svg:desc", "text:index-title-template"})
    kept = frozenset({"text:tracked-changes"})  # It holds the text that was deleted.

    def __init__(self, styles: _Styles) -> None:
        self._styles = styles
        self._after_space = True

    def read(self, paragraph: Element) -> list[Item]:
        self._after_space = True
        return [*self._content(paragraph, Formatting((), typeface=self._style(paragraph).typeface))]

    def spell(self, text: str, paragraph: Element, after_space: bool) -> str:
        """Write each space that follows another as an element, since XML's own would collapse."""
        space = f"<{paragraph.written_prefix}s/>"
        spelled = re.sub("(?<= ) ", space, " " * after_space + text)[after_space:]
        return spelled.replace("\t", f"<{paragraph.written_prefix}tab/>")

    def _style(self, element: Element) -> _Style:
        name = element.attributes.get("text:style-name", "")
        return self._styles.get(name) or _Style((name,), typeface_of(name.replace("_20_", " ")))

    def _content(self, parent: Element, formatting: Formatting) -> Iterator[Item]:
        """Yield the items in an element. Spans are undone, and become the items' formatting."""
        for child in parent.children:
            if isinstance(child, str):
                text = _WHITE_SPACE.sub(" ", child).removeprefix(" " * self._after_space)
                if text:
                    self._after_space = text.endswith(" ")
                    yield Item.of_text(text, formatting)
            elif child.name == "text:span":
                yield from self._content(child, self._within(child, formatting))
            elif child.name in _AROUND_TEXT and child.children:
                yield Item(Kind.OPEN, (*formatting.opening, child.start_tag), child.start)
                yield from self._content(child, Formatting((), typeface=formatting.typeface))
                yield Item(Kind.CLOSE, (child.end_tag, *formatting.closing), child.start)
            elif child.name != "text:soft-page-break":  # It belongs to the old words.
                item = _item_of(child, formatting)
                is_mark = item.kind in (Kind.POINT, Kind.RANGE_START, Kind.RANGE_END)
                self._after_space &= is_mark and not child.children
                yield item

    def _within(self, span: Element, outer: Formatting) -> Formatting:
        style = self._style(span)
        return Formatting(
            (outer.key, style.look) if style.look else outer.key,
            (*outer.opening, span.start_tag),
            (span.end_tag, *outer.closing),
            max(outer.typeface, style.typeface),
            outer.superscript or style.superscript,
        )


def _item_of(element: Element, formatting: Formatting) -> Item:
    """Return the item for an element that has none of the sentence's words."""
    name, attributes = element.name, element.attributes
    xml = (*formatting.opening, element.span, *formatting.closing)
    if name == "text:s":
        count = attributes.get("text:c", "1")
        if _FEW.fullmatch(count):
            return Item.of_text(" " * int(count), formatting)
        return Item(Kind.BREAK, xml)
    identifier = next((attributes[key] for key in _RANGE_NAMES if key in attributes), None)
    if name == "office:annotation" and identifier:
        return Item(Kind.RANGE_START, xml, (name, identifier))
    if identifier and (mark := _RANGE_MARK.fullmatch(name)):
        kind = Kind.RANGE_START if mark[2] == "start" else Kind.RANGE_END
        return Item(kind, xml, (mark[1], identifier))
    is_floating = attributes.get("text:anchor-type", "as-char") != "as-char"
    is_visible = bool(element.children) and not is_floating  # A field, or a picture in the line.
    return Item(_KINDS.get(name, Kind.OBJECT if is_visible else Kind.POINT), xml)
