"""The warnings that need no links, whoever made the translation."""

from collections.abc import Iterator, Sequence

from model.checks.evidence import has_stem, prose, translations_of
from model.checks.negation import unmatched_negations
from model.output.draft import TranslatedSentence
from model.results import ResultWarning
from model.routing.route import Route
from model.text.spans import Span
from model.text.tokens import Kind, Token

_WORDS_OF_A_SENTENCE = 3
"""Ordinary words. Two languages may share a label of fewer, such as `Start test`."""


def span_of(token: Token, offset: int = 0) -> Span:
    return offset + token.start, offset + token.end


def negation_warnings(translated: TranslatedSentence, route: Route) -> Iterator[ResultWarning]:
    """Warn of each negation on a side that has more of them than the other accounts for."""
    source, target = translated.sentence.tokens, translated.rendering.tokens
    lost, gained = unmatched_negations((prose(source), prose(target)), (route.source, route.target))
    for start, end in lost:
        yield ResultWarning("negation", (source[0].start + start, source[0].start + end))
    offset = translated.offset + target[0].start
    for start, end in gained:
        yield ResultWarning("negation", None, (offset + start, offset + end))


def untranslated_warnings(translated: TranslatedSentence, route: Route) -> Iterator[ResultWarning]:
    """Warn of each ordinary word of the source language that stands unchanged in the target."""
    source, target = translated.sentence.tokens, translated.rendering.tokens
    if _is_a_copy(source, target, route):
        assert translated.spans
        yield ResultWarning("untranslated", *translated.spans)
        return
    written = {token.text.lower(): token for token in target if token.kind is Kind.WORD}
    for token in source:
        if (copy := written.get(token.text.lower())) and _needs_translating(token, route):
            yield ResultWarning("untranslated", span_of(token), span_of(copy, translated.offset))


def _is_a_copy(source: Sequence[Token], target: Sequence[Token], route: Route) -> bool:
    """Return whether a sentence came through unchanged, though it is no name and no label."""
    if [token.text for token in source] != [token.text for token in target]:
        return False
    cases = route.model.vocabulary.cases[route.source]
    words = (token.form for token in source if token.kind is Kind.WORD and not token.replacement)
    return sum(word.islower() and cases.knows(word) for word in words) >= _WORDS_OF_A_SENTENCE


def _needs_translating(token: Token, route: Route) -> bool:
    """Return whether a word is neither a name, nor a glossary's term, nor in both languages."""
    vocabulary = route.model.vocabulary
    word, cases = token.form, vocabulary.cases[route.source]
    if token.kind is not Kind.WORD or token.is_name or token.replacement or len(word) < 3:
        return False
    if vocabulary.cases[route.target].knows(word) or word.isupper():
        return False
    if not (word.islower() or cases.capitalises_nouns):
        return False
    if translations := translations_of(token, vocabulary):
        return not any(has_stem(translation.lower(), word) for translation in translations)
    return word.islower() and cases.knows(word)
