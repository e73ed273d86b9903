"""Word's DOCX: the body, notes, headers, footers, comments, text boxes, charts and diagrams."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from model.files.archive import Archive
from model.files.base import Extraction, InputFile
from model.files.office.code import typeface_of
from model.files.office.fields import PROSE_FIELD, Fields
from model.files.office.items import Formatting, Item, Kind, Typeface
from model.files.office.language_tags import LanguageTags
from model.files.office.ooxml import (
    DRAWINGS,
    PREFIXES,
    PROPERTIES,
    DrawingML,
    look_of,
    on_one_line,
    parts_by_root,
)
from model.files.office.parts import Dialect, Part, extract_parts
from model.files.splicing import Element

_STYLES = "word/styles.xml"
_LOCATIONS = {
    "document": "paragraph {}",
    "footnotes": "footnotes",
    "endnotes": "endnotes",
    "hdr": "header",
    "ftr": "footer",
    "comments": "comments",
}
"""The root elements of the parts that have paragraphs."""
_LANGUAGE = re.compile(rb"""<\w+:lang\b[^<>]*?\s\w+:val=["'](?P<tag>[\w-]+)""")


def _names(names: str) -> frozenset[str]:
    return frozenset(f"w:{name}" for name in names.split())


_AROUND_RUNS = _names("hyperlink ins moveTo smartTag customXml dir bdo")
_THEIR_PROPERTIES = _names("smartTagPr customXmlPr fldData")
_DELETED = _names("del moveFrom")
_VALUE_CONTROLS = _names("date dropDownList comboBox citation equation picture") | {"w14:checkbox"}
"""The kinds of content control that hold a value, as a field does, and no prose."""
_STALE = _names("proofErr lastRenderedPageBreak softHyphen rPr")
"""What belongs to the old words, and the run's properties, which are written with its text."""
_NOTE_MARKS = _names(
    "footnoteReference endnoteReference commentReference footnoteRef endnoteRef annotationRef"
)
_RANGE_MARK = re.compile(r"w:(\w+)(Start|End)")
_FLOATING = re.compile(rb":anchor |position:absolute")
"""The sign of a drawing that does not stand in the line, in DrawingML and in VML."""
_NON_BREAKING_HYPHEN = "\u2011"


def extract(file: InputFile) -> Extraction:
    archive = Archive(file, "DOCX")
    found = [part for part in parts_by_root(archive, "word/") if "/glossary/" not in part[1]]
    if not any(root == "document" for root, _ in found):
        raise archive.damaged("it has no readable part 'word/document.xml'")
    dialect = partial(_WordprocessingML, _style_typefaces(archive))
    parts = [
        Part(name, dialect if wanted in _LOCATIONS else DrawingML, location)
        for wanted, location in (_LOCATIONS | DRAWINGS).items()
        for root, name in found
        if root == wanted
    ]
    tags = LanguageTags.read(archive, [_STYLES, PROPERTIES], _LANGUAGE)
    return extract_parts(archive, parts, tags)


def _style_typefaces(archive: Archive) -> dict[str, Typeface]:
    """Return the typeface of each style, by its identifier."""
    if _STYLES not in archive.heads:
        return {}
    return {
        style.attributes.get("w:styleId", ""): typeface_of(
            _value(style, "w:name"), _value(style, "w:rPr", "w:rFonts", attribute="w:ascii")
        )
        for style, _ in archive.entries(_STYLES, lambda e: e.name == "w:style", PREFIXES)
    }


def _value(element: Element, *path: str, attribute: str = "w:val") -> str:
    found = element.find(*path)
    return found.attributes.get(attribute, "") if found else ""


