"""Draw an alignment as a standalone SVG: the source above, the target below, the links between.

A sentence is cut into blocks that no link leaves. Blocks wrap like the words of a paragraph, into
bands of two rows. A block too wide for a band gets one to itself, with its words slanted.
"""

import math
import unicodedata
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from xml.sax.saxutils import escape

import regex

from model.results import Alignment, Link, Word

# The light colours are attributes, so that a viewer without style sheets shows them too.
_STYLE = (
    "@media(prefers-color-scheme:dark){"
    ".luong .paper{fill:#15171c}.luong .words{fill:#e9ebf0}"
    ".luong .unlinked{fill:#9298a6}.luong .links{stroke:#8fa4ff}}"
)
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'"
)
"""The policy for a reply that is a drawing. It allows the style sheet above, and nothing else."""

# The layout, in pixels. It was chosen by eye.
_FONT = 16
_MARGIN = 24
_WIDTH = 860
"""The width of a band. With the margins, it is about what a README shows without scaling."""
_SPACE = 14
_LINE = 24
_LINK_HEIGHT = 64
_BAND_GAP = 28
_SLANT = 50
"""In degrees."""
_SLANTED_PITCH = 21
"""The least distance from one slanted word to the next."""
_MAX_LABEL = 300
"""A wider word ends in an ellipsis, and is whole in its tooltip."""
_WORDS_IN_TITLE = 40

_UNSHOWABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")
_GRAPHEME = regex.compile(r"\X")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]")

_Block = tuple[range, range]
"""Indices of source words, and of target words."""


@dataclass(slots=True)
class _Label:
    """A word, and the point where its links end."""

    word: str
    shown: str
    width: float
    reach: int = 0
    """One past the last word that it is linked to on the other side; 0 if it has no link."""
    x: float = 0
    y: float = 0
    slanted: bool = False

    @property
    def right(self) -> float:
        return self.x + self.width * (math.cos(math.radians(_SLANT)) if self.slanted else 0.5)


def draw(alignment: Alignment) -> str:
    source = [_label(word.text) for word in alignment.source_words]
    target = [_label(word.text) for word in alignment.target_words]
    for link in alignment.links:
        above, below = source[link.source_index], target[link.target_index]
        above.reach = max(above.reach, link.target_index + 1)
        below.reach = max(below.reach, link.source_index + 1)

    bottom = float(_MARGIN - _BAND_GAP)
    for sentence in _sentences(alignment):
        blocks = [
            (source[above.start : above.stop], target[below.start : below.stop])
            for above, below in _blocks(sentence, source, target)
        ]
        for band in _wrap(blocks):
            bottom = _lay_out_band(band, bottom + _BAND_GAP)
    width = math.ceil(max((label.right for label in source + target), default=0)) + _MARGIN
    height = math.ceil(max(bottom, 0)) + _MARGIN

    title = f"Word alignment of “{_quote(source)}” and “{_quote(target)}”"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="luong" role="img" width="{width}" '
            f'height="{height}" viewBox="0 0 {width} {height}">',
            f"<title>{escape(title)}</title>",
            f"<style>{_STYLE}</style>",
            f'<rect class="paper" width="{width}" height="{height}" rx="10" fill="#fff"/>',
            '<g class="links" fill="none" stroke="#3d56d6" stroke-linecap="round">',
            *(_curve(link, source, target) for link in alignment.links),
            "</g>",
            f'<g class="words" fill="#1a1d26" font-size="{_FONT}" text-anchor="middle" '
            'font-family="system-ui, Segoe UI, Helvetica, Arial, sans-serif">',
            *(_text(label, above=True) for label in source),
            *(_text(label, above=False) for label in target),
            "</g>",
            "</svg>\n",
        ]
    )


def _label(word: str) -> _Label:
    word = _UNSHOWABLE.sub("\ufffd", word)
    width = 0.0
    for grapheme in _GRAPHEME.finditer(word):
        if width > _MAX_LABEL:
            return _Label(word, f"{word[: grapheme.start()]}…", width + _FONT)
        width += _FONT * _ems(grapheme[0])
    return _Label(word, word, width)


def _ems(grapheme: str) -> float:
    """Estimate a grapheme's width in ems. It errs on the wide side, as the font is the viewer's."""
    first = grapheme[0]
    if _EMOJI.search(grapheme):
        return 1.3
    if first in "mwMW@%—…" or unicodedata.east_asian_width(first) in "WF":
        return 1.0
    if first in "fijlrtI.,:;!'’()[]/-":
        return 0.38
    if first.isascii():
        return 0.74 if first.isupper() else 0.62
    return 0.75 * max(1, sum(unicodedata.category(part) != "Mn" for part in grapheme))


def _sentences(alignment: Alignment) -> Iterator[_Block]:
    """Yield the source words and the target words of each sentence."""

    def first(words: Sequence[Word], offset: int) -> int:
        return bisect_left(words, offset, key=lambda word: word.start)

    source, target = alignment.source_words, alignment.target_words
    starts = [
        (first(source, pair.source_span[0]), first(target, pair.target_span[0]))
        for pair in alignment.sentences[1:]
    ]
    for (i, j), (next_i, next_j) in pairwise([(0, 0), *starts, (len(source), len(target))]):
        yield range(i, next_i), range(j, next_j)


