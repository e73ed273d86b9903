"""Repair what a translation copies from its source: protected spans and the final stop.

A slot does not show what it stands for, so the model cannot know the spacing, the order or the
suffix that its span needs.
"""

from collections.abc import Sequence

import regex

from model.output.words import OutputWord, best_position, final_punctuation, space_like_source
from model.text.conventions import CONVENTIONS
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token, is_wide

_STOP = regex.compile(r"[\p{Terminal_Punctuation}…]+")
_SIGN_OR_TAG = compile_pattern("(?&embedded) | (?&tag) | (?&symbol)+")
_ORDERED = compile_pattern("(?&positional_placeholder) | (?&tag)")
_ORDINAL_RULES = {
    suffix: conventions.ordinal_suffixes
    for conventions in CONVENTIONS.values()
    for suffix in conventions.ordinal_suffixes
}
"""For each ordinal suffix, the rules of the language that has it."""


def insert_copies(words: list[OutputWord], overlooked: Sequence[OutputWord]) -> None:
    """Insert the copies that the model left out beside the translations of their neighbours."""
    for word in sorted(overlooked, key=_origin):
        index = best_position(words, _origin(word), 0, final_punctuation(words))
        word.spaced = True
        if index < len(words) and not _STOP.fullmatch(words[index].text):
            words[index].spaced = True
        words.insert(index, word)


def restore_placeholder_order(words: list[OutputWord]) -> None:
    """Put positional placeholders and tags back in the source's order.

    The former are filled in by position and the latter nest, so neither may be swapped.
    """
    indices = [i for i, word in enumerate(words) if word.copied and _ORDERED.search(word.text)]
    spacing = [words[index].spaced for index in indices]
    ordered = sorted((words[index] for index in indices), key=_origin)
    for index, word, spaced in zip(indices, ordered, spacing, strict=True):
        words[index], word.spaced = word, spaced


def restore_sign_spacing(words: Sequence[OutputWord], source: Sequence[Token]) -> None:
    """Space each copied sign, tag and embedded element as it was spaced in the source."""
    for index, word in enumerate(words):
        if word.copied and word.kind is Kind.VERBATIM and _SIGN_OR_TAG.fullmatch(word.text):
            space_like_source(words, index, source)


def agree_ordinals(words: Sequence[OutputWord]) -> None:
    """Make each ordinal suffix agree with its number, so that `3th` becomes `3rd`."""
    for index, word in enumerate(words):
        if index and not word.spaced and word.text in _ORDINAL_RULES:
            number = words[index - 1].text
            if number[-1].isdigit():
                rules = _ORDINAL_RULES[word.text].items()
                fitting = (suffix for suffix, end in rules if regex.search(rf"(?:{end})\Z", number))
                word.text = next(fitting, word.text)


def restore_final_stop(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Return the words ending in the source's own stops, or in none if it has none."""
    end = final_punctuation(words)
    written = [word for word in words[end:] if _STOP.fullmatch(word.text)]
    wanted = [
        index
        for index in range(final_punctuation(source), len(source))
        if _STOP.fullmatch(source[index].text)
    ]
    if written and wanted and is_wide(written[0].text) != is_wide(source[wanted[0]].text):
        return [word for word in words if word not in written[1:]]  # `。` translates `.`
    if written and not wanted and _belongs_to_word(words, end, source):
        written = written[1:]

    if written:  # The language decides whether it is inside a closing quote, so trust the model.
        position = words.index(written[0])
    elif wanted and wanted[-1] + 1 < len(source):  # In the source, a closing mark follows it.
        position = end
    else:
        position = len(words)
    copies = [OutputWord.copy_of(source, index) for index in wanted]
    for copy in copies:
        copy.spaced = False
    for copy, word in zip(copies, written, strict=False):
        copy.start, copy.end = word.start, word.end
    return words[:position] + copies + [word for word in words[position:] if word not in written]


def _belongs_to_word(words: Sequence[OutputWord], index: int, source: Sequence[Token]) -> bool:
    """Return whether `words[index]` is the full stop of an ordinal, or of initials as in `U.S.`"""
    if not index or words[index].text != ".":
        return False
    last = words[index - 1]
    is_ordinal = last.kind is Kind.NUMBER and not source[-1].spaced  # `3.` for `3rd`
    is_initial = index > 1 and words[index - 2].text == "." and len(last.text) == 1
    return is_ordinal or is_initial


def _origin(copy: OutputWord) -> int:
    return copy.origin or 0
