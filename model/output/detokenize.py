"""Join repaired words into a text, and find the hypothesis's pieces in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import regex

from model.output.words import OutputWord
from model.text.marks import QUOTE, is_mark
from model.text.spans import Span
from model.text.tokens import Kind, Token, tokenize

_CLEAR_END = regex.compile(r"[.,]?(?: |$)")
"""What can follow a protected span without being read as more of it."""


def join_words(words: list[OutputWord]) -> tuple[str, list[Token]]:
    """Return the text of the words, and a token with its offsets for each of them.

    A protected span that would read as one number or name with a neighbour is set off by spaces.
    That can remove a hyphen from `words`.
    """
    text, tokens = _concatenate(words)
    fused = _fused_spans(words, text, tokens)
    for word in fused:
        _set_off(words, words.index(word))
    return _concatenate(words) if fused else (text, tokens)


def move_spans(
    spans: Sequence[Span], words: Sequence[OutputWord], tokens: Sequence[Token]
) -> list[Span]:
    """Map each piece's span from the text that the model spelled to the repaired text.

    `words` have their offsets in the first, and `tokens` in the second. A piece whose words were
    all cut gets an empty span.
    """
    kept = sorted(
        ((word, token) for word, token in zip(words, tokens, strict=True) if word.start < word.end),
        key=lambda pair: pair[0].start,
    )
    starts, ends = [word.start for word, _ in kept], [word.end for word, _ in kept]
    moved, new_end = [], 0
    for start, end in spans[:-1]:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        new_start = new_end
        if start < end and first <= last:
            new_start = _move_offset(start, *kept[first])
            new_end = max(new_start, _move_offset(end, *kept[last]))
        moved.append((new_start, new_end))
    length = tokens[-1].end if tokens else 0
    return [*moved, (length, length)]


def _move_offset(offset: int, word: OutputWord, token: Token) -> int:
    if offset <= word.start:
        return token.start
    if offset >= word.end:
        return token.end
    return min(token.start + offset - word.start, token.end)


def _concatenate(words: Sequence[OutputWord]) -> tuple[str, list[Token]]:
    text, tokens = "", []
    for word in words:
        spaced = word.spaced or not text
        text += word.space + word.text if word.spaced and text else word.text
        start = len(text) - len(word.text)
        tokens.append(Token(start, len(text), word.text, word.form, word.kind, spaced))
    return text, tokens


def _fused_spans(
    words: Sequence[OutputWord], text: str, tokens: Sequence[Token]
) -> list[OutputWord]:
    """Return the protected spans that tokenise differently in `text` than they do alone."""
    touching = [
        (word, token)
        for word, token in zip(words, tokens, strict=True)
        if word.copied
        and word.protected
        and not (token.spaced and _CLEAR_END.match(text, token.end))
    ]
    if not touching:
        return []
    # A tag or a code that stands as a mark touched its neighbours in the source too.
    reread = tokenize("".join(_blanked(words, tokens)))
    starts, ends = [token.start for token in reread], [token.end for token in reread]
    fused = []
    for word, token in touching:
        overlapping = reread[bisect_right(ends, token.start) : bisect_left(starts, token.end)]
        if [each.text for each in overlapping] != [each.text for each in tokenize(token.text)]:
            fused.append(word)
    return fused


def _blanked(words: Sequence[OutputWord], tokens: Sequence[Token]) -> Iterator[str]:
    """Yield the text of each word with its space, but quotation marks in place of each mark's."""
    for word, token in zip(words, tokens, strict=True):
        space = " " * (token.spaced and token.start > 0)
        yield space + (
            QUOTE * len(word.text)
            if word.copied and len(word.text) > 1 and is_mark(word)
            else word.text
        )


def _set_off(words: list[OutputWord], index: int) -> None:
    """Put spaces around a word. A compound's hyphen goes, and closing punctuation stays close."""
    words[index].spaced = True
    after = words[index + 1 : index + 3]
    if len(after) == 2 and after[0].text == "-" and after[1].kind is Kind.WORD:
        del words[index + 1], after[0]
    if after and not (after[0].text in ",.;:!?)" and (len(after) == 1 or after[1].spaced)):
        after[0].spaced = True
