"""Search, over a scripted model whose every prediction can be asked for directly."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.decoding.beam import NO_PRUNING, Pruning
from model.decoding.jobs import Job
from model.decoding.runtimes.base import Runtime
from model.text.vocabulary import ALL_SLOTS, BEGIN, END
from tests.decoding import beam_search, force

WORDS = range(ALL_SLOTS.stop, ALL_SLOTS.stop + 3)
LONGEST = 50


def predict(source, written):
    """Log-probabilities and attention: arbitrary, but fixed by the source and what was written."""
    rng = np.random.default_rng([*source, *written])
    logits = rng.normal(scale=2, size=WORDS.stop)
    return logits - np.log(np.exp(logits).sum()), rng.dirichlet(np.ones(len(source)))


class Scripted(Runtime):
    """Its state is the pieces read so far, so a beam that mixes them up gets other numbers."""

    def __init__(self):
        self.batch_sizes, self.vocabulary_size = [], WORDS.stop

    def run_encoder(self, source, lengths):
        keys = source[:, :, None].astype(np.float32)
        return keys, keys, np.zeros((1, 1, LONGEST), np.float32)

    def run_step(self, pieces, position, state, keys, values, lengths):
        self.batch_sizes.append(len(pieces))
        state[np.arange(len(pieces)), :, position] = pieces
        log_probs = np.zeros((*pieces.shape, WORDS.stop), np.float32)
        attention = np.zeros((*pieces.shape, keys.shape[1]), np.float32)
        for row, k in np.ndindex(pieces.shape):
            source = keys[row, : lengths[row], 0].astype(int)
            log_probs[row, k], attention[row, k, : len(source)] = predict(
                source, state[row, k, : position[row] + 1].astype(int)
            )
        return log_probs, attention, attention[:, :, 0], state


def forced(job, pieces):
    steps = [predict(job.source, [BEGIN, *pieces[:t]]) for t in range(len(pieces))]
    return sum(step[0][piece] for step, piece in zip(steps, pieces, strict=True)), [
        step[1] for step in steps
    ]


@st.composite
def jobs(draw):
    slots = draw(st.lists(st.sampled_from(ALL_SLOTS), unique=True, max_size=3))
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5))
    return Job([*words, *slots, END], max_length=len(slots) + draw(st.integers(2, 7)))


@settings(max_examples=40)
@given(
    st.lists(jobs(), min_size=1, max_size=4),
    st.integers(1, 6),
    st.sampled_from([Pruning(1.2), Pruning(3, recombine=1), NO_PRUNING]),
    st.integers(0, 3),
)
def test_hypotheses(batch, beam_size, pruning, apart):
    search = partial(
        beam_search, size=beam_size, pruning=pruning, num_hypotheses=beam_size, banned={WORDS[0]}
    )
    found = search(Scripted(), batch, apart=apart)
    for job, hypotheses in zip(batch, found, strict=True):
        assert 1 <= len({tuple(h.pieces) for h in hypotheses}) == len(hypotheses) <= beam_size
        assert [h.score for h in hypotheses] == sorted((h.score for h in hypotheses), reverse=True)
        for hypothesis in hypotheses:
            *body, last = hypothesis.pieces
            assert last == END
            assert 0 < len(body) < job.max_length
            assert sorted(set(job.source) & set(ALL_SLOTS)) == sorted(
                p for p in body if p not in WORDS[1:]
            )
            assert hypothesis.log_prob == pytest.approx(forced(job, hypothesis.pieces)[0], abs=1e-4)
        attention = np.array(forced(job, hypotheses[0].pieces)[1])
        np.testing.assert_allclose(hypotheses[0].attention, attention, atol=1e-6)
        assert hypotheses[0].attended == attention.argmax(axis=1).tolist()
        np.testing.assert_allclose(hypotheses[0].centers, attention[:, 0], atol=1e-6)
        [alone] = search(Scripted(), [job])
        assert [(h.pieces, h.log_prob) for h in alone] == [
            (h.pieces, h.log_prob) for h in hypotheses
        ]


@pytest.mark.parametrize("words", list(product(WORDS, repeat=2)))
def test_a_beam_of_one_is_greedy(words):
    job, pieces = Job([*words, END], max_length=12), []
    while END not in pieces:
        allowed = [END] if len(pieces) == 11 else [*WORDS, END] if pieces else WORDS
        pieces.append(max(allowed, key=predict(job.source, [BEGIN, *pieces])[0].__getitem__))
    assert [h.pieces for h in beam_search(Scripted(), [job], 1)[0]] == [pieces]


def keeps_to_its_slots(job, pieces):
    """Each slot once, and nothing but slots once the model would rather have ended."""
    slots = set(job.source) & set(ALL_SLOTS)
    for t in range(1, len(pieces)):
        owed = slots - set(pieces[:t])
        rather_end = predict(job.source, [BEGIN, *pieces[:t]])[0][END] > np.log(0.5)
        if owed and rather_end and set(pieces[t:]) != {*owed, END}:
            return False
    return sorted(piece for piece in pieces if piece in ALL_SLOTS) == sorted(slots)


@pytest.mark.parametrize("slots", [[], *([slot] for slot in ALL_SLOTS[:8]), ALL_SLOTS[:2]])
def test_a_wide_beam_is_exhaustive(slots):
    job = Job([*slots, WORDS[1], END], max_length=4)
    every = ([*body, END] for n in (1, 2, 3) for body in product([*WORDS, *slots], repeat=n))
    possible = [pieces for pieces in every if keeps_to_its_slots(job, pieces)]
    possible.sort(key=lambda pieces: -forced(job, pieces)[0] / len(pieces))
    assert [
        h.pieces for h in beam_search(Scripted(), [job], 60, NO_PRUNING, num_hypotheses=60)[0]
    ] == possible


def test_a_model_that_ignores_a_slot_writes_it_where_it_wanted_to_end():
    class Terse(Scripted):
        def run_step(self, pieces, position, *inputs):
            log_probs, *rest = super().run_step(pieces, position, *inputs)
            log_probs[:] = -9
            log_probs[:, :, WORDS[0]] = -3
            log_probs[:, :, END if position[0] >= 2 else WORDS[0]] = -0.1
            return log_probs, *rest

    [[best]] = beam_search(Terse(), [Job([ALL_SLOTS[0], END], max_length=50)], 1)
    assert best.pieces == [WORDS[0], WORDS[0], ALL_SLOTS[0], END]
    assert best.forced_slots == 1


def test_a_sign_that_follows_a_slot_is_written_after_it_and_nowhere_else():
    slot, sign = ALL_SLOTS[0], WORDS[0]
    job = Job([slot, sign, WORDS[1], END], max_length=9)
    found = beam_search(
        Scripted(), [job, Job([slot, END], 9)], 6, NO_PRUNING, num_hypotheses=6, banned={sign}
    )
    roomy = [h for h in found[0] if not h.forced_slots]
    assert roomy
    for hypothesis in roomy:
        pieces = hypothesis.pieces
        assert (pieces.count(sign), pieces[pieces.index(slot) + 1]) == (1, sign)
        assert hypothesis.log_prob == pytest.approx(forced(job, pieces)[0], abs=1e-4)
    assert not any(sign in hypothesis.pieces for hypothesis in found[1])


def test_a_finished_sentence_leaves_the_batch():
    runtime = Scripted()
    beam_search(runtime, [Job([WORDS[0], END], 2), Job([*ALL_SLOTS[:4], END], 5)], 2)
    assert runtime.batch_sizes == [2, 2, 1, 1, 1]


class TwoOpenings(Scripted):
    """Hesitates between two first words, and is then sure of each piece up to the tenth."""

    def __init__(self):
        super().__init__()
        self.rows = []

    def step(self, rows, memory):
        self.rows.append(len(rows.pieces))
        step, [position] = super().step(rows, memory), rows.positions
        step.log_probs[:] = -9
        if position:
            step.log_probs[:, END if position == 9 else WORDS[2]] = -0.1
        else:
            step.log_probs[:, WORDS[:2]] = -0.6, -0.8
        return step


@pytest.mark.parametrize(
    ("pruning", "rows"),
    [
        (Pruning(1.0), [1] + [2] * 9),
        (Pruning(0.1), [1] * 10),
        (Pruning(1.0, recombine=3), [1, 2, 2, 2] + [1] * 6),
    ],
)
def test_pruning_drops_a_hypothesis_that_is_far_behind_or_goes_on_as_a_better_one(pruning, rows):
    runtime = TwoOpenings()
    [[best]] = beam_search(runtime, [Job([WORDS[0], END], 20)], 4, pruning)
    assert best.pieces == [WORDS[0], *[WORDS[2]] * 8, END]
    assert runtime.rows == rows


def test_a_jobs_own_ban_holds_for_it_alone():
    job = Job([WORDS[0], END], 20)
    banning = replace(job, banned=frozenset(WORDS[:2]))
    [free], [banned] = beam_search(Scripted(), [job, banning], 4)
    assert set(free.pieces) & set(WORDS[:2])
    assert set(banned.pieces) == {WORDS[2], END}


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6), min_size=1, max_size=4))
def test_forced_decoding_scores_each_target(targets):
    batch = [Job([WORDS[0], END], 9, [*target, END]) for target in targets]
    for job, hypothesis in zip(batch, force(Scripted(), batch), strict=True):
        log_prob, attention = forced(job, job.target)
        assert (hypothesis.pieces, hypothesis.log_prob) == (job.target, pytest.approx(log_prob))
        np.testing.assert_allclose(hypothesis.attention, attention, atol=1e-6)
