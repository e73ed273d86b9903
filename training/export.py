"""A network as graphs: an encoder and one decoder step, for ONNX and for TorchScript.

Both are traced. That is safe because the modules branch on the architecture alone, never on a
tensor, and search stays outside the graphs.
"""

import io
import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from model.bundle import CORE_FILES, Bundle, Precision, RuntimeName, graph_files, write_manifest
from model.errors import DataError
from model.files import atomically, occupied
from model.network.graphs import EncoderGraph, StepGraph
from model.network.network import Network
from model.runtimes.base import ENCODER_INPUTS, ENCODER_OUTPUTS, STEP_INPUTS, STEP_OUTPUTS
from training.quantize import quantize
from training.weights import load_network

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


def export(bundle: Bundle, out: Path, graphs: Mapping[RuntimeName, Precision]) -> Bundle:
    """`luong export`: a copy of `bundle` in a new folder, with these graphs and no others."""
    if occupied(out):
        raise DataError(f"{out} is in use; choose a new or empty --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    with atomically(out.resolve()) as draft:
        draft.mkdir()
        for file in CORE_FILES:
            shutil.copyfile(bundle.folder / file, draft / file)
        written = write_graphs(load_network(bundle), draft, graphs)
        write_manifest(
            draft,
            bundle.manifest.model_copy(update={"graphs": dict(graphs)}),
            [*CORE_FILES, *written],
        )
    return Bundle.open(out)


@torch.no_grad()
def write_graphs(
    network: Network, folder: Path, graphs: Mapping[RuntimeName, Precision]
) -> list[str]:
    """Returns the names of the files written."""
    encoder, step = EncoderGraph(network).eval(), StepGraph(network).eval()
    # No two axes of the example are alike, and none is 1, so none can be taken for another.
    source, lengths = torch.zeros(2, 5, dtype=torch.long), torch.tensor([5, 4])
    keys, values, state = encoder(source, lengths)
    step_example = (source[:, :3], lengths - 4, state.repeat(1, 3, 1), keys, values, lengths)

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
        if "torchscript" in graphs:
            examples = (source, lengths), step_example
            for module, example, file in zip(
                (encoder, step), examples, graph_files("torchscript"), strict=True
            ):
                torch.jit.trace(module, example, check_trace=False).save(folder / file)
        if "onnx" in graphs:
            models = (
                _to_onnx(encoder, (source, lengths), ENCODER_INPUTS, ENCODER_OUTPUTS, fold=True),
                # Folding would store tied embeddings twice: once as they are, once transposed.
                _to_onnx(step, step_example, STEP_INPUTS, STEP_OUTPUTS, fold=False),
            )
            if graphs["onnx"] == "int8":
                table = network.embed(torch.arange(len(network.output)), source=False)
                loudest = float(table.abs().max())
                quantize(models[0])
                quantize(
                    models[1], lambda matrix: loudest if matrix.endswith("w_embedding") else 1.0
                )
            for model, file in zip(models, graph_files("onnx"), strict=True):
                onnx.save(model, folder / file)
    return [file for runtime in graphs for file in graph_files(runtime)]


def _to_onnx(
    module: nn.Module,
    example: tuple[Tensor, ...],
    inputs: Sequence[str],
    outputs: Sequence[str],
    *,
    fold: bool,
) -> onnx.ModelProto:
    buffer = io.BytesIO()
    torch.onnx.export(
        module,
        example,
        buffer,  # type: ignore[arg-type]
        dynamo=False,
        opset_version=OPSET,
        do_constant_folding=fold,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes={name: dict(enumerate(_AXES[name])) for name in (*inputs, *outputs)},
    )
    model = onnx.load_from_string(buffer.getvalue())
    # The exporter drops an input that this architecture ignores. Callers get one signature for all.
    declared = [
        onnx.helper.make_tensor_value_info(
            name,
            onnx.helper.np_dtype_to_tensor_dtype(tensor.numpy().dtype),
            [*_AXES[name], *tensor.shape[len(_AXES[name]) :]],
        )
        for name, tensor in zip(inputs, example, strict=True)
    ]
    del model.graph.input[:]
    model.graph.input.extend(declared)
    return model