def _blocks(sentence: _Block, source: list[_Label], target: list[_Label]) -> Iterator[_Block]:
    """Cut a sentence into the shortest runs of both sides, in order, that no link leaves."""
    above, below = sentence
    i, j = above.start, below.start
    while i < above.stop or j < below.stop:
        start_i, start_j = i, j
        # Unlinked words make a block of their own. Otherwise it starts with a word of each side.
        end_i = i + 1 if i < above.stop and not source[i].reach else i
        end_j = j + 1 if j < below.stop and not target[j].reach else j
        if (end_i, end_j) == (i, j):
            end_i, end_j = min(i + 1, above.stop), min(j + 1, below.stop)
        # It grows until it holds every word that one of its words is linked to.
        while i < end_i or j < end_j:
            if i < end_i:
                i, end_j = i + 1, max(end_j, min(source[i].reach, below.stop))
            else:
                j, end_i = j + 1, max(end_i, min(target[j].reach, above.stop))
        yield range(start_i, i), range(start_j, j)


_Rows = tuple[list[_Label], list[_Label]]


def _row_width(row: list[_Label]) -> float:
    return sum(label.width + _SPACE for label in row)


def _block_width(block: _Rows) -> float:
    return max(map(_row_width, block))


def _wrap(blocks: list[_Rows]) -> Iterator[list[_Rows]]:
    """Group blocks into bands of about equal width. Punctuation stays with what it follows."""
    widths = [_block_width(block) for block in blocks]
    left = sum(widths)
    band: list[_Rows] = []
    used = share = 0.0
    for block, width in zip(blocks, widths, strict=True):
        is_punctuation = width <= 2 * _SPACE and used <= _WIDTH
        if band and not is_punctuation and (used >= share or used + width > _WIDTH):
            yield band
            band, used = [], 0.0
        if not band:
            share = left / math.ceil(left / _WIDTH)
        band.append(block)
        used, left = used + width, left - width
    if band:
        yield band


def _lay_out_band(band: list[_Rows], top: float) -> float:
    """Give each label its point, and return the bottom of the band."""
    source = [label for above, _ in band for label in above]
    target = [label for _, below in band for label in below]
    slanted = any(_block_width(block) > _WIDTH for block in band)
    if slanted:
        _slant(source, target)
    else:
        _spread(band)

    def height(row: list[_Label]) -> float:
        longest = max((label.width for label in row if slanted), default=0)
        return _LINE + longest * math.sin(math.radians(_SLANT))

    upper = top + height(source)
    lower = upper + _LINK_HEIGHT * (2 if slanted else 1)
    for row, y in ((source, upper), (target, lower)):
        for label in row:
            label.y = y
    return lower + height(target)


def _spread(band: list[_Rows]) -> None:
    """Set each label's x. A block's rows get one width, so a word stands over its only partner."""
    left = _MARGIN - _SPACE / 2
    for block in band:
        width = _block_width(block)
        for row in filter(None, block):
            x, slack = left, (width - _row_width(row)) / len(row)
            for label in row:
                room = label.width + _SPACE + slack
                label.x, x = x + room / 2, x + room
        left += width


def _slant(*rows: list[_Label]) -> None:
    """Set each label's x for slanted words, which are spread evenly over the band."""
    width = max(_WIDTH - 2 * _MARGIN, _SLANTED_PITCH * max(map(len, rows)))
    for row in rows:
        for index, label in enumerate(row):
            label.x, label.slanted = _MARGIN + width * (index + 0.5) / len(row), True


def _curve(link: Link, source: list[_Label], target: list[_Label]) -> str:
    a, b = source[link.source_index], target[link.target_index]
    bend = (b.y - a.y) / 3
    return (
        f'<path d="M{a.x:.0f} {a.y:.0f}C{a.x:.0f} {a.y + bend:.0f} {b.x:.0f} {b.y - bend:.0f} '
        f'{b.x:.0f} {b.y:.0f}" stroke-width="{0.8 + 1.6 * link.weight:.1f}" '
        f'stroke-opacity="{0.25 + 0.65 * link.weight:.2f}">'
        f"<title>{escape(a.shown)} – {escape(b.shown)}: {link.weight:.2f}</title></path>"
    )


def _text(label: _Label, *, above: bool) -> str:
    if label.slanted:
        y, angle = (label.y - 8, -_SLANT) if above else (label.y + 8, _SLANT)
        position = (
            f'transform="translate({label.x:.0f} {y:.0f}) rotate({angle})" '
            'y="5" text-anchor="start"'
        )
    else:
        position = f'x="{label.x:.0f}" y="{label.y + (-9 if above else 20):.0f}"'
    colour = "" if label.reach else ' class="unlinked" fill="#6b7180"'
    tooltip = "" if label.shown == label.word else f"<title>{escape(label.word)}</title>"
    return f"<text {position}{colour}>{escape(label.shown)}{tooltip}</text>"


def _quote(row: list[_Label]) -> str:
    words = " ".join(label.shown for label in row[:_WORDS_IN_TITLE])
    return f"{words} …" if len(row) > _WORDS_IN_TITLE else words
