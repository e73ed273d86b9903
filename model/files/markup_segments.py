"""Make a segment of each paragraph of an HTML, XML or Markdown file, and merge the translations.

A segment is a little HTML in which each piece of the paragraph's markup is just a number:

    See [the **new** guide](https://example.org) or run `make`.
    <p>See <t2>the <t5>new</t5> guide</t2> or run <t14 translate=no></t14>.</p>

So it means the same without the rest of the file, and stays small whatever the tags hold.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape, unescape
from itertools import chain

from model.errors import DataError, RequestError, SizeError
from model.files.base import MAX_CHARACTERS, Extraction, InputFile, Segment
from model.files.content import Transcoded
from model.markup.chunks import (
    LINE_ENDS,
    Chunk,
    Chunked,
    ChunkType,
    PackedChunks,
    body_length,
    count_line_breaks,
)
from model.markup.document import MarkupFormat, read_chunks
from model.markup.syntax import HTML
from model.markup.tree import SizeLimits
from model.markup.writing import Writer
from model.results import Result
from model.routing.route import UNKNOWN
from model.text.correspondence import is_sign_off

_STAND_INS = {
    ChunkType.EMBEDDED: "<t{0} translate=no></t{0}>",
    ChunkType.POINT: "<wbr id={0}>",
    ChunkType.MARKER: "<!--{0}-->",
    ChunkType.BLOCK: "<br id={0}> ",
}
_PART = re.compile(
    r"""<t(?P<embedded>\d+)[ ]translate=no></t\d+> | </t(?P<closing>\d+)>
      | <(?:t|wbr[ ]id=|!--|/fixed)(?P<tag>\d+)[^>]*> | <br[ ]id=(?P<br>\d+)>[ ]?
      | </?(?:p|pre)\b[^>]*>
      | &\#(?P<reference>\d+); | (?P<wrap>\n) | (?P<text>(?:[^<&\n]|&(?!\#))++)""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"\S \S++ \S*+(?<=[\w,-])\Z")
_EMBEDDED_BYTES = 500
"""Enough to tell one piece of code from another, without copying a picture. Set by judgement."""


def extract_paragraphs(file: InputFile, content: Transcoded, format: MarkupFormat) -> Extraction:
    """Return the extraction of a file, given its content in UTF-8."""
    try:
        source = read_chunks(content.data, format, limits=_size_limits(file.limits.characters))
    except SizeError as error:
        error.field = "file"
        raise
    except RequestError as error:
        raise DataError(f"{file.name} {error}") from error
    segments: list[Segment] = []
    for segment in _segments(source):
        segments.append(segment)
        file.limits.check(segments=len(segments))
    body = body_length(source.chunks)
    lines = array("i", chain.from_iterable(_lines(source)))
    source = replace(source, chunks=PackedChunks(source.chunks))

    def merge(results: Sequence[Result], target: str) -> bytes:
        def translated(start: int, end: int) -> Iterator[Chunk]:
            """Yield the translation of a range of the source's chunks."""
            placed = zip(lines[::2], lines[1::2], segments, results, strict=True)
            for first, last, segment, result in placed:
                if start <= first < end and result.text != segment.text:
                    yield from map(source.chunks.__getitem__, range(start, first))
                    yield from _from_html(result.text, source, first, last)
                    start = last
            yield from map(source.chunks.__getitem__, range(start, end))

        sources = (result.source for result in results if result.source not in (target, UNKNOWN))
        languages = (language, target) if (language := next(sources, None)) else None
        writer = Writer(source, languages, content.encoding.codec)
        return content.encode(
            writer.write(translated(0, body), translated(body, len(source.chunks)))
        )

    return Extraction(segments, merge)


def _segments(source: Chunked) -> Iterator[Segment]:
    line, counted = 1, 0
    for first, last in _lines(source):
        start = source.chunks[first - 1].end
        breaks = count_line_breaks(source.document, (min(counted, start), max(counted, start)))
        line, counted = line + (breaks if start > counted else -breaks), start
        html, embedded = _as_html(source, first, last), _embedded(source, first, last)
        yield Segment(html, f"line {line}", "html", line=line, embedded=embedded)


