"""Damage right translations in known ways, to make examples of wrong ones."""

import random
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from model.checks.evidence import is_content_word, prose
from model.checks.negation import negations_of
from model.output.alignment import LinkedSentence
from model.routing.route import Route
from model.text.spans import Span
from model.text.tokens import Kind

Pair = tuple[str, str]

_CANDIDATES = 10
"""How many other translations are looked at for one of about the same length."""


class Deletion(NamedTuple):
    """A pair with a word or a phrase deleted from a side."""

    pair: Pair
    orphans: list[Span]
    """The words of the other side that it was linked to, the strongest link first."""
    is_phrase: bool = False

    @property
    def sure_orphans(self) -> list[Span]:
        """Those that have surely lost their counterpart. A word's weaker links may be noise."""
        return self.orphans if self.is_phrase else self.orphans[:1]


def deletions(
    pair: Pair, linked: LinkedSentence, route: Route, side: Literal[0, 1], length: int = 1
) -> Iterator[Deletion]:
    """Yield the pair without each run of `length` words of a side that holds a content word.

    That word must be linked to a content word. A phrase must take all links of its orphans.
    """
    tokens = linked.sentence.tokens, linked.rendering.tokens
    cases = [route.model.vocabulary.cases[language] for language in (route.source, route.target)]
    if sum(token.kind is Kind.WORD for token in tokens[side]) <= length:
        return
    links = [
        (cell[side], cell[1 - side])
        for cell in sorted(linked.weights, key=linked.weights.__getitem__)
    ]
    for start in range(len(tokens[side]) - length + 1):
        run = range(start, start + length)
        kept = {other for own, other in links if own not in run} if length > 1 else set()
        partners = dict.fromkeys(
            other
            for own, other in reversed(links)
            if own in run and other not in kept and is_content_word(tokens[side][own], cases[side])
        )
        words = (tokens[1 - side][other] for other in partners)
        if orphans := [(t.start, t.end) for t in words if is_content_word(t, cases[1 - side])]:
            span = tokens[side][run[0]].start, tokens[side][run[-1]].end
            yield Deletion(_without(pair, side, span), orphans, is_phrase=length > 1)


def negation_deletions(pair: Pair, linked: LinkedSentence, route: Route) -> Iterator[Deletion]:
    """Yield the pair once for each negation of its target, if its source has any."""
    source, target = negations_of(route.source), negations_of(route.target)
    if source and target and (orphans := source.find(prose(linked.sentence.tokens))):
        for span in target.find(prose(linked.rendering.tokens)):
            yield Deletion(_without(pair, 1, span), orphans)


def grossly_damaged(pair: Pair, others: Sequence[Pair], rng: random.Random) -> Pair:
    """Return the pair with a translation that is cut short, loops, or has another's words."""
    words, foreign = pair[1].split(), rng.choice(others)[1].split()
    cut = rng.randint(len(words) // 4, 2 * len(words) // 3) or 1
    start = rng.randrange(len(words))
    variants = [
        words[:cut],
        words[len(words) - cut :],
        words[:start]
        + words[start : start + rng.randint(1, 4)] * rng.randint(3, 5)
        + words[start:],
        words[:cut] + foreign[len(foreign) // 2 :],
        foreign,
        min(
            (other.split() for _, other in rng.choices(others, k=_CANDIDATES)),
            key=lambda w: abs(len(w) - len(words)),
        ),
    ]
    return pair[0], " ".join(rng.choice([each for each in variants if each != words]))


def _without(pair: Pair, side: Literal[0, 1], span: Span) -> Pair:
    text = (pair[side][: span[0]].rstrip() + pair[side][span[1] :]).strip()
    return (pair[0], text) if side else (text, pair[1])
