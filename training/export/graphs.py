"""Export the encoder, one decoder step and the alignment head, to ONNX and to TorchScript.

All are traced. That is safe because the modules branch on the architecture alone, never on a
tensor, and search stays outside the graphs.
"""

import io
import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import onnx
import torch
from torch import Tensor, nn

from model.bundle import (
    ANNOTATION_FILES,
    CORE_FILES,
    HEAD_FILES,
    Bundle,
    Precision,
    RuntimeName,
    graph_file,
    write_manifest,
)
from model.decoding.runtimes import pruned
from model.decoding.runtimes.base import (
    ENCODER_INPUTS,
    ENCODER_OUTPUTS,
    HEAD_INPUTS,
    HEAD_OUTPUTS,
    STEP_INPUTS,
    STEP_OUTPUTS,
    grid_of,
)
from model.errors import DataError
from model.network.decoder import BOTTLENECK_BOUND
from model.network.graphs import (
    EncoderGraph,
    HeadGraph,
    PrunedEncoderGraph,
    PrunedStepGraph,
    StepGraph,
)
from model.network.network import Network
from model.shortlist import SHORTLIST_FILE, ShortlistTables
from model.system.files import atomically, occupied
from model.text.vocabulary import END
from training.export.quantize import quantize
from training.weights import FittedHead, load_head, load_network, save_head

OPSET = 17

_AXES = {
    "source": ("sentences", "source"),
    "lengths": ("sentences",),
    "position": ("sentences",),
    "keys": ("sentences", "source"),
    "values": ("sentences", "source"),
    "attention": ("sentences", "beam", "source"),
    **dict.fromkeys(
        ("pieces", "state", "next_state", "log_probs", "centers"), ("sentences", "beam")
    ),
}
"""The names of the dynamic axes of each input and output."""
_PRUNED_AXES = _AXES | {
    "own": ("own",),
    "bias": ("tables", "one", "own"),
    "table": ("tables", "attentional", "own"),
    "key_matrix": ("sentences", "hidden", "source"),
    "value_matrix": ("sentences", "source"),
}
_PRUNED_STEP_AXES = _PRUNED_AXES | {
    **dict.fromkeys(("pieces", "parents", "cells", "centers", "next_state"), ("rows",)),
    "state": ("rows before",),
    "mask": ("sentences", "one", "source"),
    "rows": ("sentences", "beam"),
    "log_probs": ("rows", "columns"),
    "attention": ("rows", "source"),
}
_HEAD_AXES = {
    **dict.fromkeys(("source", "keys", "values"), ("source",)),
    **dict.fromkeys(("target", "attentional"), ("target",)),
    **dict.fromkeys(("attention", "links"), ("target", "source")),
}

Graphs = Mapping[RuntimeName, Precision]


class _Graph(NamedTuple):
    name: Literal["encoder", "step", "head"]
    module: nn.Module
    example: tuple[Tensor, ...]
    inputs: Sequence[str]
    outputs: Sequence[str]
    axes: Mapping[str, Sequence[str]]
    bounds: Mapping[str, float] | None = None
    """For `quantize`: the largest input of each matrix where that is not 1."""


def check_free(out: Path) -> None:
    if occupied(out):
        raise DataError(f"{out} is in use; choose a new or empty --out")


