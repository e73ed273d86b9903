"""Estimate what jobs cost, in memory and in time, and limit what is decoded at once."""

from model.decoding.jobs import Job
from model.decoding.options import SearchOptions

BATCH_COST = 10_240
"""The most that the `memory_cost` of a thread's jobs may add up to: 40 sentences of 32 pieces at
beam 4. Larger batches are no quicker."""
_PADDED_PIECES = 5120
"""The most source pieces in a batch, with their padding to the longest: 32 sentences of 160."""

_OUTPUT_ROW = 32
"""The memory of one hypothesis's row of output scores, estimated in source pieces."""
_MIN_MEMORY_WIDTH = 4
"""The fewest hypotheses that a search is given memory for, since a repair widens any beam."""
_MIN_WIDTH = 2
"""The fewest hypotheses that a job is charged for, since its source costs as much at any beam."""
_N_BEST_FACTOR = 3
"""An estimate of how much longer an n-best list takes. It needs a second, unpruned search."""


def memory_cost(job: Job, options: SearchOptions) -> int:
    """Estimate the memory that a job takes in a batch, in source pieces times hypotheses.

    Each hypothesis attends over the whole source and has a row of output scores. Forced decoding
    has no beam, and is charged for the longer of its two sides.
    """
    if job.target:
        return (max(len(job.source), len(job.target)) + _OUTPUT_ROW) * _MIN_WIDTH
    return (len(job.source) + _OUTPUT_ROW) * max(options.beam_size, _MIN_MEMORY_WIDTH)


def can_be_padded(sentences: int, longest: int) -> bool:
    """Return whether so many sentences may share a batch, if the longest has so many pieces."""
    return sentences == 1 or sentences * longest <= _PADDED_PIECES


def relative_cost(options: SearchOptions) -> int:
    """Estimate the time that one source piece takes with these options, in hypotheses searched."""
    return max(options.beam_size, _MIN_WIDTH) * (_N_BEST_FACTOR if options.num_alternatives else 1)
