"""The fastest peer: CTranslate2 in int8, on a Transformer of the size of Firefox's "tiny" models.

Its weights are random, so it is made to write as many pieces as a real model did. It is called as
a bare library, on text that is already in pieces: it pays for no HTTP, and for no text handling.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec

LAYERS, WIDTH, INNER, HEADS, PIECES = (6, 2), 256, 1536, 8, 8000
BATCH = 32


class Sentence(NamedTuple):
    source: Sequence[int]
    written: int
    """The number of pieces in a real translation of it."""


class Peer:
    def __init__(self, folder: Path, beam_size: int) -> None:
        self._beam_size = beam_size
        _random_model().save(str(folder))
        self._translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=1)

    def seconds(self, sentences: Sequence[Sentence]) -> float:
        """Return the seconds that translating takes, in batches of similar length."""
        ordered, total = sorted(sentences, key=lambda sentence: len(sentence.source)), 0.0
        for start in range(0, len(ordered), BATCH):
            batch = ordered[start : start + BATCH]
            sources = [[str(piece % PIECES) for piece in each.source] for each in batch]
            length = round(mean(each.written for each in batch))
            began = time.perf_counter()
            results = self._translator.translate_batch(
                sources,
                beam_size=self._beam_size,
                min_decoding_length=length,
                max_decoding_length=length,
            )
            total += time.perf_counter() - began
            assert all(len(result.hypotheses[0]) == length for result in results)
        return total


def _random_model() -> Any:
    rng, spec = np.random.default_rng(0), TransformerSpec.from_config(LAYERS, HEADS)

    def fill(part: Any, outputs: int, inputs: int = WIDTH) -> None:
        part.weight = rng.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32)

    def norm(part: Any) -> None:
        part.layer_norm.gamma, part.layer_norm.beta = np.ones(WIDTH, "f"), np.zeros(WIDTH, "f")

    def attention(part: Any, *widths: int) -> None:
        norm(part)
        for linear, width in zip(part.linear, widths, strict=True):
            fill(linear, width * WIDTH)

    for table in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        fill(table, PIECES)
    for stack in (spec.encoder, spec.decoder):
        norm(stack)
        for layer in stack.layer:
            attention(layer.self_attention, 3, 1)
            if stack is spec.decoder:
                attention(layer.attention, 1, 2, 1)
            norm(layer.ffn)
            fill(layer.ffn.linear_0, INNER)
            fill(layer.ffn.linear_1, WIDTH, INNER)
    names = ["<unk>", "<s>", "</s>", *map(str, range(3, PIECES))]
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.validate()
    spec.optimize(quantization="int8")
    return spec
