"""What goes into the network and what comes out of it, for one sentence."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from model.arrays import Floats
from model.text.annotations.formality import Formality


@dataclass(frozen=True, slots=True)
class Job:
    """One sentence for the network to translate or, if it has a `target`, to score."""

    source: Sequence[int]
    """The pieces that the encoder reads, with the end piece. Each slot is written exactly once."""
    max_length: int
    """The most pieces that the translation may have, with the end piece."""
    target: Sequence[int] | None = None
    """The translation to force, instead of searching for one."""
    plain: Sequence[int] | None = None
    """The positions of the source's pieces that are neither hints nor markers. None means all.

    A hypothesis refers only to these, so nothing after search has to know of annotations.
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
    """Whether this job is another's `fallback`."""


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A finished translation of one job, in pieces."""

    pieces: list[int]
    """The last is the end piece."""
    log_prob: float
    attention: Floats | None = None
    """(target, source): the attention weights, if they were asked for."""
    centers: Floats | None = None
    """(target): the centres of local attention, which come with the weights."""
    links: Floats | None = None
    """(target, source): the alignment head's weight for each link, or 0 for no link."""
    attended: Sequence[int] = ()
    """For each piece that search chose, the source piece that had most of its attention."""
    forced_slots: int = 0
    """How many of the slots at its end are there only because it could not end without them."""
    of_fallback: bool = False
    """Whether it translates the job's fallback, and not the job's own source."""

    @property
    def score(self) -> float:
        """The length-normalised log-probability, so that a short hypothesis has no advantage."""
        return self.log_prob / len(self.pieces)
