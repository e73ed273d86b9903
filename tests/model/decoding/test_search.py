"""Jobs that come and go in one batch."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.decoding.costs import BATCH_COST, memory_cost
from model.decoding.jobs import Job
from model.decoding.options import SearchOptions
from model.decoding.runtimes.stack import LANES, Padding, Stacks
from model.options import Options
from model.text.vocabulary import END
from tests.prose import SENTENCES


def exactly(hypotheses):
    return [
        (h.pieces, h.log_prob, h.links and h.links.matrix().tolist(), h.trace.coverage.tolist())
        for h in hypotheses
    ]


@pytest.fixture(scope="module")
def jobs(en_de):
    texts = [*SENTENCES[:12], "Yes.", "It costs 15% more than in 2019.", ", ".join(["so on"] * 40)]
    found = en_de.read(texts, Options()).jobs()[en_de]
    return [*found, replace(found[0], target=[*found[1].source[:5], END])]


def test_a_result_has_the_same_bits_whenever_its_job_joins_and_whatever_joins_it(en_de, jobs):
    rng, search, found = random.Random(0), en_de.start_search(), {}
    kinds = SearchOptions(4), SearchOptions(1), SearchOptions(5, True, True, num_alternatives=2)
    options = [rng.choice(kinds) for _ in jobs]
    for index, job in enumerate(jobs):
        search.add(index, job, options[index])
        for _ in range(rng.randrange(8)):
            found.update(search.step() if search else ())
    while search:
        found.update(search.step())
    for index, job in enumerate(jobs):
        assert exactly(found[index]) == exactly(en_de.search([job], options[index])[0])


def test_threads_change_no_result(en_de, jobs):
    one, three = (en_de.search(jobs, SearchOptions(4), threads) for threads in (1, 3))
    assert [*map(exactly, three)] == [*map(exactly, one)]


def sentences_at_each_step(model, jobs):
    sizes, run = [], model.runtime.run_step
    counting = replace(
        model.runtime, run_step=lambda *inputs: sizes.append(len(inputs[-1])) or run(*inputs)
    )
    replace(model, runtime=counting).search(jobs, SearchOptions(4))
    return sizes


def test_a_batch_stays_full_while_jobs_wait(toy_translator):
    jobs = [Job([290] * 10 + [END], max_length=2 + index % 7) for index in range(200)]
    sizes, fit = (
        sentences_at_each_step(toy_translator, jobs),
        BATCH_COST // memory_cost(jobs[0], SearchOptions(4)),
    )
    assert len(sizes) > 8
    assert set(sizes[:-8]) == {fit}


def test_a_long_sentence_does_not_pad_a_crowd_of_short_ones(toy_translator):
    search, long, short = toy_translator.start_search(), Job([290] * 500, 3), Job([290, END], 3)
    assert search.has_room(Job([290] * 10_000, 3))
    for index in range(10):
        assert search.has_room(long)
        search.add(index, short if index else long, SearchOptions(4))
    assert not search.has_room(short)


@given(st.lists(st.lists(st.sampled_from(range(8)), min_size=1, unique=True), max_size=6))
def test_stacks_hold_just_their_sentences_however_those_change(batches):
    sentences = [
        (np.full((1, 2, 1 + 11 * number), number + 1.0), np.array([number])) for number in range(8)
    ]
    stacks = Stacks([Padding(2, -1), Padding(None)])
    for batch in batches:
        padded, numbers = stacks.of([sentences[number] for number in batch])
        assert numbers.tolist() == batch
        assert padded.flags.c_contiguous
        assert padded.shape[2] % LANES == 0
        for rows, number in zip(padded, batch, strict=True):
            width = 1 + 11 * number
            assert rows.tolist() == [[number + 1] * width + [-1] * (padded.shape[2] - width)] * 2
