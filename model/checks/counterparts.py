"""Describe how well each word of a sentence pair is accounted for on the other side.

A missing link alone is weak evidence of an omission: the alignment head links an orphaned word to a
neighbour's translation, and leaves many words of a free translation unlinked. So each word gets a
row of features, from which `classifiers` makes a probability.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats
from model.checks.evidence import has_stem, is_content_word, sum_by_token, translations_of
from model.decoding.jobs import Hypothesis
from model.output.alignment import LinkedSentence
from model.routing.route import Route
from model.text.case import TrueCaser
from model.text.tokens import Kind, Token


@dataclass(frozen=True)
class Side:
    """The words of one side, with a row of features for each."""

    tokens: Sequence[Token]
    features: Floats
    is_content: Sequence[bool]
    unlinked_share: float
    """The share of the letters that are in words without a link."""


@dataclass(frozen=True)
class _Words:
    """What is known of the words of one side before links are looked at. Each array is (words)."""

    tokens: Sequence[Token]
    letters: Floats
    is_content: Floats
    rarity: Floats
    surprisals: Floats
    in_dictionary: Floats
    """1 if a dictionary's translation of the word is on the other side, -1 if none of them is."""


def describe(linked: LinkedSentence, hypothesis: Hypothesis, route: Route) -> tuple[Side, Side]:
    """Return the source's words and the target's."""
    sentence, rendering, weights = linked
    vocabulary, trace = route.model.vocabulary, hypothesis.trace
    assert trace
    links = np.zeros((len(sentence.tokens), len(rendering.tokens)), np.float32)
    for cell, weight in weights.items():
        links[cell] = weight

    translations = [translations_of(token, vocabulary) for token in sentence.tokens]
    found = _dictionary_links(sentence.tokens, translations, rendering.tokens)
    source = _words(
        sentence.tokens,
        vocabulary.cases[route.source],
        sum_by_token(trace.source_surprisals, sentence),
        np.where(found.any(axis=1), 1, [-bool(each) for each in translations]),
    )
    target = _words(
        rendering.tokens,
        vocabulary.cases[route.target],
        _target_surprisals(trace.surprisals, linked),
        found.any(axis=0),
    )
    coverage = np.log(np.array(sum_by_token(trace.coverage, sentence)) + 0.05)
    source_pieces, target_pieces = len(trace.coverage), len(trace.surprisals)
    shared = [hypothesis.score, math.log(target_pieces / source_pieces), math.log(source_pieces)]
    linked_coverage = np.where(links > 0, coverage[:, None], 0).sum(axis=0)
    return (
        _side(source, target, links, found, coverage, shared),
        _side(target, source, links.T, found.T, linked_coverage, shared),
    )


def _words(
    tokens: Sequence[Token], cases: TrueCaser, surprisals: Sequence[float], in_dictionary: ArrayLike
) -> _Words:
    return _Words(
        tokens,
        letters=np.array([len(t.text) * (t.kind is not Kind.PUNCTUATION) for t in tokens]),
        is_content=np.array([is_content_word(token, cases) for token in tokens]),
        rarity=np.log([cases.rank(token.form) + 1 for token in tokens]),
        surprisals=np.log1p(np.maximum(surprisals, 0)),
        in_dictionary=np.array(in_dictionary),
    )


def _side(
    own: _Words, other: _Words, links: Floats, found: Bools, coverage: Floats, shared: list[float]
) -> Side:
    """Make the features of one side's words. `links` and `found` are (own words, other words).

    The classifiers' weights depend on the order of the features.
    """
    # Words that link to the same word share out its letters, by their own length and link.
    claims = links * own.letters[:, None]
    letters_due = (claims / (claims.sum(axis=0) + 1e-3)) @ other.letters
    of_words = [
        *_of_links(own, other, links, found, letters_due),
        own.in_dictionary > 0,
        own.in_dictionary < 0,
        own.rarity,
        np.log1p(own.letters),
        own.surprisals,
        coverage,
        *_of_neighbours(own, other, links > 0, letters_due),
    ]
    unlinked_share = float(own.letters @ ~links.any(axis=1) / max(1, own.letters.sum()))
    of_sentence = [
        *shared,
        math.log((other.letters.sum() + 1) / (own.letters.sum() + 1)),
        float(np.clip(other.is_content.sum() - own.is_content.sum(), -3, 3)),
        min(3, int(other.is_content[~links.any(axis=0)].sum())),
        unlinked_share,
    ]
    features = np.empty((len(links), len(of_words) + len(of_sentence)), np.float32)
    features[:, : len(of_words)] = np.transpose(np.array(of_words))
    features[:, len(of_words) :] = of_sentence
    return Side(own.tokens, features, own.is_content.tolist(), unlinked_share)


