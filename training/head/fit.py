"""Fit an alignment head to a teacher's links, on a translator that no longer changes."""

import logging
import math
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from model.bundle import HeadRecord
from model.network.head import Head
from model.network.network import Network
from model.text.vocabulary import Vocabulary
from training.data.batching import Examples
from training.device import with_malloc_trim
from training.head.lessons import Lesson, PiecePair, batched, padded, traces
from training.head.teachers import Teacher
from training.head.words import Speller
from training.weights import FittedHead

MAX_PIECES = 400_000
"""Target pieces in all lessons: some 16,000 pairs, whose traces take 0.8 GB at the default size."""
READING = 6
"""A teacher that learns from the text gets this many times as much of it as it labels."""
THRESHOLD = 0.3
SIZE, CHANNELS = 96, 16

_PASSES = 5
_RATE, _REFIT_RATE = 4e-3, 1e-3
_WARMUP_STEPS = 30
_FIRST_SCORES_WEIGHT = 0.3
_TRACED_AT_ONCE = 512

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Effort:
    pieces: int = MAX_PIECES
    """How much to label. A smaller corpus is gone over more often."""
    deadline: float = math.inf
    """By `time.monotonic`. As it nears, there are fewer lessons and fewer passes."""
    seed: int = 1

    def clock(self) -> Iterator[float]:
        """The share that is gone of the time that there was at the first call."""
        began = time.monotonic()
        while True:
            yield (time.monotonic() - began) / max(self.deadline - began, 1e-9)


def fit_head(
    network: Network,
    vocabulary: Vocabulary,
    examples: Examples,
    teacher: Teacher,
    effort: Effort,
    start: FittedHead | None = None,
) -> FittedHead:
    """`examples` are taken from the front. `start` is a head that fitted these weights' parent."""
    lessons = _lessons(network.eval(), examples, teacher, effort)
    log.info(
        "fitting the alignment head to %s's links for %s pairs", teacher.name, f"{len(lessons):,}"
    )
    torch.manual_seed(effort.seed)
    if start:
        head, record = start.module, start.record
    else:
        head = Head(network.architecture, SIZE, CHANNELS)
        head.starts.copy_(torch.from_numpy(Speller(vocabulary).starts))
        record = HeadRecord(teacher=teacher.name, size=SIZE, channels=CHANNELS, threshold=THRESHOLD)
    table, rate = network.output.detach(), _REFIT_RATE if start else _RATE
    head.to(table.device).train()
    optimizer = torch.optim.AdamW(head.parameters(), rate, (0.9, 0.98), weight_decay=0.05)
    batches = list(_batches(lessons, effort))
    timed = zip(tqdm(batches, "head", leave=False, disable=None), effort.clock(), strict=False)
    for step, (batch, gone) in enumerate(with_malloc_trim(timed)):
        if step and gone >= 1:
            break
        left = 1 - max(step / len(batches), gone if step else 0)
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / _WARMUP_STEPS, 1, 1.4 * left)
        _loss(head, batch, table).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    return FittedHead(head.cpu().eval(), record)


def _lessons(
    network: Network, examples: Examples, teacher: Teacher, effort: Effort
) -> list[Lesson]:
    read = examples.target.lengths.cumsum()
    wanted, offered = np.searchsorted(read, [effort.pieces, READING * effort.pieces]) + 1
    pairs: list[PiecePair] = list(
        islice(zip(examples.source, examples.target, strict=True), offered)
    )
    wanted, clock = min(wanted, len(pairs)), effort.clock()
    next(clock)
    links = iter(tqdm(teacher.teach(pairs, wanted), "links", wanted, leave=False, disable=None))
    lessons: list[Lesson] = []
    while len(lessons) < wanted and not (lessons and next(clock) > 0.5):
        some = pairs[len(lessons) : min(len(lessons) + _TRACED_AT_ONCE, wanted)]
        lessons += map(Lesson, traces(network, some), links)
    return lessons


def _batches(lessons: Sequence[Lesson], effort: Effort) -> Iterator[list[Lesson]]:
    """Pass after pass of shuffled batches, each of lessons that are alike in length."""
    rng, size = random.Random(effort.seed), min(512, 64 + effort.pieces // 200)
    pieces = sum(len(lesson.trace.target) for lesson in lessons)
    for _ in range(_PASSES * min(4, max(1, effort.pieces // pieces))):
        order = rng.sample(lessons, len(lessons))
        order.sort(key=lambda lesson: (len(lesson.trace.target) // 3, len(lesson.trace.source)))
        batches: list[list[Lesson]] = [[]]
        for lesson in order:
            if len(batches[-1]) * len(lesson.trace.target) > size:
                batches.append([])
            batches[-1].append(lesson)
        yield from rng.sample(batches, len(batches))


def _loss(head: Head, batch: Sequence[Lesson], table: Tensor) -> Tensor:
    """Per target word. The first scores are taught to pick a partner, along rows and columns."""
    verdict = head(batched([lesson.trace for lesson in batch], table.device), table)
    links = padded([lesson.links for lesson in batch]).to(table.device)
    first = verdict.first.masked_fill(verdict.real == 0, -1e4)
    picking = -(links * (first.log_softmax(1) + first.log_softmax(2))).sum()
    deciding = functional.binary_cross_entropy_with_logits(
        verdict.logits, links, verdict.real, reduction="sum"
    )
    loss: Tensor = (deciding + _FIRST_SCORES_WEIGHT * picking) / verdict.real[:, :, 0].sum()
    return loss
