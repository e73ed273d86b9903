"""Set apart what only decorates a sentence, so that it stays put: bullets, markers and emoji."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from model.text.case import TrueCaser
from model.text.conventions import SHARED_WORDS
from model.text.lexicon import Lexicon
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token, merge_spans

_RUN_OF_STOPS = regex.compile(r"[!?]{2,}|\.{4,}")
_MARKER = r"""
    (?: (?: \( (?= \w++ \) ) )? (?: [A-Za-z] | [ivx]{2,5} | [IVX]{2,5} | \d{1,2} ) [.)]
      | \[ [ xX] \]                                         # a box to tick
    )
"""
_LIST_MARKER = compile_pattern(
    rf"""
    (?: (?<= (?: ^ | [\t\n\r] ) [-*•>\ ]{{0,16}} )          # at the start of a line
      | (?<= \w\w [.!?:;] [ ] ) (?= [a-z]++ \. [ ] \p{{Lu}} )  # or between sentences
    )
    {_MARKER}
    (?= [ ]{{1,16}}+ (?! \p{{L}} \. | (?&after_ordinal) \b ) [^\s\d] )     # not `z. B.` or `1. Mai`
    """
)
_ORNAMENT = compile_pattern(
    rf"""
    {_MARKER}
  | (?! [\p{{Sc}}%] | (?&embedded) )      # These are part of what the sentence says.
    (?: (?&emoticon) | (?&emoji_code) | (?&emoji) | (?&sign) | [-–—·] )++
    """
)
"""A token that decorates a sentence if it stands at either end: a bullet, an emoji, a sign."""


def protect_list_markers(text: str, line: list[Token], lexicon: Lexicon) -> list[Token]:
    """Return a line's tokens with a protected span for each list marker, such as `i.` or `B)`.

    A capital and a full stop before a name are an initial instead.
    """
    if not any(token.text[-1] in ".)]" for token in line[:-1]):
        return line
    following = {token.end: after.form for token, after in pairwise(line)}
    spans = [
        marker.span()
        for marker in _LIST_MARKER.finditer(text, line[0].start, line[-1].end)
        if not (_is_initial(marker[0]) and _may_be_name(following.get(marker.end(), ""), lexicon))
    ]
    return merge_spans(text, line, spans, Kind.VERBATIM)


def split_off_ornaments(tokens: list[Token], cases: TrueCaser) -> Iterator[list[Token]]:
    """Yield a sentence apart from the ornaments before and after it.

    An ornament is a sign at either end, or anything before a capital that shows where the sentence
    begins, such as a heading's number or a log's timestamp.
    """
    words = [index for index, token in enumerate(tokens) if token.kind is Kind.WORD]
    start, end = 0, len(tokens)
    if words and words[0]:
        while start < words[0] and _is_ornament(tokens[start]):
            start += 1
        first = tokens[words[0]].form
        if cases.has_extra_capital(first) or first in SHARED_WORDS.capitalised_pronouns:
            lead = max((i for i in range(words[0] + 1) if tokens[i].spaced), default=0)
            start = max(start, lead)
    while words and tokens[end - 1].protected and _is_ornament(tokens[end - 1]):
        last = tokens[end - 1]
        if _RUN_OF_STOPS.fullmatch(last.text):
            # The model sees one stop, and the whole run comes out.
            last.kind, last.form = Kind.PUNCTUATION, "..." if "." in last.text else last.text[0]
        else:
            end -= 1
    yield from filter(None, (tokens[:start], tokens[start:end], tokens[end:]))


def _is_ornament(token: Token) -> bool:
    """Return whether a token may be one. A sign that the model sees as a mark encloses words."""
    return token.form == token.text and bool(_ORNAMENT.fullmatch(token.text))


def _is_initial(marker: str) -> bool:
    return len(marker) == 2 and marker[0].isupper() and marker[1] == "."


def _may_be_name(word: str, lexicon: Lexicon) -> bool:
    is_word = lexicon.source.has_extra_capital(word) or lexicon.is_translated(word)
    return word.istitle() and not is_word
