"""Find the negations of a sentence, and those that its translation has lost or gained."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from model.text.spans import Span

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Negations:
    """One language's ways to say no. `negation.toml` explains the three kinds."""

    stated: re.Pattern[str]
    stated_or_implied: re.Pattern[str]
    idioms: re.Pattern[str]

    def find(self, text: str) -> list[Span]:
        """Return where the text has a negation whose loss would reverse its meaning."""
        found = [match.span() for match in self.stated.finditer(text)]
        idioms = [match.span() for match in self.idioms.finditer(text)] if found else []
        return [span for span in found if not any(a <= span[0] < b for a, b in idioms)]

    def count_all(self, text: str) -> int:
        """Count the negations of all three kinds."""
        return len(self.stated_or_implied.findall(text))


@cache
def negations_of(language: str) -> Negations | None:
    if not (section := _TABLE.get(language)):
        return None
    stated, implied, idioms = (section.get(key, "") for key in ("negations", "implied", "idioms"))
    return Negations(_any_of(stated), _any_of(f"{stated} {implied}"), _any_of(idioms))


def unmatched_negations(
    texts: tuple[str, str], languages: tuple[str, str]
) -> tuple[list[Span], list[Span]]:
    """Return the negations of each side, if it has more of them than the other side accounts for.

    Counting cannot tell which of several is the one at fault, so all are returned.
    """
    source, target = map(negations_of, languages)
    if not (source and target):
        return [], []
    in_source, in_target = source.find(texts[0]), target.find(texts[1])
    if len(in_source) == len(in_target):
        return [], []
    # An implied negation excuses a missing one, unless it translates another that is implied.
    surplus = source.count_all(texts[0]) - target.count_all(texts[1])
    if len(in_source) > len(in_target):
        return (in_source if surplus > 0 else []), []
    return [], (in_target if surplus < 0 else [])


def _any_of(entries: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(entries.split()) or '(?!)'})(?!\w)", re.IGNORECASE)
