"""Label training pairs as formal or informal, and learn which sources call for which."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex

from model.corpus.entries import Pair
from model.text.annotations.formality import (
    BIAS,
    OPENING,
    POLITE_PRONOUN,
    Formality,
    FormalityClassifier,
    features,
    forms_of_address,
)
from model.text.case import TrueCaser

MIN_PAIRS = 200
"""Of each form. With fewer, a new model would not learn to obey the markers."""

_MAX_PAIRS = 300_000
"""The classifier learns from a sample of this many, which bounds its memory."""
# The regression's settings are set by judgement.
_MIN_FEATURE_COUNT = 5
_ROUNDS, _RATE = 60, 0.5
_PULL = 3.0
"""The L2 penalty, towards zero or towards the base's weights. It is worth this many pairs."""

_POLITE_PRONOUN = regex.compile(rf"{POLITE_PRONOUN}|\bihr\b")
_SECOND_PERSON = regex.compile(r"(?i)\byou(?:rs?|rself|rselves)?\b")
_VERB_PLACE = rf"(?:{OPENING}|\b[Bb]itte,? |, (?=\p{{Ll}}))"
"""What stands before an imperative."""
_POLITE_IMPERATIVE = regex.compile(r"(?:^|\b[Bb]itte,? )(\p{L}{2,}?)e?n Sie\b")
_IMPERATIVE = regex.compile(rf"(?<={_VERB_PLACE})(\p{{L}}+)\b(?! (?:ich|wir|er)\b)")
_OBJECT = regex.compile(r" (?:d(?:en|ie|as|em)|k?ein\w*|alle|es|mi(?:r|ch)|uns|sicher|bitte)\b")
_IRREGULAR = frozenset("gib nimm sieh lies sei hilf vergiss iss sprich wirf tritt triff".split())  # noqa: SIM905
_NO_IMPERATIVE = frozenset(
    "hab hatt hätt werd wurd würd war wär könn könnt konnt müss müsst dürf soll sollt woll wollt "  # noqa: SIM905
    "möcht wen wan de in an den dan kan scho mein sei sagt welch wess bitt dank einig lieb besser "
    "gleich rund mal sicher schon leer".split()
)
"""Stems that stand before `n Sie` and give no order: auxiliaries, conjunctions and the like."""

log = logging.getLogger(__name__)


class Labeller:
    """Tells how the German of a pair addresses the reader."""

    def __init__(self, pairs: Iterable[Pair], source_language: str, cases: TrueCaser) -> None:
        """`Klicken Sie` among `pairs` shows that `Klick` and `Klicke` are informal imperatives."""
        self._english, self._cases = source_language == "en", cases
        stems = {
            stem.lower()
            for _, german in pairs
            if "n Sie" in german and "?" not in german
            for stem in _POLITE_IMPERATIVE.findall(german)
        }
        verbs = stems - _NO_IMPERATIVE
        self._imperatives = _IRREGULAR | verbs | {f"{stem}e" for stem in verbs}

    def possible(self, pair: Pair) -> list[Formality]:
        """Return the markers that the German would obey: both if it does not address the reader.

        It is neither if the German has both forms, or if it is not clear which it has.
        """
        source, german = pair
        if shown := forms_of_address(german):
            return shown if len(shown) == 1 else []
        if pronoun := _POLITE_PRONOUN.search(german):  # It may also mean she, her or they.
            if not self._english:
                return []
            if _SECOND_PERSON.search(source):
                return ["informal" if pronoun[0] == "ihr" else "formal"]
        if any(map(self._is_imperative, _IMPERATIVE.finditer(german))):
            return ["informal"]
        return ["formal", "informal"]

    def _is_imperative(self, match: regex.Match[str]) -> bool:
        """`Frage` and `Stelle` are nouns too, so such words count only before an object."""
        word = match[1].lower()
        if word not in self._imperatives:
            return False
        return self._cases.usual(word).islower() or bool(_OBJECT.match(match.string, match.end()))


def learn_formality(
    weighted: Iterable[tuple[Pair, float]], labeller: Labeller, base: FormalityClassifier | None
) -> FormalityClassifier | None:
    """Fit the classifier to the pairs that address the reader, starting from `base`.

    Returns None if there is no base, and too few pairs have either form.
    """
    rng, seen = random.Random(0), Counter[Formality]()
    kept: list[tuple[str, bool, float]] = []
    for pair, weight in weighted:
        if len(possible := labeller.possible(pair)) == 1:
            seen.update(possible)
            example = pair[0], possible == ["formal"], weight
            if len(kept) < _MAX_PAIRS:
                kept.append(example)
            elif (place := rng.randrange(seen.total())) < _MAX_PAIRS:
                kept[place] = example
    if not base and min(seen["formal"], seen["informal"]) < MIN_PAIRS:
        return None
    log.info("%s pairs are formal and %s informal", f"{seen['formal']:,}", f"{seen['informal']:,}")
    return FormalityClassifier(_regress(kept, dict(base.weights) if base else {}))


def _regress(
    examples: Sequence[tuple[str, bool, float]], start: dict[str, float]
) -> dict[str, float]:
    """Fit a logistic regression to (source, is formal, weight), by AdaGrad on the whole set."""
    found = [features(source) for source, _, _ in examples]
    counts = Counter(feature for each in found for feature in each)
    names = sorted({BIAS, *start, *(f for f, n in counts.items() if n >= _MIN_FEATURE_COUNT)})
    numbers = {name: number for number, name in enumerate(names)}
    cells = [(row, numbers[f]) for row, each in enumerate(found) for f in each if f in numbers]
    rows, columns = np.array(cells, int).reshape(-1, 2).T
    labels, importance = (np.array([each[n] for each in examples], float) for n in (1, 2))

    prior = np.array([start.get(name, 0.0) for name in names])
    weights, squares = prior.copy(), np.full(len(names), 1e-6)
    for _ in range(_ROUNDS):
        chances = 0.5 + 0.5 * np.tanh(np.bincount(rows, weights[columns], len(labels)) / 2)
        errors = importance * (chances - labels)
        gradient = np.bincount(columns, errors[rows], len(names)) + _PULL * (weights - prior)
        squares += gradient**2
        weights -= _RATE * gradient / np.sqrt(squares)
    rounded = zip(names, weights.round(2).tolist(), strict=True)
    return {name: weight for name, weight in rounded if weight}
