"""Recase a translation: give it the capitals that were taken off its source."""

from collections.abc import Sequence

from model.output.words import OutputWord
from model.text.case import capitalise
from model.text.casing import Case
from model.text.conventions import SHARED_WORDS
from model.text.document import Sentence
from model.text.tokens import Kind, Token
from model.text.vocabulary import Vocabulary


def restore_names(
    words: Sequence[OutputWord], source: Sequence[Token], vocabulary: Vocabulary
) -> None:
    """Give its capital back to a name that lost it, and to an unknown word, which may be one."""
    capitalised = {token.form.lower(): token for token in source if token.form.istitle()}
    written = {word.text for word in words}
    for word in words:
        if (token := capitalised.get(word.text)) and not word.copied:
            known = any(cases.knows(word.text) for cases in vocabulary.cases.values())
            if not known or (token.is_name and token.form not in written):
                word.text = token.form


def restore_case(words: Sequence[OutputWord], sentence: Sentence) -> None:
    """Put the model's words and the glossary's terms in the case that the source was written in."""
    if sentence.case is Case.UPPER:
        for word in words:
            if not word.copied or sentence.tokens[word.origin or 0].cue:
                word.text = word.text.upper()
    elif sentence.case is Case.TITLE:
        for word in words:
            if word.spaced and not word.copied and word.text not in SHARED_WORDS.minor_words:
                word.text = capitalise(word.text)
    else:
        _restore_emphasis(words, sentence.tokens)
    first = next((word for word in words if word.kind is not Kind.PUNCTUATION), None)
    if sentence.capitalised and first and not first.copied:
        first.text = capitalise(first.text)
    capitalise_terms(words, sentence)


def capitalise_terms(words: Sequence[OutputWord], sentence: Sentence) -> None:
    """Case a glossary's terms like other words, but for those that equal their source."""
    opening = sentence.capitalised
    for word in words:
        if word.copied and word.kind in (Kind.WORD, Kind.VERBATIM) and not word.text[0].isdigit():
            token = sentence.tokens[word.origin or 0]
            if token.replacement and token.replacement != token.text:
                if sentence.case is Case.UPPER:
                    word.text = word.text.upper()
                elif opening:
                    word.text = capitalise(word.text)
        opening &= word.kind is Kind.PUNCTUATION


def _restore_emphasis(words: Sequence[OutputWord], source: Sequence[Token]) -> None:
    """For each source word that lost its capitals, upper-case the longest word written for it."""
    for index, token in enumerate(source):
        if token.text != token.form and len(token.text) > 1 and token.text.isupper():
            written = [word for word in words if word.origin == index and not word.copied]
            if written:
                longest = max(reversed(written), key=lambda word: len(word.text))
                longest.text = longest.text.upper()
