"""Recognise a glossary's term or a name in a translation, as it is or inflected."""

from collections.abc import Sequence

from model.text.case import capitalise
from model.text.tokens import Token, tokenize

_MIN_STEM, _MAX_ENDING = 4, 2
"""A word of at least the first many letters may gain the second many.

That covers German's case endings. A shorter word with an ending is too often another word.
"""
_MIN_PART = 5
"""A name of this many letters is recognised inside a longer word. Set by judgement."""


def is_form(word: str, term: str) -> bool:
    """Return whether `word` is the one-word `term` in any case, perhaps with an ending added."""
    longest = len(term) + (_MAX_ENDING if len(term) >= _MIN_STEM else 0)
    return len(word) <= longest and word[: len(term)].lower() == term.lower()


def has_term(words: Sequence[Token], term: str) -> bool:
    """Return whether the words include the term, or a form of it."""
    parts = tokenize(term)
    return any(form_at(words, index, parts) for index in range(len(words)))


def has_name(words: Sequence[Token], name: str) -> bool:
    """Return whether the words include a one-word name: as it is, possessive or compounded.

    So `Korea` is in `Koreas`, `Nordkorea` and `koreanisch`, and `US` is in `U.S.`, but `Anna` is
    not in `Annahme`.
    """
    stem = name.removesuffix("s") if len(name) > _MIN_STEM else name  # `Annas` becomes `Anna's`.
    forms = {name, f"{name}s", f"{name}'s", f"{stem}'s"}
    if any(word.form in forms or _is_part(name.lower(), word.form.lower()) for word in words):
        return True
    return name.isupper() and ".".join(name) in "".join(word.form for word in words)


def _is_part(name: str, word: str) -> bool:
    if len(word) <= len(name) + 1:
        return word == name and len(name) >= _MIN_PART  # A repair gives it its capital back.
    return (
        name in word if len(name) >= _MIN_PART else len(name) == _MIN_STEM and word.endswith(name)
    )


def form_at(words: Sequence[Token], index: int, term: Sequence[Token]) -> str | None:
    """Return the term as the words from `index` on inflect it, or None if they are other words.

    Each word of the term keeps its own letters. It may gain a short ending, and its first word
    may gain a capital, as a German verb does when it is used as a noun.
    """
    if len(words) - index < len(term):
        return None
    form = ""
    for word, part in zip(words[index : index + len(term)], term, strict=True):
        if not is_form(word.text, part.text):
            return None
        form += " " * part.spaced + part.text + word.text[len(part.text) :]
    return capitalise(form[1:]) if words[index].text[0].isupper() else form[1:]
