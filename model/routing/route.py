"""Where one text goes."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from model.loaded import LoadedModel
from model.memory import Approved

UNKNOWN = "und"
"""The language tag of text that no model reads."""


class Passage(NamedTuple):
    """A line or a sentence that is left as it is, since it is in another language."""

    start: int
    end: int
    language: str
    """The target language, or `UNKNOWN`."""


@dataclass(frozen=True, slots=True)
class Route:
    """The model that handles a text, and the languages that the text is taken from and to."""

    model: LoadedModel
    source: str
    target: str
    confidence: float | None = None
    """The detector's confidence in `source`, if the caller is to be told it."""
    passages: Sequence[Passage] = ()
    """The parts that are not in `source`, in order."""
    approved: Approved | None = None
    """The translation memory and the glossary that apply to every text."""

    @classmethod
    def through(cls, model: LoadedModel, confidence: float | None = None) -> "Route":
        """Return the route of a text that `model` translates."""
        return cls(model, model.manifest.source, model.manifest.target, confidence)

    @property
    def copies(self) -> bool:
        """Whether the text is in the target language already, or in one that no model reads.

        The model's vocabulary still splits it into words, for the links, but nothing is searched.
        """
        return self.source in (self.target, UNKNOWN)

    def is_approved(self, text: str) -> bool:
        """Return whether the translation memory has this text, in this direction."""
        return bool(self.approved and self.approved.knows(text, self.source, self.target))

    def language_at(self, offset: int) -> str:
        """Return the language of the text at an offset."""
        index = bisect_right(self.passages, offset, key=attrgetter("start"))
        if index and offset < self.passages[index - 1].end:
            return self.passages[index - 1].language
        return self.source

    def copies_at(self, offset: int) -> bool:
        """Return whether the sentence that starts at an offset is left as it is."""
        return self.language_at(offset) in (self.target, UNKNOWN)
