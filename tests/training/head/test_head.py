"""The alignment head: its teachers, its fitting and its graphs."""

import random
import time
from itertools import product, repeat

import numpy as np
import onnx
import pytest
import torch

from model.bundle import Bundle, HeadRecord, Manifest
from model.corpus.entries import CorpusOptions
from model.decoding.jobs import Job
from model.decoding.runtimes import load_runtime
from model.decoding.runtimes.torchscript import torch_runtime
from model.errors import BundleError
from model.network.graphs import EncoderGraph, HeadGraph, StepGraph
from model.network.head import Head
from model.network.network import Network
from model.pairing.translations import PairReader
from model.text.annotations.markers import MARKERS
from model.text.vocabulary import END
from model.translator import Translator
from tests import toy
from tests.commands import luong, refusal
from tests.decoding import force
from training.data.encoding import encode_pairs
from training.export.graphs import export, write_graphs, write_head
from training.head import hmm, lattice
from training.head.bert import Bert
from training.head.budget import HeadBudget
from training.head.examples import batched, traces
from training.head.fit import fit_head
from training.head.teachers import StatisticalTeacher
from training.head.words import WordSplitter
from training.run import Run, train
from training.weights import FittedHead, load_head, load_network

SHAPES = {
    "default": toy.architecture(),
    "paper": toy.architecture("local-p", **toy.PAPER),
    "no attention": toy.architecture("none", **toy.PAPER | {"attentional_size": 20}),
}


def mirrored_share(bundle, is_reversed=False):
    """Of the toy language's true links and the links found, the share that is both."""
    pairs = [pair[::-1] if is_reversed else pair for pair in toy.pairs(40, seed=1)]
    both = either = 0
    for result in Translator.load(bundle).align(pairs):
        stop = len(result.alignment.source_words) - 1
        true = {(stop, stop), *((i, stop - 1 - i) for i in range(stop))}
        found = {(link.source_index, link.target_index) for link in result.alignment.links}
        both, either = both + len(true & found), either + len(true | found)
    return both / either


def random_head(shape):
    head = Head(shape, 6, 4).eval()
    head.starts.copy_(torch.rand(len(head.starts)) < 0.6)
    head.starts[END] = True
    return FittedHead(head, HeadRecord(teacher="none", size=6, channels=4, threshold=0))


def random_pairs():
    rng = random.Random(0)
    sizes = (1, 1), (9, 4), (2, 30), (21, 17)
    pieces = range(30, MARKERS.start)  # A marker would begin a hint.
    return [tuple([*rng.choices(pieces, k=n), END] for n in size) for size in sizes]


def test_words_are_told_apart_by_their_pieces(en_de):
    vocabulary = en_de.vocabulary
    [pair] = PairReader(en_de).read("the (unbelievable) Łódź-based café, 東京!", "x").pairs
    words = WordSplitter(vocabulary).words(pair.source.source[:-1])
    assert words == [
        "the",
        "(",
        "unbelievable",
        ")",
        "Łódź",
        "-",
        "based",
        "café",
        ",",
        "",  # A space that is a piece of its own: each piece has to belong to some word.
        "東",
        "京",
        "!",
    ]


def test_the_lattice_sums_over_every_path_whatever_its_padding():
    rng, height, width, jumps = np.random.default_rng(0), 3, 4, lattice.first_jumps()
    explained, alone = rng.random((1, 5, 6), np.float32), rng.random((1, 6), np.float32)

    def odds(origin):
        row = jumps[np.arange(height) - origin + lattice.MAX_JUMP]
        return row / row.sum()

    expected, total = np.zeros((5, 6)), 0
    for first, *path in product(range(height), *repeat([None, *range(height)], width)):
        if path[0] not in (None, first):
            continue
        chance, here = odds(-1)[first], first
        for j, i in enumerate(path):
            if i is None:
                chance *= lattice.NULL_PROBABILITY * alone[0, j]
            else:
                chance *= (
                    (1 - lattice.NULL_PROBABILITY)
                    * explained[0, i, j]
                    * (odds(here)[i] if j else 1)
                )
                here = i
        total += chance
        for j, i in enumerate(path):
            if i is not None:
                expected[i, j] += chance
    rows, columns = np.arange(5)[None] < height, np.arange(6)[None] < width
    [links], _ = lattice.posteriors(explained, alone, rows, columns, jumps)
    np.testing.assert_allclose(links, expected / total, atol=1e-5)


def test_the_hmm_finds_reordered_words_and_leaves_a_particle_alone():
    pairs = [(en[:-1].split(), ["doch", *de[:-1].split()]) for en, de in toy.pairs(400)]
    found = hmm.align(pairs, 50)
    assert len(found) == 50
    for (source, _), links in zip(pairs, found, strict=False):
        assert np.argwhere(links > 0.3).tolist() == [
            [i, len(source) - i] for i in range(len(source))
        ]


