"""Before fine-tuning, leave out the pairs whose sides the base model finds to be unrelated.

A memory has such pairs where segments were shifted or overwritten. `luong check` lists them by the
same measure.
"""

import logging
import random
from dataclasses import replace
from itertools import compress

import numpy as np
import torch

from model.bundle import Bundle
from model.corpus.entries import Pair
from model.translator import Translator
from training.data.training_text import TrainingText

# These are set by judgement.
MAX_PAIRS = 200_000
"""A larger corpus is not checked. This many take a quarter of an hour, at some 5 ms a pair."""
_PAIRS_PER_MINUTE = 2_400
"""Of `--minutes`, so that checking takes about a fifth of them."""
_PAIRS_PER_STEP = 50
"""Of `--steps`. It is about the size of a batch, so no more are checked than are trained on."""
_MAX_SHARE = 1 / 3
"""A model that doubts more of the pairs than this knows too little of their domain to judge."""
_MIN_SOURCE_LENGTH, _MAX_BYTES = 20, 500
"""A shorter pair is mostly a term, which is there to be learned because the base does not know it.
A side with more bytes might have too many pieces to be aligned."""
_CHUNK_PAIRS = 500
"""Bounds the memory that the results take."""

log = logging.getLogger(__name__)


def find_ill_matched(
    text: TrainingText, base: Bundle, minutes: float | None, steps: int | None
) -> list[int]:
    """Return the indices of the ill-matched pairs, among as many as the run has time to check.

    The result depends on no clock, so a resumed run leaves out the same pairs.
    """
    can_align = (
        "onnx" in base.manifest.graphs and base.manifest.architecture.attention_type != "none"
    )
    if not can_align or len(text) > MAX_PAIRS:
        return []
    indices = [n for n, pair in enumerate(text.pairs) if text.weights[n] and _is_judged(pair)]
    budgets = (minutes or MAX_PAIRS) * _PAIRS_PER_MINUTE, (steps or MAX_PAIRS) * _PAIRS_PER_STEP
    indices = sorted(random.Random(0).sample(indices, int(min(len(indices), *budgets))))
    if not indices:
        return []
    log.info("checking that the sides of %s pairs match", f"{len(indices):,}")
    translator, pairs = Translator.load(base), text.pairs.pick(indices)
    verdicts: list[bool] = []
    for start in range(0, len(pairs), _CHUNK_PAIRS):
        chunk = pairs[start : start + _CHUNK_PAIRS]
        verdicts += translator.ill_matched(chunk, torch.get_num_threads())
    found = list(compress(indices, verdicts))
    if len(found) > _MAX_SHARE * len(indices):
        log.warning(
            "%s of them look ill-matched to the model of --init. That is too many to be believed, "
            "so none is skipped; luong check lists them",
            f"{len(found):,}",
        )
        return []
    log.info("skipped %s ill-matched pairs", f"{len(found):,}")
    return found


def without_pairs(text: TrainingText, indices: list[int]) -> TrainingText:
    """Return the text with no weight on these pairs."""
    weights = np.array(text.weights)
    weights[indices] = 0
    return replace(text, weights=weights)


def _is_judged(pair: Pair) -> bool:
    return len(pair[0]) >= _MIN_SOURCE_LENGTH and all(len(s.encode()) <= _MAX_BYTES for s in pair)
