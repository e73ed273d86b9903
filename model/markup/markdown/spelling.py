"""Write a translated paragraph of Markdown so that it has its markup, and no other.

Whether a sign is markup depends on all that is around it, and a needless backslash spoils text for
those who edit it. So the plainest spelling is tried first, and is parsed to see if it will do:

1. Only what would always be misread is escaped.
2. Every sign that can be markup is escaped, except in addresses and in `snake_case`.
3. Those are escaped too, and emphasis is written as HTML, which can stand anywhere.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import regex

from model.markup import syntax
from model.markup.chunks import TEXTUAL, Chunk, Chunked, ChunkType, encode, escaped
from model.markup.markdown.parser import LATER_PREFIX, PICTURE, MarkType, read_blocks
from model.markup.syntax import PUNCTUATION, Syntax

# A text that begins a line is matched with a line break before it. The rules for such a text are
# needed because a paragraph is checked without the list or the quote that it may stand in.
_ALWAYS = rf"""
      \\ (?= {PUNCTUATION} | \Z ) | & (?= \#?\w+; )
    | (?<= \n \d{{1,9}} ) [.)] (?= \s | \Z )
    | (?<= \n ) (?: [-+*] (?= [\s*-] | \Z ) | \[ (?= [ xX]\] | ! ) )
"""
_SIGNS = r"[*`\[\]<~$|] | ! \Z | \A [(:] | (?<= \n ) [\#>=+:-] | \# (?= \#* \s* \Z )"
_ADDRESS = r"https?:// [^\s<\\&|]++ (*SKIP)(*FAIL)"
_SPECIAL = tuple(
    regex.compile(pattern, regex.VERBOSE)
    for pattern in (
        _ALWAYS,
        rf"{_ALWAYS} | {_ADDRESS} | {_SIGNS} | (?<! [^\W_] ) _ | _ (?! [^\W_] )",
        rf"{_ALWAYS} | {_SIGNS} | _",
    )
)

_FRAMES = {
    syntax.PARAGRAPH: (b"", b""),
    syntax.HEADING: (b"# ", b""),
    syntax.CELL: (b"|", b"|\n|-|"),
}
"""What is put around each kind of text in order to parse it on its own."""
_BEGINS_MARK = re.compile(rb"[*_~`$\]]|\[(?!!|\[?_?TOC)|!\[|<(?!%|\?\s)")
_DOUBTFUL_TILDES = re.compile(r"[^\W_]~[~\0](?:_|[^\w\s])|(?:_|[^\w\s])[~\0]~[^\W_]")
"""Tildes that some parsers strike text out with and others do not.

