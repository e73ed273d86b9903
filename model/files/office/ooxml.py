"""What DOCX and PPTX share: namespaces, the way to find parts, and DrawingML's paragraphs."""

import re
from collections.abc import Hashable, Iterator

from model.files.archive import Archive
from model.files.office.code import typeface_of
from model.files.office.items import Formatting, Item, Kind
from model.files.office.parts import Dialect
from model.files.splicing import Element

_TRANSITIONAL, _STRICT = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
PREFIXES = {
    namespace: prefix
    for prefix, area, name in (
        ("w", "wordprocessingml", "main"),
        ("p", "presentationml", "main"),
        ("a", "drawingml", "main"),
        ("c", "drawingml", "chart"),
        ("wp", "drawingml", "wordprocessingDrawing"),
        ("r", "officeDocument", "relationships"),
    )
    for namespace in (f"{_TRANSITIONAL}/{area}/2006/{name}", f"{_STRICT}/{area}/{name}")
} | {"http://schemas.microsoft.com/office/word/2010/wordml": "w14"}
PROPERTIES = "docProps/core.xml"
DRAWINGS = {
    "chartSpace": "chart",
    "userShapes": "chart",
    "dataModel": "diagram",
    "drawing": "diagram",
}
"""The root elements of the parts of DrawingML that have text, and what to call each."""

_ROOT = re.compile(rb"<(?:[\w.-]+:)?(\w+)[\s>/]")
_INVISIBLE = frozenset(
    {
        "w:lang",
        "w:noProof",
        "w:id",
        "w:date",
        "lang",
        "altLang",
        "noProof",
        "dirty",
        "err",
        "smtClean",
    }
)
"""The elements and attributes among a run's properties that do not change how it looks."""
_KINDS = {"a:br": Kind.LINE_BREAK, "a:pPr": Kind.BREAK, "a:endParaRPr": Kind.BREAK}


def parts_by_root(archive: Archive, folder: str) -> Iterator[tuple[str, str]]:
    """Yield the local name of each XML part's root element, with the part's name."""
    for name, head in archive.heads.items():
        is_xml = name.startswith(folder) and name.endswith(".xml")
        if is_xml and (root := _ROOT.search(head.replace(b"\0", b""))):  # It may be UTF-16.
            yield root[1].decode(), name


def look_of(properties: Element | None) -> Hashable:
    """Return what is equal for the properties of any two runs that look alike."""
    if properties is None:
        return (), ()
    attributes = sorted(
        (name, value)
        for name, value in properties.attributes.items()
        if name not in _INVISIBLE and (name, value) != ("baseline", "0")  # After a superscript.
    )
    children = (child for child in properties.elements if child.name not in _INVISIBLE)
    return tuple(attributes), tuple((child.name, look_of(child)) for child in children)


def on_one_line(text: str) -> str:
    """Return a run's text as Office shows it. Only an element breaks a line."""
    return text.replace("\n", " ").replace("\r", " ")


class DrawingML(Dialect):
    """The text of slides, charts and diagrams."""

    prefixes = PREFIXES
    paragraphs = frozenset({"a:p"})
    plain_texts = frozenset({"p:text", "c:v"})  # A comment, and a chart's label.
    descriptions = frozenset({"p:cNvPr"})
    kept = frozenset({"c:numCache", "c:numLit"})

    def read(self, paragraph: Element) -> list[Item]:
        items = []
        for child in paragraph.elements:
            if child.name != "a:r":  # A field or a formula is an object.
                items.append(Item(_KINDS.get(child.name, Kind.OBJECT), (child.span,)))
            elif (text := child.find("a:t")) and text.children:
                items.append(Item.of_text(on_one_line(text.text), _formatting(child, text)))
        return items

    def spell(self, text: str, paragraph: Element, after_space: bool) -> str:
        return text


def _formatting(run: Element, text: Element) -> Formatting:
    properties = run.find("a:rPr")
    font = properties and properties.find("a:latin")
    baseline = properties.attributes.get("baseline", "0") if properties else "0"
    return Formatting(
        look_of(properties),
        ((run.start, text.content[0]),),
        ((text.content_end, run.end),),
        typeface_of(font=font.attributes.get("typeface", "") if font else ""),
        superscript=baseline[:1] not in "-0",
    )
