"""Translate an Android `strings.xml`: its strings, and the items of its arrays and plurals.

A value is written in two syntaxes at once. Inside XML's, Android has backslash escapes, and it
collapses white space except between double quotes.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

from model.files.base import Extraction, InputFile, Segment
from model.files.content import transcode
from model.files.splicing import Element, read_elements, splice
from model.files.tagged import SizeCheck, Tag, TaggedText, paired
from model.formats.encoding import declared_xml_encoding
from model.results import Result
from model.text.spans import Span

_LISTS = "string-array", "plurals"
_WRAPPED = re.compile(r"(\s*+<!\[CDATA\[)((?:(?!\]\]>).)*+)\]\]>\s*+\Z", re.DOTALL)
_QUOTED = re.compile(r'"(?:[^"\\<]++|\\.)*+"', re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_PART = re.compile(
    r"""
    (?P<tag> <!--.*?--> | <(?:[^>"']++|"[^"]*+"|'[^']*+')*+>
           | &lt;/?[A-Za-z] (?:(?!&[lg]t;)[^<>]){0,2000}+ (?:>|&gt;) )
  | (?P<codes>(?:\\u[0-9A-Fa-f]{4})++)
  | \\(?P<escaped>&[^;]++;|[^<])
  | (?P<quote>"|&quot;)
  | (?P<space>[ \t\r\n]++)
  | (?P<text>&[^;]++;|[^<&\\"\s]++|.)
    """,
    re.VERBOSE | re.DOTALL,
)
_NEEDS_ESCAPE = re.compile("""[\\\\'"\0-\x1f\x7f-\xa0\u2028\u2029\ufffe\uffff]""")
_COLLAPSIBLE = re.compile(r"\A | \Z|(?<= ) ")
_ESCAPES = {"\n": "n", "\t": "t", "\\": "\\", "'": "'", '"': '"'}


@dataclass(frozen=True, slots=True)
class _Value:
    span: Span
    """Its bytes in the file, inside any CDATA section or quotes that enclose all of it."""
    string: TaggedText
    in_cdata: bool
    in_quotes: bool
    segment: Segment

    def write(self, translation: str) -> bytes:
        written = self.string.with_translation(translation).write(_escape)
        if not self.in_quotes:
            written = _COLLAPSIBLE.sub(r"\\u0020", written)
        if written.startswith(("@", "?")):
            written = "\\" + written
        if self.in_cdata:
            written = html.unescape(written).replace("]]>", "]]\\u003e")
        return written.encode()


def extract(file: InputFile) -> Extraction:
    file.limits.check_whole(len(file.data), "Android strings")
    content = transcode(file, declared_xml_encoding(file.data))
    values: list[_Value] = []
    locale, size = None, SizeCheck()
    for element, root in _translatable(content.data, file.name):
        values.append(_read_value(element, size))
        locale = locale if len(values) > 1 else root.value_span("tools:locale")
        file.limits.check(segments=len(values))

    def merge(results: Sequence[Result], target: str) -> bytes:
        edits = [
            (value.span, value.write(result.text))
            for value, result in zip(values, results, strict=True)
            if result.text != value.segment.text
        ]
        if locale and edits:
            edits.append((locale, target.encode()))
        return content.encode(splice(content.data, edits))

    return Extraction([value.segment for value in values], merge)


def _translatable(data: bytes, name: str) -> Iterator[tuple[Element, Element]]:
    """Yield each element whose content is text for the user, with the root."""
    for element, ancestors in read_elements(data, name, lambda e: e.name in ("string", "item")):
        if not ancestors:
            continue
        is_string = element.name == "string" or element.attributes.get("type") == "string"
        wanted = all(e.attributes.get("translatable") != "false" for e in (*ancestors, element))
        text = element.text.strip()
        is_reference = text.startswith(("@", "?"))
        if (is_string or ancestors[-1].name in _LISTS) and wanted and text and not is_reference:
            yield element, ancestors[0]


def _read_value(element: Element, size: SizeCheck) -> _Value:
    start, end = element.content
    written = element.data[start:end].decode()
    size.add(written)
    if wrapped := _WRAPPED.match(written):
        start, written = start + len(wrapped[1].encode()), wrapped[2]
    start += len(written) - len(written := written.lstrip(" \t\r\n"))
    written = re.sub(r"(?<![\\ \t\r\n])[ \t\r\n]+\Z", "", written)
    in_quotes = bool(_QUOTED.fullmatch(written))
    span = start + in_quotes, start + len(written.encode()) - in_quotes
    as_xml = escape(written) if wrapped else _CDATA.sub(lambda part: escape(part[1]), written)
    string = _unescape(as_xml)
    return _Value(span, string, bool(wrapped), in_quotes, string.segment(f"line {element.line}"))


def _unescape(written: str) -> TaggedText:
    """Return what an app shows for a value. Escaped HTML, like `&lt;b&gt;`, counts as tags."""
    parts, tags = [], []
    length, quoted = 0, False
    for part in _PART.finditer(written):
        shown = ""
        match part.lastgroup:
            case "tag":
                tags.append(Tag.read(length, part[0]))
            case "quote":
                quoted = not quoted
            case "space":
                shown = part[0] if quoted else " "
            case "codes":  # An emoji takes two of them.
                shown = bytes.fromhex(part[0].replace("\\u", "")).decode("utf-16-be", "replace")
            case "escaped":
                shown = {"n": "\n", "t": "\t"}.get(part["escaped"], html.unescape(part["escaped"]))
            case _:
                shown = html.unescape(part[0])
        parts.append(shown)
        length += len(shown)
    return TaggedText("".join(parts), paired(tags))


def _escape(text: str) -> str:
    def spell(match: re.Match[str]) -> str:
        return "\\" + _ESCAPES.get(match[0], f"u{ord(match[0]):04X}")

    return escape(_NEEDS_ESCAPE.sub(spell, text))
