"""Split a text into lines, and each line into its prefix, its list marker and its body."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from model.text.conventions import SHARED_PATTERNS, SHARED_WORDS
from model.text.protected import compile_pattern
from model.text.spans import Span
from model.text.tokens import tokenize

HAN_AND_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}ー、。，！？"
"""What may be wrapped between any two characters, as the inside of a character class."""

SENTENCE_END = rf"""
    (?: [\p{{Sentence_Terminal}}…]
        (?<! \b (?i: {"|".join(sorted(SHARED_WORDS.abbreviations_never_last))} ) \.
           | \b (?: e\.g | i\.e | z\.[ ]?B | d\.[ ]?h ) \.
           | \b (?i: {SHARED_PATTERNS.before_ordinal} ) [ ] \d{{1,2}} \.
        )
        [\p{{Pe}}\p{{Pf}}\p{{Pi}}"'*_]{{0,4}}
    )
"""
"""A verbose pattern for a stop and its closing marks, unless it is surely an abbreviation's."""

_LINE = regex.compile(r"([^\n\r\v\f\x85\u2028\u2029]*+)(\r\n|.|\Z)", regex.DOTALL)
_PREFIX = r"""
    \ufeff? [ \t]*+ (?: > [ \t]*+ )*+                           # indentation and quoting
    (?: (?: [#]++ | //[/!]?+ | ;++ | -- | %++ ) [ \t]++ )?      # a comment's sign
"""
_MARKER = r"""
    (?P<marker>
        (?: [-*+•◦▪‣·–—] | /\*++ | \[ [ xX\d]{1,3} \] | \d{1,3} (?: \. \d{1,3} ){0,4} [.)]
          | \(? (?: [a-zA-Z] | [ivx]{2,4} | \d{1,3} ) \) | (?: [a-z] | [ivx]{2,4} ) \. (?! [ ]\w\. )
        )
        [ \t]++
    )?
"""
LINE_START = regex.compile(_PREFIX + _MARKER, regex.VERBOSE)
"""What comes before a line's words: indentation, quoting, a comment sign and a list marker."""
_STARRED_LINE_START = regex.compile(rf"{_PREFIX} (?: \* [ \t]++ )? {_MARKER}", regex.VERBOSE)
_GAP = regex.compile(r"(?: ++[|│](?= ))++ ++| {2,}+")
_ENDS_SENTENCE = regex.compile(
    rf"(?r) (?: {SENTENCE_END} | [:：] | \p{{So}}\ufe0f? | [:;]-?[()D] ) \Z", regex.VERBOSE
)
_TEMPLATE_BLOCK = compile_pattern("(?&template_block)")
_WIDE = regex.compile(f"[{HAN_AND_KANA}]")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a text, which has a prefix, a list marker, a body and an ending."""

    start: int
    marker: str
    """The list marker with the space after it, or "" if the line is no list item."""
    body: int
    end: int
    """Where the body ends, before any trailing space."""
    text: str
    """The body."""
    signs: str
    """The quoting and comment signs of the prefix, without its spaces."""
    indent: int
    """The column at which the prefix ends."""
    width: int
    """The column at which the body ends."""
    ending: str
    """The trailing space and the line break."""
    ends_sentence: bool
    """Whether it ends in a stop, a colon or an emoji."""
    gaps: list[Span]
    """The runs of spaces and the spaced bars in the body, except those inside a protected span."""
    starred: bool
    """Whether it is inside a `/* */` comment, where a leading `*` is no bullet."""
    in_template: bool
    """Whether it begins or ends inside a block of a template language, which is protected."""

    @property
    def is_item(self) -> bool:
        return bool(self.marker)

    @property
    def prefix_end(self) -> int:
        return self.body - len(self.marker)

    def column(self, offset: int) -> int:
        """Return the column of an offset in the body."""
        return self.width - (self.end - offset)


def read_lines(text: str) -> Iterator[Line]:
    """Yield the lines of a text. The last has no line break, and so may be empty."""
    starred = False
    template_edges = [edge for block in _TEMPLATE_BLOCK.finditer(text) for edge in block.span()]
    for match in _LINE.finditer(text):
        start, whole = match.start(), match[1].rstrip()
        lead = (_STARRED_LINE_START if starred else LINE_START).match(whole)
        assert lead, "all of it is optional"
        prefix, body = lead[0].removesuffix(lead["marker"] or ""), whole[lead.end() :]
        end = start + len(whole)
        in_template = _is_inside(start, template_edges) or _is_inside(end, template_edges)
        yield Line(
            start=start,
            marker=lead["marker"] or "",
            body=end - len(body),
            end=end,
            text=body,
            signs="".join(prefix.lstrip("\ufeff").split()),
            indent=len(prefix.lstrip("\ufeff").expandtabs()),
            width=len(whole.expandtabs()) + (0 if whole.isascii() else len(_WIDE.findall(whole))),
            ending=text[end : match.end()],
            ends_sentence=bool(_ENDS_SENTENCE.match(body)),
            gaps=[] if in_template else _gaps(text, end - len(body), end),
            starred=starred,
            in_template=in_template,
        )
        if not match[2]:
            return
        opening = whole.lstrip()
        starred = opening.startswith("*" if starred else "/*") and "*/" not in opening


def has_gap(text: str) -> bool:
    """Return whether a text has a run of spaces or a spaced bar. Most have none."""
    return bool(_GAP.search(text))


def _is_inside(offset: int, edges: Sequence[int]) -> bool:
    """Return whether an offset lies strictly within a span, given the edges of all in order."""
    index = bisect_left(edges, offset)
    return index % 2 == 1 and edges[index] != offset


def _gaps(text: str, start: int, end: int) -> list[Span]:
    gaps = [gap.span() for gap in _GAP.finditer(text, start, end)]
    if not gaps or not any(opener in text[start:end] for opener in "{`<[("):
        return gaps
    starts = {token.start for token in tokenize(text, start, end)}
    return [gap for gap in gaps if gap[1] in starts]
