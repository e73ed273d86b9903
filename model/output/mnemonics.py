"""Give a translated label its mnemonic: the sign before the letter of its access key."""

from collections.abc import Sequence

import regex

from model.output.words import OutputWord
from model.text.document import Sentence
from model.text.tokens import UNSPACED, Kind, final_punctuation

_KEY = regex.compile(rf"(?V1)[\p{{L}}--{UNSPACED}\p{{Hangul}}]")
"""A letter that a keyboard may have a key for."""


def restore_mnemonics(words: Sequence[OutputWord], sentence: Sentence) -> None:
    """Put each mnemonic on the same letter if there is one, or else on the start of a word.

    Tags that enclosed several letters go around the whole word.
    """
    source = sentence.tokens
    free = [word for word in words if _is_translated(word, sentence)]
    for offset, prefix, key, suffix in sentence.mnemonics:
        origin = next(index for index, token in enumerate(source) if offset < token.end)
        if source[origin].protected and not source[origin].replacement:
            continue  # It has been copied with its word.
        # A lone sign may go to any word. Others go to the translation of their own.
        own = [word for word in free if word.origin == origin]
        if len(sentence.mnemonics) == 1 and not suffix:
            own = free
        letters = [(word, letter) for word in own or free for letter in _KEY.finditer(word.text)]
        if not letters:  # As Japanese has it: 開く(_O)…
            words[final_punctuation(words) - 1].text += f"({prefix}{key.upper()}{suffix})"
            continue
        word, letter = min(letters, key=lambda each: _rank(each[1], key))
        text = word.text
        start, end = letter.span() if len(key) == 1 else (0, len(text))
        word.text = text[:start] + prefix + text[start:end] + suffix + text[end:]
        free.remove(word)


def _is_translated(word: OutputWord, sentence: Sentence) -> bool:
    """Return whether a word is the model's or a glossary's, and so no protected span."""
    is_term = word.kind is Kind.VERBATIM and sentence.tokens[word.origin or 0].replacement
    return word.kind is Kind.WORD or bool(is_term)


def _rank(letter: regex.Match[str], key: str) -> tuple[bool, bool, bool]:
    return letter[0].lower() != key.lower(), not letter[0].isascii(), letter.start() > 0
