"""How a model in training does on held-out pairs."""

from itertools import repeat

import numpy as np
import torch

from model.bundle import Bundle, Manifest, Score
from model.network.graphs import EncoderGraph, StepGraph
from model.network.network import Network
from model.options import Options
from model.runtimes.torchscript import TorchRuntime
from model.text.vocabulary import Vocabulary
from model.translator import Translator
from training.corpus import Layout
from training.data import Data, encode_pairs
from training.evaluate import evaluate
from training.loss import summed_loss


class Validation:
    def __init__(self, data: Data, manifest: Manifest, vocabulary: Vocabulary) -> None:
        self._pairs, self._name = data.validation, data.validation_name
        self._manifest, self._vocabulary = manifest, vocabulary
        layout = Layout(manifest.source, manifest.target)
        self._examples = encode_pairs(zip(self._pairs, repeat(1.0)), layout, vocabulary, {}, "")

    @torch.no_grad()
    def measure(self, network: Network) -> tuple[float, float]:
        """The loss per piece, and BLEU by greedy search."""
        examples, device = self._examples, network.output.device
        batches = examples.epoch(np.random.default_rng(0), pieces=2000, sentences=128)
        network.eval()
        loss = sum(summed_loss(network, examples.batch(rows, device)).item() for rows in batches)
        runtime = TorchRuntime(EncoderGraph(network), StepGraph(network))
        translator = Translator(self._manifest, "", self._vocabulary, runtime)
        bleu, _ = evaluate(translator, self._pairs, self._name, "torch", Options(beam_size=1))
        network.train()
        return loss / len(examples.target.pieces), bleu.value

    def score(self, bundle: Bundle) -> list[Score]:
        """BLEU and chrF of the exported model, as it will be served."""
        translator, threads = Translator.load(bundle), torch.get_num_threads()
        return evaluate(translator, self._pairs, self._name, "onnx int8", Options(), threads)
