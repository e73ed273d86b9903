"""Align words by multilingual BERT, in whose middle layers translations lie close together.

It knows 104 languages, and takes up to a tenth of a second of a core for a pair.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import transformers
from torch import Tensor

from model.arrays import Floats
from model.errors import SetupError
from training.device import has_bfloat16, precision
from training.head.words import WordPair

NAME = "google-bert/bert-base-multilingual-cased"
LAYER = 8
"""The layer whose states are compared. The ones above it are not loaded."""
_SHARPNESS = 20
"""The inverse temperature of the softmaxes over cosines."""
_PAIRS_AT_ONCE, _BATCH = 500, 24
"""These bound the memory: of the vectors that are kept, and of one call to BERT."""


class _Embedded(NamedTuple):
    vectors: Tensor
    """A vector for each of BERT's own pieces, centred on the sentence's mean and of length 1."""
    words: Tensor
    """The index of the word that each piece belongs to."""


class Bert:
    def __init__(self, device: torch.device, name: str = NAME) -> None:
        transformers.logging.set_verbosity_error()  # It would list the layers that we leave out.
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self._model = transformers.AutoModel.from_pretrained(
                name, num_hidden_layers=LAYER, add_pooling_layer=False
            ).to(device)
        except OSError as error:
            raise SetupError(f"cannot get {name} from Hugging Face: {error}") from error

    def align(self, pairs: Sequence[WordPair]) -> Iterator[Floats]:
        """Yield each pair's link weights (source, target), which favour mutual neighbours."""
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            embedded = self._embed([side for pair in some for side in pair])
            for pair, source, target in zip(some, embedded[::2], embedded[1::2], strict=True):
                scores = _SHARPNESS * source.vectors @ target.vectors.T
                mutual = (scores.softmax(0) * scores.softmax(1)).sqrt().numpy()
                links = np.zeros((len(pair[0]), len(pair[1])), np.float32)
                np.maximum.at(links, np.ix_(source.words.numpy(), target.words.numpy()), mutual)
                yield links

    @torch.inference_mode()
    def _embed(self, sentences: Sequence[Sequence[str]]) -> list[_Embedded]:
        sizes = self._tokenizer(sentences, is_split_into_words=True, return_length=True)["length"]
        order, found = np.argsort(sizes).tolist(), {}
        for start in range(0, len(order), _BATCH):
            indices = order[start : start + _BATCH]
            batch = self._tokenizer(
                [sentences[index] for index in indices],
                is_split_into_words=True,
                padding=True,
                truncation=True,  # At 512 pieces, which only a line of rare signs comes to.
                return_tensors="pt",
            )
            device = self._model.device
            with precision(device, has_bfloat16(device)):
                states = self._model(**batch.to(device)).last_hidden_state.float().cpu()
            for row, index in enumerate(indices):
                words = torch.tensor([-1 if n is None else n for n in batch.word_ids(row)])
                vectors = states[row, words >= 0]
                if len(vectors) > 1:
                    vectors = vectors - vectors.mean(0)
                found[index] = _Embedded(torch.nn.functional.normalize(vectors), words[words >= 0])
        return [found[index] for index in range(len(sentences))]
