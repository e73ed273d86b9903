"""Put what is copied from the source where it belongs in a translation."""

from collections.abc import Sequence

import regex

from model.output.words import OutputWord, place, space_like_source, tail
from model.text import protected
from model.text.tokens import Kind, Token

_STOP = regex.compile(r"[\p{Terminal_Punctuation}…]+")
_LEANING = regex.compile(rf"(?V1){protected.EMBEDDED}|{protected.TAG}|{protected.SYMBOL}+")
_POSITIONAL = regex.compile(rf"(?V1){protected.UNNAMED}|{protected.TAG}")
_ORDINALS = {"1": "st", "2": "nd", "3": "rd"}


def place_overlooked(words: list[OutputWord], overlooked: Sequence[OutputWord]) -> None:
    """Put the copies that the model left out beside the translations of their neighbours."""
    for word in sorted(overlooked, key=lambda word: word.origin or 0):
        index = place(words, word.origin or 0, 0, tail(words))
        word.spaced = True
        if index < len(words) and not _STOP.fullmatch(words[index].text):
            words[index].spaced = True
        words.insert(index, word)


def arrange(words: list[OutputWord], source: Sequence[Token]) -> None:
    """Mend what the model cannot know, since a slot does not show what it stands for."""
    # Placeholders without a name are filled in by position, and tags nest, so neither may swap.
    places = [i for i, word in enumerate(words) if word.copied and _POSITIONAL.search(word.text)]
    ordered = sorted((words[index] for index in places), key=lambda word: word.origin or 0)
    for index, word, spaced in zip(places, ordered, [words[i].spaced for i in places], strict=True):
        words[index], word.spaced = word, spaced

    for index, word in enumerate(words):
        if word.copied and word.kind is Kind.VERBATIM and _LEANING.fullmatch(word.text):
            space_like_source(words, index, source)
        elif index and word.text in ("st", "nd", "rd", "th") and not word.spaced:
            number = words[index - 1].text
            if number[-1].isdigit():
                word.text = "th" if number[-2:-1] == "1" else _ORDINALS.get(number[-1], "th")


def keep_ending(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """End in the source's own stop, or in none if it has none."""
    end = tail(words)
    written = [word for word in words[end:] if _STOP.fullmatch(word.text)]
    stops = [i for i in range(tail(source), len(source)) if _STOP.fullmatch(source[i].text)]
    if written and stops and (written[0].text > "…") != (source[stops[0]].text > "…"):
        return [word for word in words if word not in written[1:]]  # `。` translates `.`
    if written and not stops and end and words[end].text == ".":
        ordinal = words[end - 1].kind is Kind.NUMBER and not source[-1].spaced
        if ordinal or (end > 1 and words[end - 2].text == "." and len(words[end - 1].text) == 1):
            written = written[1:]  # `3.` for `3rd`, and `U.S.`
    # Whether the stop is inside a closing quote is a matter of the language, so the model's.
    at = (
        words.index(written[0])
        if written
        else end
        if stops and stops[-1] + 1 < len(source)
        else len(words)
    )
    copies = [OutputWord.copy_of(source, index) for index in stops]
    for copy in copies:
        copy.spaced = False
    for copy, word in zip(copies, written, strict=False):
        copy.start, copy.end = word.start, word.end
    return words[:at] + copies + [word for word in words[at:] if word not in written]
