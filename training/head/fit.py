"""Fit an alignment head to a teacher's links, on top of a frozen translator."""

import logging
import random
from collections.abc import Iterator, Sequence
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
from training.head.budget import TEACHER_DATA_FACTOR, HeadBudget
from training.head.examples import HeadExample, PiecePair, batched, padded, traces
from training.head.omissions import with_omission
from training.head.teachers import BaseTeacher, StatisticalTeacher, Teacher
from training.head.words import WordSplitter
from training.settings import Base
from training.trainer.step import ADAM_BETAS
from training.weights import FittedHead, load_head

THRESHOLD = 0.3
"""The least weight of a link. It and the head's size were tuned on 100 pairs of RWTH's gold links;
see docs/alignment.md."""
SIZE, CHANNELS = 96, 16

# The settings of the optimiser were chosen by judgement.
_EPOCHS, _MAX_REPEATS = 5, 4
"""A corpus that is smaller than the budget gets up to `_MAX_REPEATS` times the epochs."""
_RATE, _REFIT_RATE = 4e-3, 1e-3
_WARMUP_STEPS = 30
_DECAY_SLOPE = 1.4
"""The rate holds for some 30% of the steps, and then falls linearly to zero."""
_FIRST_SCORES_WEIGHT = 0.3
"""The weight of the auxiliary loss on the scores before the convolutions."""
_OMISSION_SHARE = 0.3
"""The share of the pairs that are shown with some words deleted."""
_MAX_LABELLING_SHARE = 0.5
"""Labelling stops when it has used this share of the time."""
_TRACED_AT_ONCE = 512
"""The deadline is checked after so many pairs."""

log = logging.getLogger(__name__)


def fit_head_for_run(
    network: Network,
    vocabulary: Vocabulary,
    examples: Examples,
    budget: HeadBudget,
    base: Base | None,
) -> FittedHead:
    """Fit a head on a sample of a run's examples.

    If the base has a head, that is the teacher and, unless it is reversed, the starting point too.
    """
    teacher: Teacher = StatisticalTeacher(vocabulary)
    start = None
    if base and base.bundle.has_head:
        teacher = BaseTeacher(base.bundle, base.is_reversed, network.output.device)
        start = None if base.is_reversed else load_head(base.bundle)
    rng = np.random.default_rng(budget.seed)
    sample = examples.sample(rng, pieces=TEACHER_DATA_FACTOR * budget.pieces)
    return fit_head(network, vocabulary, sample, teacher, budget, start)


def fit_head(
    network: Network,
    vocabulary: Vocabulary,
    examples: Examples,
    teacher: Teacher,
    budget: HeadBudget,
    start: FittedHead | None = None,
) -> FittedHead:
    """Fit a head on the first of `examples`, as many as the budget allows.

    `start` is a head to continue from, which was fitted to the model that this one was tuned from.
    """
    labelled = _label(network.eval(), vocabulary, examples, teacher, budget)
    log.info(
        "fitting the alignment head to %s's links for %s pairs", teacher.name, f"{len(labelled):,}"
    )
    torch.manual_seed(budget.seed)
    if start:
        head, record = start.module, start.record
    else:
        head = Head(network.architecture, SIZE, CHANNELS)
        head.starts.copy_(torch.from_numpy(WordSplitter(vocabulary).starts))
        record = HeadRecord(teacher=teacher.name, size=SIZE, channels=CHANNELS, threshold=THRESHOLD)
    table, rate = network.output.detach(), _REFIT_RATE if start else _RATE
    head.to(table.device).train()
    optimizer = torch.optim.AdamW(head.parameters(), rate, ADAM_BETAS, weight_decay=0.05)
    batches = list(_batches(labelled, budget))
    timed = zip(tqdm(batches, "head", leave=False, disable=None), budget.time_spent(), strict=False)
    for step, (batch, spent) in enumerate(with_malloc_trim(timed)):
        if step and spent >= 1:
            break
        left = 1 - max(step / len(batches), spent if step else 0)
        warmup, decay = (step + 1) / _WARMUP_STEPS, _DECAY_SLOPE * left
        optimizer.param_groups[0]["lr"] = rate * min(warmup, 1, decay)
        _loss(head, batch, table).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    return FittedHead(head.cpu().eval(), record)


def _label(
    network: Network,
    vocabulary: Vocabulary,
    examples: Examples,
    teacher: Teacher,
    budget: HeadBudget,
) -> list[HeadExample]:
    """Return the teacher's links and the translator's states, for the pairs of the budget."""
    pieces_so_far = examples.target.lengths.cumsum()
    limits = [budget.pieces, TEACHER_DATA_FACTOR * budget.pieces]
    wanted, offered = np.searchsorted(pieces_so_far, limits) + 1
    pairs: list[PiecePair] = list(
        islice(zip(examples.source, examples.target, strict=True), offered)
    )
    wanted, time_spent = min(wanted, len(pairs)), budget.time_spent()
    next(time_spent)
    links = iter(tqdm(teacher.label(pairs, wanted), "links", wanted, leave=False, disable=None))
    rng, starts_word = random.Random(budget.seed), WordSplitter(vocabulary).starts.tolist()
    labelled: list[HeadExample] = []
    while len(labelled) < wanted and not (labelled and next(time_spent) > _MAX_LABELLING_SHARE):
        chunk = pairs[len(labelled) : min(len(labelled) + _TRACED_AT_ONCE, wanted)]
        lessons = [
            with_omission(*lesson, starts_word, rng) if rng.random() < _OMISSION_SHARE else lesson
            for lesson in zip(chunk, links, strict=False)
        ]
        shown, their_links = zip(*lessons, strict=True)
        labelled += map(HeadExample, traces(network, shown), their_links)
    return labelled


def _batches(labelled: Sequence[HeadExample], budget: HeadBudget) -> Iterator[list[HeadExample]]:
    """Yield the shuffled batches of every epoch. Each has examples of like length."""
    rng = random.Random(budget.seed)
    size = min(512, 64 + budget.pieces // 200)  # In pieces. A small budget needs many steps too.
    pieces = sum(len(example.trace.target) for example in labelled)
    for _ in range(_EPOCHS * min(_MAX_REPEATS, max(1, budget.pieces // pieces))):
        order = rng.sample(labelled, len(labelled))
        order.sort(key=lambda example: (len(example.trace.target) // 3, len(example.trace.source)))
        batches: list[list[HeadExample]] = [[]]
        for example in order:
            if len(batches[-1]) * len(example.trace.target) > size:
                batches.append([])
            batches[-1].append(example)
        yield from rng.sample(batches, len(batches))


def _loss(head: Head, batch: Sequence[HeadExample], table: Tensor) -> Tensor:
    """Return the binary cross-entropy of the links per target word, plus an auxiliary loss.

    That one teaches the first scores to pick a word's counterpart, along rows and along columns.
    """
    output = head(batched([example.trace for example in batch], table.device), table)
    links = padded([example.links for example in batch]).to(table.device)
    first = output.first.masked_fill(output.real == 0, -1e4)
    auxiliary = -(links * (first.log_softmax(1) + first.log_softmax(2))).sum()
    link_loss = functional.binary_cross_entropy_with_logits(
        output.logits, links, output.real, reduction="sum"
    )
    loss: Tensor = (link_loss + _FIRST_SCORES_WEIGHT * auxiliary) / output.real[:, :, 0].sum()
    return loss
