"""Repair what a translation copies from its source: protected spans and the final stop.

A slot does not show what it stands for, so the model cannot know the spacing, the order or the
suffix that its span needs.
"""

from collections.abc import Sequence
from itertools import pairwise

import regex

from model.output.words import OutputWord, best_position, space_like_source
from model.text.conventions import CONVENTIONS, conventions_of
from model.text.document import Sentence
from model.text.protected import compile_pattern
from model.text.sentences import is_abbreviation
from model.text.stops import convert_stops
from model.text.tokens import Kind, Token, final_punctuation

_STOP = regex.compile(r"[\p{Terminal_Punctuation}…]+")
_SIGN_OR_TAG = compile_pattern(r"(?&embedded) | (?&tag) | (?&symbol)+ | \p{Cc}+ | \\ [abefv0] \d*")
_ORDERED = compile_pattern("(?&positional_placeholder) | (?&tag) | (?&template_block)")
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


def restore_no_break_spaces(words: Sequence[OutputWord], sentence: Sentence) -> None:
    """Tie a protected span or a name to its neighbour again, as in `5 days` and `Dr. Koch`."""
    source, spaces = sentence.tokens, sentence.no_break_spaces
    for left, right in pairwise(words):
        # There may be a token between their origins, such as the stop of `Mr.`
        if left.origin is None or right.origin not in (left.origin + 1, left.origin + 2):
            continue
        for index, following in (right.origin, right.origin), (left.origin, left.origin + 1):
            if source[index].protected or source[index].is_name:
                right.space = spaces.get(source[following].start, right.space)


def agree_ordinals(words: Sequence[OutputWord]) -> None:
    """Make each ordinal suffix agree with its number, so that `3th` becomes `3rd`."""
    for index, word in enumerate(words):
        if index and not word.spaced and word.text in _ORDINAL_RULES:
            number = words[index - 1].text
            if number[-1].isdigit():
                word.text = ordinal_suffix(number, word.text)


def ordinal_suffix(number: str, suffix: str) -> str:
    """Return the ordinal suffix that fits `number` in the language of `suffix`, if that is one."""
    rules = _ORDINAL_RULES.get(suffix, {}).items()
    return next((each for each, end in rules if regex.search(rf"(?:{end})\Z", number)), suffix)


def restore_final_stop(words: list[OutputWord], sentence: Sentence) -> list[OutputWord]:
    """Return the words ending in the source's stops, in the target's script, or in none."""
    source, (language, target) = sentence.tokens, sentence.languages
    end = final_punctuation(words)
    written = [words[index] for index in _final_stops(words, target)]
    wanted = _final_stops(source, language)
    if written and wanted and target not in CONVENTIONS:
        # Only the model knows the script of such a language.
        said, read = written[0].text, source[wanted[0]].text
        if said != read and convert_stops(said, target, "") == convert_stops(read, language, ""):
            return [word for word in words if word not in written[1:]]
    ends_in_full_stop = wanted and source[wanted[0]].text.startswith(".")
    if (
        written
        and not ends_in_full_stop
        and _belongs_to_word(words, words.index(written[0]), source)
    ):
        written = written[1:]

    if written:  # The language decides whether it is inside a closing quote, so trust the model.
        position = words.index(written[0])
    elif wanted and wanted[-1] + 1 < len(source):  # In the source, a closing mark follows it.
        position = end
    else:
        position = len(words)
    last = words[position - 1] if position else None
    if ends_in_full_stop and last and last.kind is Kind.NUMBER and last.text.endswith("."):
        wanted = [index for index in wanted if source[index].text != "."]  # `24.12.` has its own.
    copies = [OutputWord.copy_of(source, index) for index in wanted]
    for copy in copies:
        copy.spaced, copy.text = False, convert_stops(copy.text, language, target)
    for copy, word in zip(copies, written, strict=False):
        copy.start, copy.end = word.start, word.end
    return words[:position] + copies + [word for word in words[position:] if word not in written]


def _final_stops(tokens: Sequence[Token], language: str) -> list[int]:
    """Return the indices of the stops at the end, without the abbreviation's in `U.S.?`"""
    end = final_punctuation(tokens)
    stops = [index for index in range(end, len(tokens)) if _STOP.fullmatch(tokens[index].text)]
    if end and len(stops) > 1 and tokens[end].text == "." and not tokens[end].spaced:
        last = tokens[end - 1]
        is_ordinal = last.kind is Kind.NUMBER and conventions_of(language).dotted_ordinals
        if (
            last.cue
            or is_ordinal
            or (last.kind is Kind.WORD and is_abbreviation(last.form, language))
        ):
            return stops[1:]
    return stops


def _belongs_to_word(words: Sequence[OutputWord], index: int, source: Sequence[Token]) -> bool:
    """Return whether `words[index]` is the full stop of an ordinal, or of initials as in `U.S.`"""
    if not index or words[index].text != ".":
        return False
    last = words[index - 1]
    ending = source[final_punctuation(source) - 1]
    is_ordinal = last.kind is Kind.NUMBER and ending.kind is Kind.WORD and not ending.spaced
    is_initial = index > 1 and words[index - 2].text == "." and len(last.text) == 1
    return is_ordinal or is_initial


def _origin(copy: OutputWord) -> int:
    return copy.origin or 0