class _WordprocessingML(Dialect):
    prefixes = PREFIXES
    paragraphs = frozenset({"w:p"})
    descriptions = frozenset({"wp:docPr"})
    kept = _DELETED

    def __init__(self, styles: Mapping[str, Typeface]) -> None:
        self._styles = styles
        self._fields = Fields()
        self._paragraph_typeface = Typeface.PROSE

    def read(self, paragraph: Element) -> list[Item]:
        self._paragraph_typeface = self._typeface(_value(paragraph, "w:pPr", "w:pStyle"))
        return self._fields.fold(self._content(paragraph))

    def spell(self, text: str, paragraph: Element, after_space: bool) -> str:
        w = paragraph.written_prefix
        words = text.split(_NON_BREAKING_HYPHEN)
        texts = (word and f'<{w}t xml:space="preserve">{word}</{w}t>' for word in words)
        return f"<{w}noBreakHyphen/>".join(texts)

    def _typeface(self, style: str) -> Typeface:
        return self._styles.get(style) or typeface_of(style) if style else Typeface.PROSE

    def _content(self, parent: Element) -> Iterator[tuple[Item, Element]]:
        """Yield the items in a paragraph or in an element around runs, each with its element."""
        for child in parent.elements:
            name = child.name
            if name == "w:r":
                yield from self._run(child)
            elif holder := _holder_of_runs(child):
                properties = [e for e in holder.elements if e.name in _THEIR_PROPERTIES]
                start = properties[-1].end if properties else holder.content[0]
                yield Item(Kind.OPEN, ((child.start, start),), child.start), child
                yield from self._content(holder)
                yield Item(Kind.CLOSE, ((holder.content_end, child.end),), child.start), child
            elif mark := _RANGE_MARK.fullmatch(name):
                kind = Kind.RANGE_START if mark[2] == "Start" else Kind.RANGE_END
                yield Item(kind, (child.span,), (mark[1], child.attributes.get("w:id"))), child
            elif name == "w:pPr":
                yield Item(Kind.BREAK, (child.span,)), child
            elif name not in _STALE and name not in _THEIR_PROPERTIES:
                is_invisible = name in _DELETED or not child.children
                yield Item(Kind.POINT if is_invisible else Kind.OBJECT, (child.span,)), child

    def _run(self, run: Element) -> Iterator[tuple[Item, Element]]:
        """Yield a run's items. Each that is no text gets a run of its own."""
        children = [child for child in run.elements if child.name not in _STALE]
        if not children:
            return
        if any("w:customMarkFollows" in child.attributes for child in children):
            yield Item(Kind.POINT, (run.span,)), run  # Its text is the mark of a note.
            return
        formatting = self._formatting(run)
        hiding = run.find("w:rPr", "w:vanish")
        is_hidden = hiding and hiding.attributes.get("w:val") not in ("0", "false", "off")
        for child in children:
            if child.name in ("w:t", "w:noBreakHyphen"):
                text = on_one_line(child.text) if child.name == "w:t" else _NON_BREAKING_HYPHEN
                yield Item.of_text(text, formatting, Kind.POINT if is_hidden else Kind.TEXT), child
            else:
                xml = (*formatting.opening, child.span, *formatting.closing)
                yield Item(_kind_of(child), xml), child

    def _formatting(self, run: Element) -> Formatting:
        properties = run.find("w:rPr")
        opening = run.start, properties.end if properties else run.content[0]
        formatting = Formatting(
            look_of(properties), (opening,), (run.end_tag,), self._paragraph_typeface
        )
        if not properties:
            return formatting
        font = typeface_of(font=_value(properties, "w:rFonts", attribute="w:ascii"))
        return replace(
            formatting,
            typeface=max(formatting.typeface, self._typeface(_value(properties, "w:rStyle")), font),
            superscript=_value(properties, "w:vertAlign") == "superscript",
        )


def _holder_of_runs(element: Element) -> Element | None:
    """Return the element whose runs are part of the sentence: this one, its content, or none."""
    holder = None
    if element.name in _AROUND_RUNS:
        holder = element
    elif element.name == "w:fldSimple":
        holder = element if PROSE_FIELD.match(element.attributes.get("w:instr", "")) else None
    elif element.name == "w:sdt":
        holds_value = any(element.find("w:sdtPr", kind) for kind in _VALUE_CONTROLS)
        holder = None if holds_value else element.find("w:sdtContent")
    return holder if holder and holder.children else None


def _kind_of(element: Element) -> Kind:
    """Return what a run's child that is no text is to the sentence."""
    if element.name in ("w:br", "w:cr"):
        is_line = element.attributes.get("w:type", "textWrapping") == "textWrapping"
        return Kind.LINE_BREAK if is_line else Kind.BREAK
    if element.name in ("w:tab", "w:ptab"):
        return Kind.BREAK
    is_floating = _FLOATING.search(element.data, element.start, element.end)
    return Kind.POINT if is_floating or element.name in _NOTE_MARKS else Kind.OBJECT