def _of_links(
    own: _Words, other: _Words, links: Floats, found: Bools, letters_due: Floats
) -> list[ArrayLike]:
    """Describe each word's links, and its *rivals*: content words that link to the same word."""
    is_linked = links > 0

    def of_partners(values: ArrayLike) -> Floats:
        """Return for each word the greatest of `values` among the words that it links to."""
        greatest: Floats = np.where(is_linked, values, 0).max(axis=1)
        return greatest

    rival_links = links * own.is_content[:, None]
    lead_over_rivals = np.where(is_linked, links - rival_links.max(axis=0), -1).max(axis=1)
    rivals = of_partners(own.is_content.astype(float) @ is_linked)
    dictionary_prefers_rival = of_partners(found.any(axis=0) & ~found)
    # Neighbours may well share a compound, but words that stand apart, as in a list, do not.
    positions = np.arange(len(links))[:, None]
    apart_from_rival = of_partners(np.abs(positions - rival_links.argmax(axis=0))) > 1
    return [
        links.max(axis=1),
        ~is_linked.any(axis=1),
        lead_over_rivals,
        rivals,
        np.log((letters_due + 1) / (own.letters + 1)),
        of_partners(other.is_content),
        of_partners(other.rarity),
        of_partners(other.surprisals),
        dictionary_prefers_rival,
        apart_from_rival,
        apart_from_rival * dictionary_prefers_rival * (own.in_dictionary < 1),
    ]


def _of_neighbours(
    own: _Words, other: _Words, is_linked: Bools, letters_due: Floats
) -> list[ArrayLike]:
    """Describe the words around each word, which may hold its translation without a link to it.

    It may have gone into a compound that only its neighbour links to, or be put freely by unlinked
    words near its neighbours' translations.
    """
    unlinked = np.pad(~is_linked.any(axis=1) & (own.letters > 0), 1).astype(float)
    spare_letters = np.pad(np.maximum(letters_due - own.letters, 0), 1)
    padded = np.pad(is_linked, 1)
    of_neighbours = padded[:-2] | padded[2:]
    nearby = of_neighbours[:, :-2] | of_neighbours[:, 1:-1] | of_neighbours[:, 2:]
    nearby_unlinked = nearby & ~is_linked.any(axis=0)
    return [
        unlinked[:-2] + unlinked[2:],
        np.log1p(spare_letters[:-2]),
        np.log1p(spare_letters[2:]),
        np.log1p(np.where(nearby_unlinked, other.letters, 0).sum(axis=1)),
        (nearby_unlinked & (other.is_content > 0)).any(axis=1),
        np.where(nearby, other.surprisals, 0).max(axis=1),
    ]


def _dictionary_links(
    source: Sequence[Token], translations: Sequence[Sequence[str]], target: Sequence[Token]
) -> Bools:
    """Return whether each target word has the stem of a source word or of its translations."""
    found = np.zeros((len(source), len(target)), bool)
    forms = [token.form.lower() for token in target]
    whole = " ".join(forms)
    for row, token, senses in zip(found, source, translations, strict=True):
        if token.kind is Kind.WORD:
            for word in (token.form, *" ".join(senses).split()):
                if has_stem(whole, word):
                    row |= [has_stem(form, word) for form in forms]
    return found


def _target_surprisals(surprisals: Floats, linked: LinkedSentence) -> list[float]:
    """Add up the surprisals of the pieces that spell each target word."""
    ends = [token.end for token in linked.rendering.tokens]
    sums = [0.0] * len(ends)
    for surprisal, (start, end) in zip(surprisals.tolist(), linked.rendering.spans, strict=False):
        if start < end and (index := bisect_right(ends, start)) < len(ends):
            sums[index] += surprisal
    return sums