@pytest.mark.downloads
def test_bert_links_translations_that_it_was_never_shown():
    pairs = [
        (["We", "have", "read", "the", "book"], ["Wir", "haben", "das", "Buch", "gelesen"]),
        (["\u00ad", "house"], ["Haus"]),  # BERT's tokeniser makes nothing of the first word.
        (["\u00ad"], ["Haus"]),
    ]
    found = [np.argwhere(links > 0.3).tolist() for links in Bert(torch.device("cpu")).align(pairs)]
    assert found == [[[0, 0], [1, 1], [2, 4], [3, 2], [4, 3]], [[1, 0]], []]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_graphs_serve_what_training_computed_on_a_padded_batch(tmp_path, shape):
    network, head, pairs = Network(SHAPES[shape]).eval(), random_head(SHAPES[shape]), random_pairs()
    jobs = [Job(source, len(target), target) for source, target in pairs]
    for graphs, tolerance in [
        ({"onnx": "float32", "torchscript": "float32"}, 1e-3),
        ({"onnx": "int8"}, 0.02),
    ]:
        files = write_graphs(network, tmp_path, graphs) + write_head(
            network, head, tmp_path, graphs
        )
        with torch.no_grad():
            batch = batched(traces(network, pairs), torch.device("cpu"))
            output = head.module(batch, network.output)
            expected = output.rows.mT @ output.logits.sigmoid() @ output.columns
        fields = {
            "name": "x",
            "source": "en",
            "target": "de",
            "checksums": dict.fromkeys(files, ""),
        }
        bundle = Bundle(tmp_path, Manifest(architecture=SHAPES[shape], graphs=graphs, **fields))
        for runtime in graphs:
            found = force(load_runtime(bundle, runtime), jobs)
            for (source, target), hypothesis, links in zip(pairs, found, expected, strict=True):
                wanted = links[: len(target), : len(source)]
                np.testing.assert_allclose(hypothesis.links.matrix(), wanted, atol=tolerance)
        standard = {node.domain for node in onnx.load(tmp_path / "head.onnx").graph.node} == {""}
        assert standard == (graphs["onnx"] == "float32")


def test_an_export_of_the_shipped_model_keeps_its_head(tmp_path):
    shipped = Bundle.open("en-de")
    bundle = export(shipped, tmp_path / "out", {"onnx": "float32", "torchscript": "float32"})
    network, (head, record) = load_network(shipped).eval(), load_head(shipped)
    graphs = EncoderGraph(network), StepGraph(network), HeadGraph(network, head, record.threshold)
    eager = Translator(
        shipped.manifest,
        "",
        shipped.vocabulary(),
        torch_runtime(len(shipped.vocabulary()), *graphs),
    )
    pair = (
        "Yesterday we did not want to open the door.",
        "Gestern wollten wir die Tür nicht öffnen.",
    )
    translators = eager, Translator.load(bundle), Translator.load(bundle, "torchscript")
    expected, *others = (each.align([pair])[0].alignment for each in translators)
    for found in others:
        assert found.pharaoh == expected.pharaoh
        weights = [link.weight for link in expected.links]
        assert [link.weight for link in found.links] == pytest.approx(weights, abs=1e-3)
    (bundle.folder / "head.pt").unlink()
    with pytest.raises(BundleError, match=r"damaged: head\.pt"):
        Bundle.open(bundle.folder)


@pytest.fixture(scope="module")
def with_head(tmp_path_factory):
    """The toy bundle, which has no head, after `luong head`."""
    folder = tmp_path_factory.mktemp("head")
    corpus = toy.write_corpus(folder / "toy.tsv", 200)
    assert luong("head", toy.BUNDLE, "--train", corpus, "--out", folder / "out").returncode == 0
    return Bundle.open(folder / "out")


def test_a_head_is_added_to_a_finished_model_in_files_of_its_own(with_head, tmp_path):
    before, after = Bundle.open(toy.BUNDLE).manifest.checksums, with_head.manifest.checksums
    assert after.keys() - before.keys() == {"head.json", "head.safetensors", "head.onnx"}
    assert after["weights.safetensors"] == before["weights.safetensors"]
    assert mirrored_share(with_head) > 0.97
    corpus = toy.write_corpus(tmp_path / "toy.tsv")
    assert "is in use" in refusal("head", toy.BUNDLE, "--train", corpus, "--out", with_head.folder)


@pytest.mark.parametrize(("is_reversed", "steps"), [(False, 10), (True, 250)])
def test_after_init_the_base_model_is_the_teacher(
    with_head, tmp_path, monkeypatch, is_reversed, steps
):
    monkeypatch.delattr(hmm, "align")
    corpus_options = (
        CorpusOptions("de", "en", ["en", "de"]) if is_reversed else CorpusOptions("en", "de")
    )
    corpus, recipe = toy.write_corpus(tmp_path / "toy.tsv", 1000), str(toy.RECIPE)
    run = Run(
        corpus_options,
        [corpus],
        tmp_path / "out",
        "toy",
        recipe=recipe,
        init=str(with_head.folder),
        steps=steps,
    )
    train(run, time.monotonic())
    bundle = Bundle.open(run.out)
    assert (
        bundle.manifest.checksums["head.safetensors"]
        != with_head.manifest.checksums["head.safetensors"]
    )
    assert mirrored_share(bundle, is_reversed) > 0.9


def test_a_deadline_that_has_passed_leaves_one_step(monkeypatch):
    bundle, steps = Bundle.open(toy.BUNDLE), []
    vocabulary = bundle.vocabulary()
    examples = encode_pairs(
        zip(toy.pairs(100), repeat(1.0)), CorpusOptions("en", "de"), vocabulary, {}, ""
    )
    monkeypatch.setattr(torch.optim.AdamW, "step", steps.append)
    budget = HeadBudget(deadline=time.monotonic())
    fit_head(load_network(bundle), vocabulary, examples, StatisticalTeacher(vocabulary), budget)
    assert len(steps) == 1
