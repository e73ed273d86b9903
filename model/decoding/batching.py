"""Estimate what jobs cost, and group them into batches for the network.

Jobs are grouped at two levels, under one budget:

1. In the service, the scheduler takes a *round* of jobs from the waiting requests, as long as the
   sum of their `memory_cost` fits `BATCH_COST`. That bounds how long a new request waits. The
   metric `luong_batch_size` counts the jobs of a round. The command line has no such level.
2. `make_batches` cuts a round, or all of a caller's jobs, into *batches* of similar length. A batch
   is padded to its longest source, so here the largest cost times the number of jobs must fit.
   That bounds memory. The network sees these batches.
"""

from collections.abc import Sequence

from model.decoding.jobs import Job
from model.decoding.options import SearchOptions

BATCH_COST = 8192
"""The budget of a round and of a batch: 32 sentences of 32 pieces at beam 4. Set by judgement."""

_OUTPUT_ROW = 32
"""The memory of one hypothesis's row of output scores, estimated in source pieces."""
_MIN_WIDTH = 2
"""The fewest hypotheses that a job is charged for, since its source costs as much at any beam."""
_N_BEST_FACTOR = 3
"""An estimate of how much longer an n-best list takes. It needs a second, unpruned search."""
_STEP_OVERHEAD = 270
"""The fixed time of a decoder step, estimated as that of attending over this much padding."""


def memory_cost(job: Job, options: SearchOptions) -> int:
    """Estimate the memory that a job takes in a batch, in source pieces times hypotheses.

    Each hypothesis attends over the whole source and has a row of output scores. Forced decoding
    has no beam, and is charged for the longer of its two sides.
    """
    if job.target:
        return (max(len(job.source), len(job.target)) + _OUTPUT_ROW) * _MIN_WIDTH
    return (len(job.source) + _OUTPUT_ROW) * max(options.beam_size, _MIN_WIDTH)


def relative_cost(options: SearchOptions) -> int:
    """Estimate the time that one source piece takes with these options, in hypotheses searched."""
    return max(options.beam_size, _MIN_WIDTH) * (_N_BEST_FACTOR if options.num_alternatives else 1)


def make_batches(jobs: Sequence[Job], options: SearchOptions) -> list[list[int]]:
    """Group the indices of `jobs` into batches of similar length, the longest jobs first."""
    costs = [memory_cost(job, options) for job in jobs]
    batches: list[list[int]] = []
    pieces_left = sum(len(job.source) for job in jobs)
    room = width = 0  # The free rows of the last batch, and the length that it is padded to.
    for index in sorted(range(len(jobs)), key=lambda index: -costs[index]):
        length = len(jobs[index].source)
        if room <= 0 or _padding_outweighs_a_step(length, width, room, pieces_left):
            batches.append([])
            room, width = BATCH_COST // costs[index], length
        batches[-1].append(index)
        room -= 1
        pieces_left -= length
    return batches


def _padding_outweighs_a_step(length: int, width: int, room: int, pieces_left: int) -> bool:
    """Return whether it is quicker to start a new batch at a source of `length` pieces.

    If the current batch goes on, it takes up to `room` more jobs, and what is left makes about
    `pieces_left / length` jobs of this length. Each would carry `width - length` pieces of padding
    through every step. A new batch saves that padding, and pays the overhead of its own steps.
    """
    joining_pieces = min(room * length, pieces_left)  # Both sides are multiplied by `length`.
    return joining_pieces * (width - length) > _STEP_OVERHEAD * length
