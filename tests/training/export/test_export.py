import numpy as np
import onnx
import pytest
import torch

from model.bundle import Bundle, Manifest
from model.decoding.jobs import Job
from model.decoding.runtimes import load_runtime
from model.decoding.runtimes.base import STEP_INPUTS, STEP_OUTPUTS, Rows
from model.decoding.runtimes.stack import Stacks
from model.decoding.runtimes.torchscript import eager_runtime
from model.network.network import Network
from model.options import Options
from model.shortlist import Shortlist
from model.text.vocabulary import ALL_SLOTS, BEGIN, END
from model.translator import Translator
from tests.decoding import beam_search
from tests.prose import SENTENCES
from tests.toy import ATTENTIONS, PAPER, architecture, random_shortlist
from training.export.graphs import export, write_graphs
from training.weights import load_network

SHAPES = {f"{kind} {score}": architecture(kind, score) for kind, score in ATTENTIONS} | {
    "bottleneck": architecture(bottleneck_size=6, encoder_layers=3, decoder_layers=2),
    "paper": architecture("local-p", **PAPER),
    "paper's base": architecture("none", **PAPER | {"encoder": "forward", "input_feeding": False}),
}


def exported(network, folder, graphs, shortlist=None):
    files = write_graphs(network, folder, graphs, shortlist)
    manifest = Manifest(
        name="x",
        source="en",
        target="de",
        architecture=network.architecture,
        graphs=graphs,
        checksums=dict.fromkeys(files, ""),
    )
    return [load_runtime(Bundle(folder, manifest), runtime) for runtime in graphs]


def eager(network):
    return eager_runtime(network.eval())


def outputs(runtime, lengths, beam):
    """Of the encoder for a whole ragged batch, and then of three steps."""
    rng, lengths = np.random.default_rng(0), np.array(lengths)
    keys, values, state = runtime.run_encoder(
        rng.integers(300, size=(len(lengths), lengths.max())), lengths
    )
    results, state = [keys, values, state], state.repeat(beam, axis=1)
    for position in (0, 1, 30):
        pieces = rng.integers(300, size=(len(lengths), beam))
        results += runtime.run_step(
            pieces, np.full_like(lengths, position), state, keys, values, lengths
        )
        state = results[-1]
    return results


def searched(runtime, jobs):
    return [
        (best.pieces, best.log_prob, best.attention.tolist())
        for best, *_ in beam_search(runtime, jobs, 3, apart=2)
    ]


def jobs():
    rng = np.random.default_rng(0)
    return [Job([*rng.integers(ALL_SLOTS.stop, 300, size), END], 6) for size in (9, 1, 70, 4, 33)]


