"""Decode with a bare runtime, which has no vocabulary, retries or repair."""

import numpy as np

from model.decoding.batch import Batch
from model.decoding.beam import PRUNING, Beam, BeamSettings
from model.decoding.decoding import Details
from model.decoding.forced import Forced
from model.decoding.runtimes.base import Rows
from model.decoding.runtimes.stack import Stacks
from model.text.vocabulary import BEGIN


def decode(runtime, sentences, banned=frozenset(), apart=0):
    """Return each sentence's hypotheses. They join the batch so many steps `apart`."""
    batch = Batch(runtime, banned)
    for sentence in sentences:
        batch.add(sentence)
        for _ in range(apart):
            if batch:
                batch.step()
    while batch:
        batch.step()
    return [sentence.hypotheses() for sentence in sentences]


def beam_search(
    runtime, jobs, size, pruning=PRUNING, *, num_hypotheses=1, banned=frozenset(), apart=0
):
    settings = BeamSettings(size, pruning, num_hypotheses, Details(attention=True))
    beams = [Beam(runtime, job, runtime.encode(job), settings, banned) for job in jobs]
    return decode(runtime, beams, banned, apart)


def force(runtime, jobs):
    found = decode(runtime, [Forced(runtime, job, runtime.encode(job)) for job in jobs])
    return [hypothesis for [hypothesis] in found]


def distributions(runtime, job, pieces):
    """Return the log-probabilities (pieces, columns) from which each of `pieces` is chosen."""
    encoded = runtime.encode(job)
    memory, state, found = Stacks(runtime.paddings).of([encoded.memory]), encoded.state, []
    for position, piece in enumerate([BEGIN, *pieces[:-1]]):
        rows = Rows(np.array([piece]), np.array([0]), state, (1,), np.array([position]))
        [log_probs], _, _, state = runtime.step(rows, memory)
        found.append(log_probs)
    return np.array(found)
