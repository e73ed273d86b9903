"""Choose the hints and the formality marker that each training pair is shown with."""

import random
from collections.abc import Iterator, Sequence

import regex

from model.corpus.entries import Pair
from model.text.annotations.formality import Formality
from model.text.annotations.hints import Hint
from model.text.annotations.markers import TERM
from model.text.annotations.source import annotate
from model.text.inflection import is_form
from model.text.tokens import Kind, Token
from model.text.vocabulary import Vocabulary
from training.data.formality import Labeller
from training.data.slots import Dictionary

# These rates are set by judgement.
_BARE_RATE = 0.05
"""The share of pairs without hints, and without a marker, so that the model works without them."""
_KEEP_UNUSED = 0.4
"""The chance that a hint is shown though the target has other words. Those are mostly synonyms, so
to show them all would teach the model to distrust hints that are right."""
_GLOSSARY_RATE, _MAX_TERMS = 0.08, 2
"""The share of pairs in which words of the target are given as a glossary's terms, and how many."""
_MIN_STEM, _MAX_ENDING = 4, 2
_WORD = regex.compile(r"\p{L}+")


class Annotator:
    """Annotates sources as the service will, with the variations that training needs."""

    def __init__(
        self, vocabulary: Vocabulary, dictionary: Dictionary, labeller: Labeller | None
    ) -> None:
        self._vocabulary, self._dictionary, self._labeller = vocabulary, dictionary, labeller

    def source(
        self,
        pair: Pair,
        tokens: Sequence[Token],
        pieces: Sequence[Sequence[int]],
        rng: random.Random,
    ) -> list[int]:
        """Return the source of `pair`, whose `tokens` are spelled with `pieces`."""
        hints, marker = self._hints(pair, tokens, rng), self._marker(pair, rng)
        return annotate(pieces, hints, marker, self._vocabulary)

    def _hints(
        self, pair: Pair, tokens: Sequence[Token], rng: random.Random
    ) -> list[tuple[int, Hint]]:
        hinter, target = self._vocabulary.hinter, pair[1].lower()
        if not hinter or rng.random() < _BARE_RATE:
            return []
        found = [*hinter.find(tokens)]
        hints = [
            (index, hint)
            for index, hint in found
            if any(_is_used(translation, target) for translation in hint.translations)
            or tokens[index].form in pair[1]  # A name that looks like a word: all to be learned.
            or rng.random() < _KEEP_UNUSED
        ]
        if rng.random() < _GLOSSARY_RATE:
            offered = sorted(dict(self._terms(tokens, found, target, rng)).items())
            terms = dict(rng.sample(offered, min(len(offered), rng.randint(1, _MAX_TERMS))))
            hints = [(index, hint) for index, hint in hints if index not in terms]
            hints += ((index, Hint(TERM, (term,))) for index, term in terms.items())
        return hints

    def _terms(
        self,
        tokens: Sequence[Token],
        hints: Sequence[tuple[int, Hint]],
        target: str,
        rng: random.Random,
    ) -> Iterator[tuple[int, str]]:
        """Yield the translations, from hints or the dictionary, that the target has a form of."""
        offered = [(index, hint.translations) for index, hint in hints]
        for index, token in enumerate(tokens):
            if token.kind is Kind.WORD and len(token.form) >= _MIN_STEM and not token.replacement:
                senses = sorted(self._dictionary.get(token.form, ()))
                offered.append((index, tuple(rng.sample(senses, len(senses)))))
        words = _WORD.findall(target)
        for index, translations in offered:
            for translation in translations:
                parts = _WORD.findall(translation.lower())
                if all(any(is_form(word, part) for word in words) for part in parts):
                    yield index, translation

    def _marker(self, pair: Pair, rng: random.Random) -> Formality | None:
        """A pair that does not address the reader gets either marker, and teaches to ignore it."""
        classifier = self._vocabulary.formality
        if not (classifier and self._labeller) or rng.random() < _BARE_RATE:
            return None
        possible = self._labeller.possible(pair)
        if len(possible) < 2:
            return possible[0] if possible else None
        # Drawn as the others' are. Or else the unusual marker would come to mean no address.
        return "formal" if rng.random() < classifier.chance_of_formal(pair[0]) else "informal"


def _is_used(translation: str, target: str) -> bool:
    """Return whether the stem of the translation's longest word is in `target`, in lower case."""
    word = max(translation.lower().split(), key=len)
    return word[: max(_MIN_STEM, len(word) - _MAX_ENDING)] in target
