"""PowerPoint's PPTX: slides, speaker notes, comments, charts, diagrams, and masters."""

import math
import posixpath
import re
from collections.abc import Iterator

from model.files.archive import Archive
from model.files.base import Extraction, InputFile
from model.files.office.language_tags import LanguageTags
from model.files.office.ooxml import DRAWINGS, PREFIXES, PROPERTIES, DrawingML, parts_by_root
from model.files.office.parts import Part, extract_parts
from model.files.splicing import Element

_PRESENTATION = "ppt/presentation.xml"
_BESIDE_SLIDES = DRAWINGS | {"notes": "notes", "cmLst": "comments"}
_MASTERS = {"sldMaster", "sldLayout", "notesMaster", "handoutMaster"}
_LANGUAGE = re.compile(rb"""<\w+:(?:r|defR|endParaR)Pr\b[^<>]*?\slang=["'](?P<tag>[\w-]+)""")


def extract(file: InputFile) -> Extraction:
    archive = Archive(file, "PPTX")
    slides = _slide_numbers(archive)
    parts = []
    for root, name in sorted(
        parts_by_root(archive, "ppt/"),
        key=lambda part: (slides.get(part[1], math.inf), part[0] != "sld"),
    ):
        slide = f"slide {slides[name]}" if name in slides else "no slide"
        if root == "sld":
            parts.append(Part(name, DrawingML, slide))
        elif root in _BESIDE_SLIDES:
            parts.append(Part(name, DrawingML, f"{slide}, {_BESIDE_SLIDES[root]}"))
        elif root in _MASTERS:
            parts.append(Part(name, _Master, "master"))
    tags = LanguageTags.read(archive, [_PRESENTATION, PROPERTIES], _LANGUAGE)
    return extract_parts(archive, parts, tags)


class _Master(DrawingML):
    """A master or a layout. Its prompts, such as `Click to edit`, show on no slide."""

    def wanted(self, element: Element) -> bool:
        return element.name == "p:sp" or super().wanted(element)

    def is_kept(self, element: Element) -> bool:
        placeholder = element.find("p:nvSpPr", "p:nvPr", "p:ph")
        return placeholder is not None and placeholder.attributes.get("type") not in ("ftr", "hdr")


def _slide_numbers(archive: Archive) -> dict[str, int]:
    """Return each slide's number by its part's name, and by those of the parts that it uses."""
    listed = archive.entries(_PRESENTATION, lambda element: element.name == "p:sldId", PREFIXES)
    related = dict(_relationships(archive, _PRESENTATION))
    numbers: dict[str, int] = {}
    for number, (entry, _) in enumerate(listed, 1):
        slide = related.get(entry.attributes.get("r:id", ""))
        if slide and slide not in numbers:
            numbers[slide] = number
            used = (name for _, name in _relationships(archive, slide) if "/slides/" not in name)
            numbers |= dict.fromkeys(filter(archive.heads.__contains__, used), number)
    return numbers


def _relationships(archive: Archive, part: str) -> Iterator[tuple[str, str]]:
    """Yield the identifier and the name of each part that a part refers to."""
    folder, base = posixpath.split(part)
    if (name := f"{folder}/_rels/{base}.rels") in archive.heads:
        for entry, _ in archive.entries(name, lambda element: "Target" in element.attributes):
            target = posixpath.join("/", folder, entry.attributes["Target"])
            yield entry.attributes.get("Id", ""), posixpath.normpath(target).lstrip("/")
