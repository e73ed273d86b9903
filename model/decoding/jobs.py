"""What goes into the network and what comes out of it, for one sentence."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field

import numpy as np

from model.arrays import Floats, Ints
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
    names: Sequence[str] = ()
    """The names that the source has as words, where `fallback` has slots."""
    fallback: "Job | None" = None
    """What to search instead, if the translation lacks one of `terms` or `names`."""
    is_fallback: bool = False
    """Whether this job is another's `fallback`."""
    faults: "Callable[[Hypothesis], int] | None" = None
    """Counts a hypothesis's faults. If the best has any, the sentence is searched again."""


@dataclass(frozen=True, slots=True)
class PieceLinks:
    """The alignment head's links. They are held sparsely, since most pieces have one or two."""

    shape: tuple[int, int]
    cells: Ints
    weights: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "PieceLinks":
        cells = np.flatnonzero(matrix)
        return cls((len(matrix), matrix.shape[1]), cells, matrix.take(cells))

    def matrix(self) -> Floats:
        """Return the weight (target, source) of each link, or 0 for no link."""
        matrix = np.zeros(self.shape, np.float32)
        matrix.put(self.cells, self.weights)
        return matrix


@dataclass(frozen=True, slots=True)
class Trace:
    """What decoding showed about each piece, for the checks."""

    surprisals: Floats
    """(target): the negative log-probability of each piece."""
    coverage: Floats
    """(source): the sum of the attention that each piece got before the end piece was written."""
    source_surprisals: Floats
    """(source): the surprisals, shared out among the source's pieces by the attention."""

    @classmethod
    def of(cls, log_probs: Floats, attention: Floats) -> "Trace":
        """`log_probs` is (target), and `attention` (target, source)."""
        return cls(-log_probs, attention[:-1].sum(axis=0), -log_probs @ attention)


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
    links: PieceLinks | None = None
    attended: Sequence[int] = ()
    """For each piece that search chose, the source piece that had most of its attention."""
    forced_slots: int = 0
    """How many of the slots at its end are there only because it could not end without them."""
    of_fallback: bool = False
    """Whether it translates the job's fallback, and not the job's own source."""
    trace: Trace | None = field(default=None, compare=False)

    @property
    def score(self) -> float:
        """The length-normalised log-probability, so that a short hypothesis has no advantage."""
        return self.log_prob / len(self.pieces)
