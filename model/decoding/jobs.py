"""What goes into the network and what comes out of it, for one sentence."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from model.arrays import Floats
from model.text.annotations.formality import Formality


@dataclass(frozen=True, slots=True)
class Job:
    source: Sequence[int]
    """What the encoder reads, end piece included. Each slot among them is written exactly once."""
    max_length: int
    """Of the target, the end piece included."""
    target: Sequence[int] | None = None
    """A translation to follow instead of searching for one."""
    plain: Sequence[int] | None = None
    """If the source has hints or a marker: the positions of its other pieces.

    A hypothesis knows only those, so nothing after search has to know of annotations.
    """
    formality: Formality | None = None
    """The form of address that the translation must keep to."""
    banned: Set[int] = frozenset()
    """Pieces that this translation may not have."""
    terms: Sequence[str] = ()
    """The glossary's terms that the source has as hints, where `fallback` has slots."""
    fallback: "Job | None" = None
    """What to search instead, if the translation lacks one of `terms`."""
    is_fallback: bool = False


@dataclass(frozen=True, slots=True)
class Hypothesis:
    pieces: list[int]
    """The last is the end piece."""
    log_prob: float
    attention: Floats | None = None
    """(target, source), if traced."""
    centers: Floats | None = None
    links: Floats | None = None
    """(target, source), if the alignment head was asked: each link's weight, and 0 for none."""
    attended: Sequence[int] = ()
    """For each piece that search chose, the source piece that had most of its attention."""
    forced_slots: int = 0
    """How many of the slots at its end are there only because it could not end without them."""
    of_fallback: bool = False
    """Whether it translates the job's fallback, and not the job's own source."""

    @property
    def score(self) -> float:
        """What hypotheses are ranked by: the mean, so that a short one has no advantage."""
        return self.log_prob / len(self.pieces)
