"""Measure a model on the validation pairs, during training and after export."""

from itertools import repeat

import numpy as np
import torch

from model.bundle import Bundle, Manifest, Score
from model.corpus.entries import CorpusOptions
from model.decoding.runtimes.torchscript import eager_runtime
from model.network.network import Network
from model.options import Options
from model.text.vocabulary import Vocabulary
from model.translator import Translator
from training.data.encoding import encode_pairs
from training.data.training_text import TrainingText
from training.evaluation.scores import score_texts, translate_all
from training.trainer.loss import summed_loss


class Validation:
    def __init__(self, text: TrainingText, manifest: Manifest, vocabulary: Vocabulary) -> None:
        self.pairs, self._name = text.validation, text.validation_name
        self._manifest, self._vocabulary = manifest, vocabulary
        corpus_options = CorpusOptions(manifest.source, manifest.target)
        self._examples = encode_pairs(
            zip(self.pairs, repeat(1.0)), corpus_options, vocabulary, {}, ""
        )

    @torch.no_grad()
    def measure(self, network: Network) -> tuple[float, float]:
        """Return the loss per piece, and the BLEU of greedy search."""
        examples, device = self._examples, network.output.device
        batches = examples.epoch(np.random.default_rng(0), pieces=2000, sentences=128)
        network.eval()
        loss = sum(summed_loss(network, examples.batch(rows, device)).item() for rows in batches)
        translator = Translator(self._manifest, "", self._vocabulary, eager_runtime(network))
        # Each batch has another shape, and is too little to be worth making a kernel for.
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
            texts = translate_all(translator, self.pairs, Options(beam_size=1))
        bleu, _ = score_texts(texts, self.pairs, self._manifest.target, self._name, "")
        network.train()
        return loss / len(examples.target.pieces), bleu.value

    def score(self, bundle: Bundle) -> tuple[list[Score], list[str]]:
        """Return the BLEU and chrF of an exported model as it is served, and its translations."""
        options = Options()
        texts = translate_all(Translator.load(bundle), self.pairs, options, torch.get_num_threads())
        decoding = f"onnx int8, beam {options.beam_size}"
        return score_texts(texts, self.pairs, self._manifest.target, self._name, decoding), texts
