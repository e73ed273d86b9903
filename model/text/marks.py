"""Quotation marks and brackets. The model says where they go, and the source which there are."""

import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import regex

from model.output.words import OutputWord, place, space_like_source
from model.text import protected
from model.text.tokens import Kind, Token

QUOTE = '"'
_DOUBLE = frozenset('"“”„«»「」')
_SINGLE = frozenset("'‘’‚‹›『』")
_BRACKETS = frozenset("()[]（）【】")
_EMPHASIS = frozenset(["*", "**", "***", "~~"])
_LINK = regex.compile(protected.LINK)
_TAG = regex.compile(protected.TAG)
_TAG_NAME = regex.compile(r".(/?)([\w:.-]+)")
_UNNAMED = regex.compile(protected.UNNAMED)
_CANDIDATES = _DOUBLE | _SINGLE | _EMPHASIS
_MARKS = _DOUBLE | _SINGLE | _BRACKETS

_STYLES = {  # Double marks, opening and closing, then single ones.
    "“”‘’": "en ko nl pt tr zh",
    "„“‚‘": "bg cs de et is lt sk sl",
    "„”‚’": "hr hu pl ro",
    "«»‹›": "ca el es fr it nb no ru uk",
    "「」『』": "ja",
}
_STYLE_OF = {tag: style for style, tags in _STYLES.items() for tag in tags.split()}


def pair_marks(tokens: Sequence[Token], target: str | None) -> None:
    """Give a line's pairs of typographic quotes the target's style. Straight ones stay straight.

    Tags and Markdown's emphasis and links enclose words too, so the model is shown them as marks.
    Between two slots it would take a word for part of a name, and leave it untranslated.
    """
    tags = [token for token in tokens if token.kind is Kind.VERBATIM and _TAG.search(token.text)]
    if _all_paired(tags):  # All or none, since a mark and a slot may change places.
        for tag in tags:
            tag.kind, tag.form = Kind.PUNCTUATION, QUOTE
    style = (
        _STYLE_OF.get(target or "") if any(token.kind is Kind.WORD for token in tokens) else None
    )
    waiting: dict[str, Token] = {}
    for index, token in enumerate(tokens):
        if token.kind is Kind.VERBATIM and _LINK.fullmatch(token.text):
            token.kind, token.form = Kind.PUNCTUATION, "]"
        if token.text not in _CANDIDATES:
            continue
        family = "'" if token.text in _SINGLE else '"' if token.text in _DOUBLE else token.text
        if family in waiting and (not token.spaced or token.text in "»›"):
            pair = waiting.pop(family), token
            for side, mark in enumerate(pair):
                if family in _EMPHASIS or mark.text in "«»‹›‚":
                    mark.kind, mark.form = Kind.PUNCTUATION, QUOTE
                if style and not (pair[0].text.isascii() or pair[1].text.isascii()):
                    mark.replacement = style[side + 2 * (family == "'")]
        elif _may_open(tokens, index):
            waiting[family] = token


def _all_paired(tags: Sequence[Token]) -> bool:
    """Whether they nest, and none is tied to other spans: by touching one, or by a `%s` in it."""
    opened: list[str] = []
    for tag in tags:
        match = _TAG.fullmatch(tag.text) and _TAG_NAME.match(tag.text)
        if not match or _UNNAMED.search(tag.text):
            return False
        closes, name = match.groups()
        if not closes:
            opened.append(name)
        elif not opened or opened.pop() != name:
            return False
    return not opened