def _size_limits(characters: int) -> SizeLimits:
    """Return the limits on markup that go with one on text. By default each allows some 75 MB."""
    scale = max(characters, MAX_CHARACTERS)
    return SizeLimits(characters, elements=scale // 4, chunks=scale // 2, signs=scale * 3 // 5)


def _lines(source: Chunked) -> Iterator[tuple[int, int]]:
    """Yield the index range of each paragraph, or line of one, that has a letter or a digit."""
    first, chunks = 0, source.chunks
    for index, chunk in enumerate(chunks):
        if chunk.type in LINE_ENDS and not _may_wrap(source, index):
            if any(any(map(str.isalnum, part.text)) for part in chunks[first:index]):
                yield first, index
            first = index + 1


def _may_wrap(source: Chunked, index: int) -> bool:
    """Return whether a line's end is a `br` in HTML that follows unfinished text or a sign-off.

    The lines on both sides then share a segment, whose translation decides if they are a sentence.
    """
    chunk, before = source.chunks[index], source.chunks[index - 1]
    if not (chunk.text and chunk.scope.syntax is HTML and chunk.type is ChunkType.BLOCK):
        return False
    return source.is_br(chunk) and bool(_UNFINISHED.search(before.text) or is_sign_off(before.text))


def _partners(line: Sequence[Chunk]) -> dict[int, int]:
    """Return the index of each start tag's end tag, for those elements that are whole in a line."""
    partners, unclosed = {}, []
    for index, chunk in enumerate(line):
        if chunk.type is ChunkType.OPEN:
            unclosed.append(index)
        elif chunk.type is ChunkType.CLOSE and unclosed:
            partners[unclosed.pop()] = index
    return partners


def _embedded(source: Chunked, first: int, last: int) -> tuple[str, ...]:
    """Return how each embedded element of a line begins."""
    kept = (chunk for chunk in source.chunks[first:last] if chunk.type is ChunkType.EMBEDDED)
    spans = ((chunk.start, min(chunk.end, chunk.start + _EMBEDDED_BYTES)) for chunk in kept)
    return tuple(source.document[start:end].decode(errors="ignore") for start, end in spans)


def _as_html(source: Chunked, first: int, last: int) -> str:
    line, outside = source.chunks[first:last], source.chunks[first - 1].scope
    partners = _partners(line)
    openings = {closing: opening for opening, closing in partners.items()}
    parts = []
    for index, chunk in enumerate(line):
        if chunk.type is ChunkType.SPACE:
            spelling = source.document[chunk.start : chunk.end].decode()
            parts.append("\n" if source.has_line_break(chunk) else spelling)
        elif chunk.type is ChunkType.REFERENCE and len(chunk.text) == 1:
            parts.append(f"&#{ord(chunk.text)};")
        elif chunk.type in (ChunkType.TEXT, ChunkType.REFERENCE):
            parts.append(escape(chunk.text, quote=False))
        elif index in partners:
            parts.append(f"<t{index}{_language(chunk.scope.language)}>")
        elif index in openings:
            parts.append(f"</t{openings[index]}>")
        else:  # An end tag without a start tag is one that no other tag may pass.
            parts.append(_STAND_INS.get(chunk.type, "</fixed{0}>").format(index))
    language = _language(outside.language) if outside.language == line[-1].scope.language else ""
    if any(chunk.scope.keeps_lines for chunk in line):
        return f"<pre translate=yes{language}>{''.join(parts)}</pre>"
    return f"<p{language}>{''.join(parts)}</p>"


def _language(language: str) -> str:
    return f" lang={language}" if language else ""


def _from_html(translation: str, source: Chunked, first: int, last: int) -> Iterator[Chunk]:
    """Yield the chunks of a line's translation: its own markup, and new text."""
    line, scope = source.chunks[first:last], source.chunks[first - 1].scope
    partners = _partners(line)
    wraps = (c for c in line if c.type is ChunkType.SPACE and source.has_line_break(c))
    references = {
        chunk.text: chunk
        for chunk in line
        if chunk.type is ChunkType.REFERENCE and source.can_move(chunk)
    }
    for part in _PART.finditer(translation):
        chunk = text = None
        if number := part["embedded"] or part["tag"] or part["br"]:
            chunk = line[int(number)]
            scope = chunk.scope
        elif part["closing"]:
            chunk = line[partners[int(part["closing"])]]
            scope = chunk.scope
        elif part["reference"]:
            text = chr(int(part["reference"]))
            chunk = references.get(text)
        elif part["wrap"]:
            text, chunk = " ", next(wraps, None)
        elif part["text"]:
            text = unescape(part["text"])
        if chunk and chunk.scope.spells_like(scope):
            yield chunk
        elif text:
            yield Chunk(ChunkType.NEW, text, scope)
