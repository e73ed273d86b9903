"""Move a label's mnemonic, its access key, to the translation: `A_ppearance`, `&File`."""

from collections.abc import Callable
from typing import NamedTuple

import regex

from model.text.tokens import Kind, tokenize

_MAX_LABEL_WORDS = 12
"""Set by judgement. A longer message is prose, and is not searched for a mnemonic."""
_INLINE = regex.compile(
    r"""
    (?<! [\w&%$@{<\\=] | \w[./] )           # Not in a placeholder, a tag or a path.
    (?P<before> [\p{L}'’]*+ ) (?P<prefix> [_&] ) (?P<after> \p{L} [\p{L}\p{M}]*+ )
    (?! [\w=@(}>] | [./]\w | (?<=&\w+) ; )  # Nor before the rest of one, or of an entity.
    """,
    regex.VERBOSE,
)
_APPENDED = regex.compile(r"\((?P<prefix>[_&])(?P<after>[A-Z0-9])\)")


class Mnemonic(NamedTuple):
    prefix: str
    """`_` in GTK, and `&` in Qt."""
    key: str


def without_mnemonic(
    label: str, is_label: Callable[[str, str], bool]
) -> tuple[str, Mnemonic | None]:
    """Return a label without its mnemonic's prefix, and the mnemonic if it has exactly one.

    Where a word such as `hi_dden` could be an identifier, `is_label` decides. It is given the word
    with and without the prefix.
    """
    if appended := _APPENDED.search(label):
        return label.replace(appended[0], "", 1), Mnemonic(appended["prefix"], appended["after"])
    if len(label.split(maxsplit=_MAX_LABEL_WORDS)) > _MAX_LABEL_WORDS:
        return label, None
    found = []
    for match in _INLINE.finditer(label):
        before, prefix, after = match.group("before", "prefix", "after")
        plain = not before or ((before + after).istitle() and after.islower())
        acronyms = before.isupper() and after.isupper()  # R&D, MAX_SIZE
        if plain or (not acronyms and (prefix == "&" or is_label(match[0], before + after))):
            found.append(match)
    if len(found) != 1:
        return label, None
    at = found[0].start("prefix")
    return label[:at] + label[at + 1 :], Mnemonic(label[at], label[at + 1])


def with_mnemonic(label: str, mnemonic: Mnemonic) -> str:
    """Give a label a mnemonic: the same key if it has that letter, and else an ASCII letter."""
    words = [token for token in tokenize(label) if token.kind is Kind.WORD]
    # The old key ranks first, then the start of a word, and then the earlier letter.
    candidates = [
        (label[at].lower() != mnemonic.key.lower(), at != word.start, at)
        for word in words
        for at in range(word.start, word.end)
        if label[at].isalpha() and (label[at].isascii() or label[at] == mnemonic.key)
    ]
    if candidates:
        at = min(candidates)[2]
        return label[:at] + mnemonic.prefix + label[at:]
    end = len(label.rstrip(".…:： \n"))  # As Japanese has it: 開く(_O)…
    return f"{label[:end]}({mnemonic.prefix}{mnemonic.key.upper()}){label[end:]}"