@pytest.mark.parametrize("shape", SHAPES)
def test_float32_graphs_equal_eager_torch_at_other_sizes_than_the_examples(tmp_path, shape):
    network = Network(SHAPES[shape], dropout=0.5)
    for runtime in exported(network, tmp_path, {"onnx": "float32", "torchscript": "float32"}):
        for lengths, beam in [([1], 1), ([3, 17, 1, 8], 5), ([170, 9, 12], 2)]:
            for ours, theirs in zip(
                outputs(runtime, lengths, beam), outputs(eager(network), lengths, beam), strict=True
            ):
                np.testing.assert_allclose(ours, theirs, atol=1e-4, strict=True)
        assert [best[0] for best in searched(runtime, jobs())] == [
            best[0] for best in searched(eager(network), jobs())
        ]

    encoder, step = (onnx.load(tmp_path / file) for file in ("encoder.onnx", "step.onnx"))
    for model in (encoder, step):
        onnx.checker.check_model(model)
        assert {node.domain for node in model.graph.node} == {""}
    assert (
        tuple(value.name for value in (*step.graph.input, *step.graph.output))
        == STEP_INPUTS + STEP_OUTPUTS
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_int8_graphs_are_close_and_give_the_same_bits_in_any_batch(tmp_path, shape):
    network = Network(SHAPES[shape])
    [runtime] = exported(network, tmp_path, {"onnx": "int8"})
    for ours, theirs in zip(outputs(runtime, [9], 2), outputs(eager(network), [9], 2), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.06)
    assert searched(runtime, jobs()) == [searched(runtime, [job])[0] for job in jobs()]
    for file in tmp_path.iterdir():
        matrices = [t for t in onnx.load(file).graph.initializer if sum(n > 1 for n in t.dims) > 1]
        assert {t.data_type for t in matrices} <= {onnx.TensorProto.INT8, onnx.TensorProto.UINT8}


@pytest.mark.parametrize("shape", SHAPES)
def test_pruned_int8_graphs_give_eager_torchs_scores_over_each_shortlist(tmp_path, shape):
    rng = np.random.default_rng(0)
    network = Network(SHAPES[shape].model_copy(update={"vocabulary_size": 1000}))
    if network.architecture.tied_embeddings:
        torch.nn.init.normal_(network.output_bias)  # It starts at zero, which would hide a mix-up.
    tables = random_shortlist(1000)
    [pruned], whole = exported(network, tmp_path, {"onnx": "int8"}, tables), eager(network)
    batch, shortlist = [job for job in jobs() if len(job.source) < 20], Shortlist(tables)
    listed = [[*shortlist.frequent, *shortlist.for_sentence(job.source)] for job in batch]
    assert len({len(pieces) for pieces in listed} - {1000}) == len(batch)

    def step(runtime, state):
        memory = Stacks(runtime.paddings).of([runtime.encode(job).memory for job in batch])
        return runtime.step(Rows(pieces, parents, state, counts, positions), memory)

    ours, theirs = (
        np.concatenate([runtime.encode(job).state for job in batch]) for runtime in (pruned, whole)
    )
    pieces, counts, positions = np.full(3, BEGIN), (1, 1, 1), np.array([0, 1, 2])
    parents = sentences = np.arange(3)
    for next_counts in ((3, 1, 2), (1, 4, 2), (2, 2, 1), (1, 1, 1)):
        log_probs, attention, centers, ours = step(pruned, ours)
        all_log_probs, expected_attention, expected_centers, theirs = step(whole, theirs)
        for row, sentence in enumerate(sentences):
            expected = all_log_probs[row, listed[sentence]]
            expected -= np.logaddexp.reduce(expected)
            np.testing.assert_allclose(log_probs[row, : len(expected)], expected, atol=0.06)
            assert np.isneginf(log_probs[row, len(expected) :]).all()
        np.testing.assert_allclose(attention, expected_attention, atol=0.06)
        np.testing.assert_allclose(centers, expected_centers, atol=0.06)
        # Next are beams of other sizes, in which some hypotheses share a parent.
        before, sentences = sentences, np.repeat(np.arange(3), next_counts)
        parents = np.array([rng.choice(np.flatnonzero(before == each)) for each in sentences])
        pieces = rng.integers(ALL_SLOTS.stop, 300, len(parents))
        counts, positions = next_counts, positions + 1
    assert searched(pruned, jobs()) == [searched(pruned, [job])[0] for job in jobs()]


def test_the_shipped_model_gives_eager_torchs_text_on_both_runtimes(tmp_path):
    bundle = export(
        Bundle.open("en-de"), tmp_path / "out", {"onnx": "float32", "torchscript": "float32"}
    )
    reference = Translator(bundle.manifest, "", bundle.vocabulary(), eager(load_network(bundle)))
    expected = reference.translate(SENTENCES, Options())
    for runtime in bundle.manifest.graphs:
        results = Translator.load(bundle, runtime).translate(SENTENCES, Options())
        assert [result.text for result in results] == [result.text for result in expected]
        assert [result.score for result in results] == pytest.approx(
            [result.score for result in expected], abs=1e-4
        )