They open between a letter and a sign, or close between a sign and a letter. A NUL stands for the
inner tilde of a mark, which tells one that opens from one that closes.
"""
_WOULD_FUSE = re.compile(rb"``|\$\$|\]\\?\[")
"""The end of one mark and the start of what follows it, if the two would be read as one."""

_ELEMENTS = {b"*": b"em", b"_": b"em", b"**": b"strong", b"__": b"strong"}
_ELEMENTS |= {b"~": b"del", b"~~": b"del"}
_PLAIN = (ChunkType.TEXT, ChunkType.NEW)


def spell_markdown(paragraph: Sequence[Chunk], kind: Syntax, source: Chunked) -> list[Chunk]:
    """Return a changed paragraph, heading, cell or description with its text escaped."""
    chunks = [_with_label(chunk, source) for chunk in _join_texts(paragraph)]
    if kind is syntax.IMAGE_DESCRIPTION:  # It is shown without its markup.
        return [*_escape(chunks, _SPECIAL[1], kind, source)]
    for special in _SPECIAL[:2]:
        spelled = [*_escape(chunks, special, kind, source)]
        if _parses_as_meant(spelled, kind, source):
            return spelled
        chunks = [*_unwrap_before_markup(chunks, source)]
    return [*_as_html([*_escape(chunks, _SPECIAL[2], kind, source)], kind, source)]


def _join_texts(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    for is_plain, group in groupby(chunks, lambda chunk: chunk.type in _PLAIN):
        run = [*group]
        if not is_plain:
            yield from run
        elif text := "".join(chunk.text for chunk in run):
            yield Chunk(ChunkType.NEW, text, run[0].scope)


def _with_label(chunk: Chunk, source: Chunked) -> Chunk:
    """Give a link whose text was its label that label, so that it still finds its definition."""
    assert source.labels
    is_bracket = chunk.type in (ChunkType.CLOSE, ChunkType.FIXED)
    label = source.labels.implicit.get(chunk.start) if is_bracket else None
    return chunk.spelled(b"][%b]" % label) if label else chunk


def _spelling(chunk: Chunk, source: Chunked) -> bytes:
    if chunk.spelling is not None:
        return chunk.spelling
    return encode(chunk.text) if chunk.type in _PLAIN else source.document[chunk.start : chunk.end]


def _with_line_starts(
    chunks: Iterable[Chunk], kind: Syntax, source: Chunked
) -> Iterator[tuple[Chunk, bool]]:
    """Yield each chunk, and whether it stands where a block could begin."""
    begins_line = kind is syntax.PARAGRAPH
    for chunk in chunks:
        yield chunk, begins_line
        if chunk.type not in (ChunkType.SPACE, ChunkType.BREAK):
            begins_line = False
        elif chunk.spelling is None and source.has_line_break(chunk):
            begins_line = True


def _escape(
    chunks: Iterable[Chunk], special: regex.Pattern[str], kind: Syntax, source: Chunked
) -> Iterator[Chunk]:
    for chunk, begins_line in _with_line_starts(chunks, kind, source):
        if chunk.type is ChunkType.NEW:
            yield from escaped(chunk, special, before="\n" * begins_line)
        else:
            yield chunk


def _unwrap_before_markup(chunks: Sequence[Chunk], source: Chunked) -> Iterator[Chunk]:
    """Undo the line breaks before markup, which might begin a block at the start of a line."""
    for chunk, following in zip(chunks, [*chunks[1:], None], strict=True):
        is_wrap = chunk.type is ChunkType.SPACE and source.has_line_break(chunk)
        before_text = following and following.type in (ChunkType.NEW, ChunkType.REFERENCE)
        yield chunk.spelled(b" ") if is_wrap and not before_text else chunk


def _parses_as_meant(chunks: Sequence[Chunk], kind: Syntax, source: Chunked) -> bool:
    """Return whether the chunks make one block, in which just their markup is taken for markup."""
    assert source.labels
    prefix, suffix = _FRAMES[kind]
    text, is_markup = bytearray(prefix), bytearray(len(prefix))
    expected: set[tuple[int, bool]] = set()
    """Where marks have to begin, and whether they close an element."""
    for chunk in chunks:
        spelling = _without_context(chunk, source)
        is_plain = chunk.type in (ChunkType.TEXT, ChunkType.SPACE)
        if not is_plain and chunk.type is not ChunkType.BREAK and _BEGINS_MARK.match(spelling):
            expected.add((len(text), chunk.type is ChunkType.CLOSE and spelling[:1] != b"<"))
        text += spelling
        is_markup += bytes([not is_plain]) * len(spelling)
    block = next(read_blocks(bytes(text + suffix), labels=source.labels.defined), None)
    if not block or (block.syntax, block.start, block.end) != (kind, len(prefix), len(text)):
        return False
    for at, closes in expected:
        if text.startswith(b"~~", at):
            text[at if closes else at + 1] = 0
    if _DOUBTFUL_TILDES.search(text.decode(errors="replace")):
        return False
    marks = [mark for mark in block.marks if mark.type is not MarkType.WRAP]
    found = {(mark.start, mark.type is MarkType.CLOSE) for mark in marks}
    return expected <= found and not any(0 in is_markup[mark.start : mark.end] for mark in marks)


def _without_context(chunk: Chunk, source: Chunked) -> bytes:
    """Return a chunk's spelling without the prefixes of its lines, and with pictures cut short."""
    spelling = _spelling(chunk, source)
    if chunk.type is ChunkType.TEXT:
        return spelling
    # A tag's own `>` may be the first character of a line.
    end = len(spelling) - (chunk.type not in (ChunkType.SPACE, ChunkType.BREAK))
    return LATER_PREFIX.sub(b"", PICTURE.sub(rb"\1", spelling[:end])) + spelling[end:]


def _as_html(chunks: Sequence[Chunk], kind: Syntax, source: Chunked) -> Iterator[Chunk]:
    """Write emphasis as HTML, and keep other markup from the start of a line and from its like."""
    previous = b""
    following = [*(chunk.text for chunk in chunks[1:]), ""]
    for (chunk, begins_line), text_after in zip(
        _with_line_starts(chunks, kind, source), following, strict=False
    ):
        spelling = _spelling(chunk, source)
        is_delimiter = chunk.type in (ChunkType.OPEN, ChunkType.CLOSE)
        element = _ELEMENTS.get(spelling) if is_delimiter else None
        could_begin_block = not text_after.strip() if element else spelling[:1] in b"<` \t\r\n"
        if begins_line and spelling and could_begin_block:
            yield Chunk(ChunkType.FIXED, "", chunk.scope, spelling=b"&#32;")
        elif previous and _WOULD_FUSE.match(previous[-1:] + spelling[:2]):
            yield Chunk(ChunkType.FIXED, "", chunk.scope, spelling=b"<!---->")
        slash = b"/" if chunk.type is ChunkType.CLOSE else b""
        yield chunk.spelled(b"<%b%b>" % (slash, element)) if element else chunk
        previous = b"" if chunk.type in TEXTUAL else spelling
