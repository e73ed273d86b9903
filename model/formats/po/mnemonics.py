"""The mark before a label's access key: `A_ppearance` in GTK, `&File` in Qt."""

from collections.abc import Callable
from typing import NamedTuple

import regex

from model.text.tokens import Kind, tokenize

_MAX_LABEL_WORDS = 12
_MARKED = regex.compile(
    r"(?<![\w&%$@{<\\=]|\w[./])(?P<before>[\p{L}'’]*+)(?P<mark>[_&])(?P<after>\p{L}[\p{L}\p{M}]*+)"
    r"(?![\w=@(}>]|[./]\w|(?<=&\w+);)"
)
_APPENDED = regex.compile(r"\((?P<mark>[_&])(?P<after>[A-Z0-9])\)")


class Mnemonic(NamedTuple):
    mark: str
    key: str


def without_mnemonic(
    label: str, is_label: Callable[[str, str], bool]
) -> tuple[str, Mnemonic | None]:
    """Where `hi_dden` could be an identifier, `is_label` is asked, with it and without its mark."""
    if appended := _APPENDED.search(label):
        return label.replace(appended[0], "", 1), Mnemonic(appended["mark"], appended["after"])
    if len(label.split(maxsplit=_MAX_LABEL_WORDS)) > _MAX_LABEL_WORDS:
        return label, None
    found = []
    for match in _MARKED.finditer(label):
        before, mark, after = match.group("before", "mark", "after")
        plain = not before or ((before + after).istitle() and after.islower())
        acronyms = before.isupper() and after.isupper()  # R&D, MAX_SIZE
        if plain or (not acronyms and (mark == "&" or is_label(match[0], before + after))):
            found.append(match)
    if len(found) != 1:
        return label, None
    at = found[0].start("mark")
    return label[:at] + label[at + 1 :], Mnemonic(label[at], label[at + 1])


def with_mnemonic(label: str, mnemonic: Mnemonic) -> str:
    """On the same key if the label has it, and else on its first plain letter."""
    words = [token for token in tokenize(label) if token.kind is Kind.WORD]
    places = [
        (label[at].lower() != mnemonic.key.lower(), at != word.start, at)
        for word in words
        for at in range(word.start, word.end)
        if label[at].isalpha() and (label[at].isascii() or label[at] == mnemonic.key)
    ]
    if places:
        at = min(places)[2]
        return label[:at] + mnemonic.mark + label[at:]
    end = len(label.rstrip(".…:： \n"))  # As Japanese has it: 開く(_O)…
    return f"{label[:end]}({mnemonic.mark}{mnemonic.key.upper()}){label[end:]}"
