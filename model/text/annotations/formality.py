"""Formal and informal address: how German shows it, and which one suits a source text."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import regex

from model.text.annotations import markers

Formality = Literal["formal", "informal"]

FORMALITY_FILE = "formality.json"
LANGUAGE = "de"
"""The only target language whose forms of address are known."""
MARKERS: dict[Formality, int] = {"formal": markers.FORMAL, "informal": markers.INFORMAL}
BIAS = ""
"""The feature that every text has."""

POLITE_PRONOUN = r"\b(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b"
OPENING = r"""(?:^|[.!?:…"'“„«»‘‚(\[*•–—-])\s*"""
"""What stands before a word that may owe its capital to its position."""
_PRONOUNS: dict[Formality, regex.Pattern[str]] = {
    # At the start of a sentence, `Sie` is as likely to mean she or they.
    "formal": regex.compile(rf"{POLITE_PRONOUN}(?<!{OPENING}\w+)"),
    "informal": regex.compile(
        r"\b(?:[Dd](?:u|ich|ir|ein(?:e[mnrs]?|s)?)|[Ee]u(?:ch|er|re[mnrs]?))\b"
    ),
}
_OPENING_PRONOUN = regex.compile(rf"{POLITE_PRONOUN}|^(?:sie|ihre[mnrs]?)\b")
_SECOND_PERSON = frozenset(["you", "your", "yours"])
_THIRD_PERSON = frozenset(["she", "her", "they", "their", "them", "it", "its", "these", "those"])
"""The English words for which German may have `Sie` or `Ihr` without addressing anybody."""
_FORMAL_FROM = 0.3
"""The least chance at which a text gets formal address, since a wrong `du` is the worse mistake.

Tuned by BLEU on everyday text.
"""
_FEATURE = regex.compile(r"\p{L}+|[!?]")


def pronouns(german: str, formality: Formality) -> list[str]:
    """Find the words that address the reader in this way, and can mean nothing else."""
    return _PRONOUNS[formality].findall(german)


def wrong_pronouns(german: str, source: str, formality: Formality) -> set[str]:
    """Return the words of a translation that address the reader in the other way than `formality`.

    An opening `Sie` counts if an English source has `you`, and nothing else that it could stand
    for. A word that the source has too is no pronoun, as in `Cirque du Soleil`.
    """
    found = set(pronouns(german, opposite(formality)))
    words = set(_FEATURE.findall(source))
    lower = {word.lower() for word in words}
    if formality == "informal" and lower & _SECOND_PERSON and not lower & _THIRD_PERSON:
        found.update(_OPENING_PRONOUN.findall(german))
    return found - words


def forms_of_address(german: str) -> list[Formality]:
    """Return the forms of address that a text's pronouns show: none, one or both."""
    return [formality for formality, pattern in _PRONOUNS.items() if pattern.search(german)]


def opposite(formality: Formality) -> Formality:
    return "informal" if formality == "formal" else "formal"


def features(text: str) -> list[str]:
    return sorted({BIAS, *_FEATURE.findall(text.lower())})


class FormalityClassifier:
    """Chooses the form of address for a text when the caller has not: a logistic regression.

    The network sees one sentence at a time, so left to itself it would mix the two in a text.
    """

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights
        """Each source word's log-odds for formal address."""

    @classmethod
    def load(cls, folder: Path) -> "FormalityClassifier":
        return cls(json.loads((folder / FORMALITY_FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        text = json.dumps(self.weights, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
        (folder / FORMALITY_FILE).write_text(text, encoding="utf-8")

    def chance_of_formal(self, text: str) -> float:
        log_odds = sum(self.weights.get(feature, 0.0) for feature in features(text))
        return 0.5 + 0.5 * math.tanh(log_odds / 2)

    def choose(self, text: str) -> Formality:
        return "formal" if self.chance_of_formal(text) >= _FORMAL_FROM else "informal"