def export(bundle: Bundle, out: Path, graphs: Graphs, head: FittedHead | None = None) -> Bundle:
    """Copy `bundle` to a new folder with just these graphs, and with `head` if it is given."""
    check_free(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    scores = [s for s in bundle.manifest.scores if not head or s.metric in ("BLEU", "chrF")]
    network, head = load_network(bundle), head or load_head(bundle)
    with atomically(out.resolve()) as draft:
        draft.mkdir()
        files = [*CORE_FILES, *(f for f in ANNOTATION_FILES if f in bundle.manifest.checksums)]
        for file in files:
            shutil.copyfile(bundle.folder / file, draft / file)
        files += write_graphs(network, draft, graphs, bundle.shortlist)
        files += write_head(network, head, draft, graphs) if head else []
        changes = {"graphs": dict(graphs), "scores": scores}
        write_manifest(draft, bundle.manifest.model_copy(update=changes), files)
    return Bundle.open(out)


@torch.no_grad()
def write_graphs(
    network: Network, folder: Path, graphs: Graphs, shortlist: ShortlistTables | None = None
) -> list[str]:
    """Write the encoder, the step and the shortlist, and return the names of their files.

    With a shortlist, the int8 graphs are the pruned ones.
    """
    files = []
    if shortlist:
        shortlist.save(folder)
        files.append(SHORTLIST_FILE)
    for runtime, precision in graphs.items():
        both = _plain_graphs(network.eval())
        if shortlist and precision == "int8":
            both = _pruned_graphs(network, torch.from_numpy(shortlist.common), *both)
        files += [_write(graph, folder, runtime, precision) for graph in both]
    return files


def _plain_graphs(network: Network) -> tuple[_Graph, _Graph]:
    """Return the encoder and the step that score the whole vocabulary."""
    encoder, step = EncoderGraph(network).eval(), StepGraph(network).eval()
    # No two axes of the example are alike, and none is 1, so none can be taken for another.
    source, lengths = torch.zeros(2, 5, dtype=torch.long), torch.tensor([5, 4])
    keys, values, state = encoder(source, lengths)
    example = (source[:, :3], lengths - 4, state.repeat(1, 3, 1), keys, values, lengths)
    largest_embedding = float(
        network.embed(torch.arange(len(network.output)), source=False).abs().max()
    )

    bounds = {"network.decoder.w_embedding": largest_embedding, "w_gates": BOTTLENECK_BOUND}
    if network.architecture.bottleneck_size:
        bounds[f"network.decoder.w_loop.{network.architecture.decoder_layers}"] = BOTTLENECK_BOUND

    return (
        _Graph("encoder", encoder, (source, lengths), ENCODER_INPUTS, ENCODER_OUTPUTS, _AXES),
        _Graph("step", step, example, STEP_INPUTS, STEP_OUTPUTS, _AXES, bounds),
    )


def _pruned_graphs(
    network: Network, common: Tensor, encoder: _Graph, step: _Graph
) -> tuple[_Graph, _Graph]:
    """Return the versions of `encoder` and `step` that score a sentence's shortlist alone."""
    source, lengths = encoder.example
    encoder = encoder._replace(
        module=PrunedEncoderGraph(network).eval(),
        example=(source, torch.arange(7)),
        inputs=pruned.ENCODER_INPUTS,
        outputs=pruned.ENCODER_OUTPUTS,
        axes=_PRUNED_AXES,
    )
    _, _, state, bias, table, *matrices = encoder.module(*encoder.example)
    grid = [*map(torch.tensor, grid_of((3, 1)))]
    pieces, parents = torch.arange(4), torch.tensor([0, 0, 1, 1])
    memory = torch.zeros(2, 1, 5), bias.repeat(2, 1, 1), table.repeat(2, 1, 1), *matrices
    return encoder, step._replace(
        module=PrunedStepGraph(network, common).eval(),
        example=(pieces, parents, state[:, 0], lengths - 4, *grid, *memory),
        inputs=pruned.STEP_INPUTS,
        axes=_PRUNED_STEP_AXES,
    )


@torch.no_grad()
def write_head(network: Network, head: FittedHead, folder: Path, graphs: Graphs) -> list[str]:
    """Write the alignment head's weights and graphs, and return the names of their files."""
    save_head(head, folder)
    module = HeadGraph(network, head.module, head.record.threshold).eval()
    hidden, attentional = network.architecture.hidden_size, network.architecture.attentional_size
    shapes = (5, hidden), (5, attentional), (3, attentional), (3, 5)
    example = (torch.full((5,), END), torch.full((3,), END), *map(torch.zeros, shapes))
    graph = _Graph("head", module, example, HEAD_INPUTS, HEAD_OUTPUTS, _HEAD_AXES)
    return [*HEAD_FILES, *(_write(graph, folder, *kind) for kind in graphs.items())]


def _write(graph: _Graph, folder: Path, runtime: RuntimeName, precision: Precision) -> str:
    path = folder / graph_file(graph.name, runtime)
    with warnings.catch_warnings():
        # Their successor, torch.export, can freeze the example's length into an LSTM.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings(
            "ignore", "Exporting a model to ONNX with a batch_size other than 1"
        )
        warnings.filterwarnings("ignore", "Constant folding - Only steps=1")
        warnings.filterwarnings(
            "ignore", category=torch.jit.TracerWarning, module=r"torch\.nn\.modules\.rnn"
        )
        if runtime == "torchscript":
            torch.jit.trace(graph.module, graph.example, check_trace=False).save(path)
        else:
            model = _to_onnx(graph)
            if precision == "int8":
                quantize(model, graph.bounds)
            onnx.save(model, path)
    return path.name


def _to_onnx(graph: _Graph) -> onnx.ModelProto:
    buffer, axes = io.BytesIO(), graph.axes
    torch.onnx.export(
        graph.module,
        graph.example,
        buffer,  # type: ignore[arg-type]
        dynamo=False,
        opset_version=OPSET,
        # In the step it would store tied embeddings twice: once as they are, once transposed.
        do_constant_folding=graph.name != "step",
        input_names=graph.inputs,
        output_names=graph.outputs,
        dynamic_axes={
            name: dict(enumerate(axes[name])) for name in (*graph.inputs, *graph.outputs)
        },
    )
    model = onnx.load_from_string(buffer.getvalue())
    # The exporter drops an input that this architecture ignores. Callers get one signature for all.
    declared = [
        onnx.helper.make_tensor_value_info(
            name,
            onnx.helper.np_dtype_to_tensor_dtype(tensor.numpy().dtype),
            [*axes[name], *tensor.shape[len(axes[name]) :]],
        )
        for name, tensor in zip(graph.inputs, graph.example, strict=True)
    ]
    del model.graph.input[:]
    model.graph.input.extend(declared)
    return model
