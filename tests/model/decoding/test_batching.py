"""Cutting jobs into the network's batches."""

from hypothesis import given
from hypothesis import strategies as st

from model.decoding.batching import BATCH_COST, make_batches, memory_cost
from model.decoding.jobs import Job
from model.decoding.options import SearchOptions


def jobs_of(lengths):
    return [Job([9] * length, max_length=1) for length in lengths]


@given(st.lists(st.integers(1, 700), max_size=60), st.integers(1, 12))
def test_every_job_is_in_one_batch_that_fits_the_budget_when_padded(lengths, beam_size):
    jobs, options = jobs_of(lengths), SearchOptions(beam_size)
    batches = make_batches(jobs, options)
    assert sorted(index for batch in batches for index in batch) == [*range(len(jobs))]
    for batch in batches:
        largest = max(memory_cost(jobs[index], options) for index in batch)
        assert len(batch) == 1 or largest * len(batch) <= BATCH_COST


def test_short_jobs_join_a_long_one_only_while_their_padding_costs_less_than_a_step():
    assert make_batches(jobs_of([5, 100, 5]), SearchOptions(4)) == [[1, 0, 2]]
    assert make_batches(jobs_of([5, 100, 5, 5]), SearchOptions(4)) == [[1], [0, 2, 3]]