def _may_open(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    if token.text in "«‹「『“„":
        return True
    free = token.spaced or tokens[index - 1].kind is Kind.PUNCTUATION
    return free and index + 1 < len(tokens) and not tokens[index + 1].spaced


def is_mark(token: Token) -> bool:
    return token.form in _MARKS and token.kind is Kind.PUNCTUATION


def keep_marks(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Have exactly the source's marks, in the source's order, where the model has put its own."""
    wanted, written = _find(source), _find(words)
    if not wanted and not written:
        return words
    placed = {}
    matcher = SequenceMatcher(None, [*wanted.values()], [*written.values()], autojunk=False)
    for i, j, size in matcher.get_matching_blocks():
        for origin, index in zip([*wanted][i : i + size], [*written][j : j + size], strict=True):
            placed[origin] = words[index] = OutputWord.copy_of(source, origin, words[index])
    surplus = [index for index in written if not words[index].copied]
    for index in surplus:
        if words[index].spaced and index + 1 < len(words):
            words[index + 1].spaced = True
    words = [word for index, word in enumerate(words) if index not in surplus]

    first = 0
    for origin, mark in wanted.items():
        if origin not in placed:
            last = min((words.index(placed[o]) for o in placed if o > origin), default=len(words))
            placed[origin] = OutputWord.copy_of(source, origin)
            words.insert(_place(words, source, origin, mark, first, last), placed[origin])
        first = words.index(placed[origin]) + 1
    for (start, opening), (end, closing) in pairwise(wanted.items()):
        if opening.opens and not closing.opens and end == start + 2 and source[start + 1].protected:
            _enclose_span(words, placed, start + 1)
    for origin in wanted:
        space_like_source(words, words.index(placed[origin]), source)
    return words


def _enclose_span(words: list[OutputWord], marks: dict[int, OutputWord], origin: int) -> None:
    """Marks that hold only a protected span go with it, unless they would have to pass others."""
    opening, closing = marks[origin - 1], marks[origin + 1]
    span = next(word for word in words if word.copied and word.origin == origin)
    first, _, last = sorted(map(words.index, (opening, span, closing)))
    if sum(word in marks.values() for word in words[first : last + 1]) == 2:
        words[words.index(opening) + 1].spaced = True
        words.remove(opening)
        words.remove(closing)
        index = words.index(span)
        words[index : index + 1] = opening, span, closing


class _Mark(NamedTuple):
    family: str
    opens: bool


def _find(tokens: Sequence[Token]) -> dict[int, _Mark]:
    """The marks, by index. The apostrophes of `the dogs' bowls` and `the 90's` are none."""
    marks, quoting = {}, False
    for index, token in enumerate(tokens):
        if not is_mark(token):
            continue
        if token.form in _BRACKETS:
            bracket = unicodedata.normalize("NFKC", token.form)
            marks[index] = _Mark(bracket, bracket in "([【")
            continue
        before = tokens[index - 1] if index and not token.spaced else None
        after = next((t for t in tokens[index + 1 : index + 2] if not t.spaced), None)
        if token.form in _SINGLE:
            possessive = before and (
                (after and after.text in "sS") or (not quoting and before.text[-1] in "sSxzß")
            )
            if possessive and not token.replacement:
                continue
            quoting = not quoting
        leans = after and (not before or after.kind is not Kind.PUNCTUATION)
        marks[index] = _Mark(QUOTE, bool(leans) or (token.text == "«" and not before))
    return marks


def _place(
    words: Sequence[OutputWord],
    source: Sequence[Token],
    origin: int,
    mark: _Mark,
    first: int,
    last: int,
) -> int:
    """Where a mark that the model left out goes. It encloses a word, if there is one to enclose."""
    if all(token.kind is Kind.PUNCTUATION for token in source[:origin]):
        return first
    free = [index for index in range(first, last) if words[index].kind is not Kind.PUNCTUATION]
    if not free:
        return first
    if mark.opens:
        return place(words, origin, first, free[-1], late=True)
    if all(token.kind is Kind.PUNCTUATION for token in source[origin:]):
        after_stop = source[origin - 1].kind is Kind.PUNCTUATION and origin + 1 == len(source)
        return last if after_stop else free[-1] + 1
    return place(words, origin, free[0] + 1, last)
