"""Continuous batching: step many sentences together, while some leave and others join.

A batch that waited for its longest sentence would end on a few rows, and so would each second
search. Here the decoder's products stay full, and the fixed cost of a step is always shared.

Nothing mixes one sentence's numbers with another's, and every limit is the sentence's own, so a
result does not depend on its batch.
"""

from collections.abc import Set

import numpy as np

from model.arrays import Floats
from model.decoding.decoding import Decoding
from model.decoding.predictions import ordinary_mask, predict
from model.decoding.runtimes.base import Rows, Runtime
from model.decoding.runtimes.stack import Stacks


class Batch:
    """The sentences that are being decoded. It is for one thread."""

    def __init__(self, runtime: Runtime, banned: Set[int]) -> None:
        self._runtime, self._mask = runtime, ordinary_mask(runtime, banned)
        self._stacks = Stacks(runtime.paddings)
        self._sentences: list[Decoding] = []
        self._first_rows: dict[Decoding, int] = {}
        """Where each sentence's rows begin in `_states`, counted through all its arrays."""
        self._states: list[Floats] = []
        """The state that the last step left, and that of each sentence that has joined since."""

    def __len__(self) -> int:
        return len(self._sentences)

    def add(self, sentence: Decoding) -> None:
        self._sentences.append(sentence)
        self._first_rows[sentence] = sum(map(len, self._states))
        self._states.append(sentence.encoded.state)

    def step(self) -> list[Decoding]:
        """Extend every hypothesis by one piece, and return the sentences that are now done."""
        sentences = self._sentences
        rows, margins = self._rows()
        step = self._runtime.step(
            rows, self._stacks.of([each.encoded.memory for each in sentences])
        )
        self._states = [step.state]

        ordinary, first_row = step.log_probs + self._mask[: step.log_probs.shape[1]], 0
        for sentence, count in zip(sentences, rows.counts, strict=True):
            self._first_rows[sentence] = first_row
            if sentence.banned_columns:
                ordinary[first_row : first_row + count, sentence.banned_columns] = -np.inf
            first_row += count
        predictions = predict(step, ordinary, margins, max([each.beam_size for each in sentences]))
        for sentence, first_row in self._first_rows.items():
            sentence.advance(predictions, first_row)

        done = [sentence for sentence in sentences if not sentence.live]
        for sentence in done:
            self._remove(sentence)
        return done

    def _rows(self) -> tuple[Rows, Floats]:
        """Return the live hypotheses, and the margin of each."""
        pieces, parents, margins, counts, positions = [], [], [], [], []
        for sentence in self._sentences:
            first_row = self._first_rows[sentence]
            for prefix in sentence.live:
                pieces.append(prefix.piece)
                parents.append(first_row + prefix.parent_index)
                margins.append(sentence.margin)
            counts.append(len(sentence.live))
            positions.append(sentence.position)
        state = np.concatenate(self._states) if len(self._states) > 1 else self._states[0]
        rows = Rows(np.array(pieces), np.array(parents), state, (*counts,), np.array(positions))
        return rows, np.array(margins, np.float32)

    def _remove(self, sentence: Decoding) -> None:
        """Put the last sentence in the place of this one, so that no other's memory has to move."""
        self._sentences[self._sentences.index(sentence)] = self._sentences[-1]
        self._sentences.pop()
        del self._first_rows[sentence]
