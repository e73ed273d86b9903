"""Find a label's mnemonic, the sign before its access key: `&File`, `A_ppearance`.

The model reads the label without the sign, and `model.output.mnemonics` puts it back. Tags inside a
word of plain text, as in `<u>S</u>ave`, are taken off and put back in the same way.
"""

from collections.abc import Callable
from typing import NamedTuple

import regex

from model.text.lexicon import Lexicon
from model.text.tokens import Kind, Token, merge_spans, normalise

# All of these were set by judgement.
_MAX_LABEL_WORDS, _MAX_LABEL_LENGTH = 12, 200
"""A longer text is prose, and is not searched for a mnemonic."""
_MIN_WORD = 3
"""Fewer letters beside a sign are as likely to be part of a word as to be one."""

_INLINE = regex.compile(
    r"""
    (?<! [\w&%$@{<\\='’] | \w[./] )         # Not in a placeholder, a tag or a path.
    (?P<before> [\p{L}'’]*+ ) (?P<prefix> [_&] )
    (?P<after> \p{L} [\p{L}\p{M}]*+ (?: ['’] \p{L}++ )? )
    (?! [\w=@(}>&] | [./]\w | (?<=&\w+) ; ) # Nor before the rest of one, or of an entity.
    """,
    regex.VERBOSE,
)
_TAGGED = regex.compile(
    r"""
    [^<]*? (?<!\w)
    (?P<word>
        (?P<before> \p{L}*+ ) (?P<prefix> < (?P<name> \w++ ) [^<>%{]*+ > )
        (?P<key> \p{L}++ ) (?P<suffix> </ (?P=name) > ) (?P<after> \p{L}*+ )
    )
    [^<]*+
    """,
    regex.VERBOSE,
)
"""A sentence whose only tags are a pair around letters."""
_APPENDED = regex.compile(r"\([_&][A-Z0-9]\)")


class Mnemonic(NamedTuple):
    offset: int
    """Where its prefix stands in the text."""
    prefix: str
    """`_` in GTK, `&` in Qt and Windows, or a start tag."""
    key: str
    """The letter after it, or all the letters up to the end tag."""
    suffix: str = ""
    """That end tag."""


def read_mnemonics(
    text: str, tokens: list[Token], lexicon: Lexicon
) -> tuple[list[Token], list[Mnemonic]]:
    """Return a sentence's tokens, with one for each word that has a mnemonic, and the mnemonics."""
    start, end = tokens[0].start, tokens[-1].end
    label = text[start:end]
    if "</" in label and (tagged := _TAGGED.fullmatch(text, start, end)):
        return _read_tagged_word(text, tokens, tagged, lexicon)
    if not (("&" in label or "_" in label) and _is_short(label)):
        return tokens, []
    is_label = tokens[-1].text != "." and not label[0].islower()
    spans = {(token.start, token.end) for token in tokens if token.kind is Kind.WORD}
    found = {
        match.span(): Mnemonic(match.start("prefix"), match["prefix"], match["after"][0])
        for match in _INLINE.finditer(text, start, end)
        if match.span() not in spans and _is_mnemonic(match, is_label, lexicon)
    }
    tokens = merge_spans(text, tokens, found, Kind.WORD)
    words = [token for token in tokens if (token.start, token.end) in found]
    for word in words:
        word.form = word.spelling
    return tokens, [found[word.start, word.end] for word in words]


def _read_tagged_word(
    text: str, tokens: list[Token], tagged: regex.Match[str], lexicon: Lexicon
) -> tuple[list[Token], list[Mnemonic]]:
    """Make one token of a known word that tags cut into parts."""
    form = normalise("".join(tagged.group("before", "key", "after")))
    if (tagged["before"] or tagged["after"]) and lexicon.knows(form):
        merged = merge_spans(text, tokens, [tagged.span("word")], Kind.WORD)
        for token in merged:
            if (token.start, token.end) == tagged.span("word"):
                token.form = form
                parts = tagged.group("prefix", "key", "suffix")
                return merged, [Mnemonic(tagged.start("prefix"), *parts)]
    return tokens, []


def without_mnemonic(label: str, is_label: Callable[[str, str], bool]) -> str:
    """Return a label without its mnemonic, if it has exactly one. This needs no model.

    Where a word such as `hi_dden` could be an identifier, `is_label` decides. It is given the word
    with and without the prefix.
    """
    if _APPENDED.search(label):
        return _APPENDED.sub("", label, count=1)
    found = []
    for match in _INLINE.finditer(label) if _is_short(label) else ():
        before, prefix, after = match.group("before", "prefix", "after")
        plain = not before or ((before + after).istitle() and after.islower())
        acronyms = before.isupper() and after.isupper()  # R&D, MAX_SIZE
        if plain or (not acronyms and (prefix == "&" or is_label(match[0], before + after))):
            found.append(match.start("prefix"))
    return label[: found[0]] + label[found[0] + 1 :] if len(found) == 1 else label


def _is_short(label: str) -> bool:
    return len(label) <= _MAX_LABEL_LENGTH and len(label.split()) <= _MAX_LABEL_WORDS


def _is_mnemonic(match: regex.Match[str], is_label: bool, lexicon: Lexicon) -> bool:
    """Tell a mnemonic from an identifier (`_id`, `log_in`) and from `R&D` or `salt&pepper`."""
    before, prefix, after = match.group("before", "prefix", "after")
    word = before + after
    if not before:
        if after.islower():
            is_word = len(word) >= _MIN_WORD or lexicon.is_function_word(word)
            return is_label and is_word and lexicon.knows(word)
        return (prefix == "&" and word.isupper()) or word[1:].islower() or len(word) < _MIN_WORD
    if not after.islower():
        return (
            prefix == "&"
            and len(word) > _MIN_WORD
            and word.isupper()
            and lexicon.source.knows(word)
        )
    two_words = all(
        len(part) >= _MIN_WORD and lexicon.source.knows(part) for part in (before, after)
    )
    if lexicon.knows(word):
        return prefix == "&" or word[0].isupper() or (is_label and not two_words)
    return word[0].isupper() and not two_words
