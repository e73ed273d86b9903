"""Quantise an exported float32 ONNX graph to int8.

Weights get 7 bits and a scale for each output. An eighth bit would overflow the 16-bit sums that
CPUs without VNNI use, so a model would pass on one machine and degrade on another.

In the step, whatever enters a product has a known bound (LSTM outputs and `ht` lie in (-1, 1)), so
its scale is fixed: no calibration, and no number depends on the rest of the batch. The encoder's
scales are taken from its input, which is why it is run on one sentence at a time.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

TABLE, SCALES = "table", "scales"
"""A sentence's own rows of the output layer go from the encoder to the step under these names, as
integers and their scales."""
_DOMAIN = "com.microsoft"
"""The domain of onnxruntime's own quantised operators."""
_MAX_WEIGHT = 63
"""The largest weight in 7 bits with a sign."""
_MAX_INPUT, _ZERO_POINT = 127, 128
"""Inputs are unsigned bytes around this zero."""


def quantize(model: onnx.ModelProto, bound: Callable[[str], float] | None = None) -> None:
    """Rewrite `model` in place. `bound` gives the largest input of a matrix, by its name."""
    graph = model.graph
    rewriter = _Rewriter(graph, bound)
    nodes = [new for node in graph.node for new in rewriter.rewrite(node)]
    used = {name for node in nodes for name in node.input}
    tensors = [
        numpy_helper.from_array(array, name)
        for name, array in rewriter.arrays.items()
        if name in used
    ]
    del graph.node[:], graph.initializer[:], graph.value_info[:]
    graph.node.extend(nodes)
    graph.initializer.extend(tensors)
    for values in (graph.input, graph.output):
        for value in [value for value in values if value.name == TABLE]:
            value.type.tensor_type.elem_type = onnx.TensorProto.INT8
            values.append(helper.make_tensor_value_info(SCALES, onnx.TensorProto.FLOAT, [None] * 3))
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, bound: Callable[[str], float] | None) -> None:
        self.arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self._bound = bound
        self._transposed: dict[str, str] = {}
        self._rounded: dict[str, tuple[str, str]] = {}
        self._nodes = list(graph.node)

    def rewrite(self, node: NodeProto) -> Iterator[NodeProto]:
        """Yield the nodes that replace `node`."""
        match node.op_type, list(node.input):
            case "Gather", [table, rows] if rows == "own" and self._is_matrix(table):
                yield from self._shortlist_rows(table, rows, node.output[0])
            case "MatMul", [left, "table"]:
                yield from self._product(left, TABLE, [TABLE, SCALES], node.output[0])
            case "Gather", [table, rows] if self._is_matrix(table) and self._feeds_only_a_product(
                node
            ):
                self._rounded[node.output[0]] = table, rows
            case "Gather", [table, rows] if self._is_matrix(table):
                yield from self._lookup(table, rows, node.output[0])
            case "Transpose", [table] if self._is_matrix(table):
                # The output layer. Stored as a table, it is the very one that tied embeddings use.
                self._transposed[node.output[0]] = table
                yield helper.make_node("Transpose", self._store(table, axis=1)[:1], node.output)
            case "MatMul", [left, matrix] if matrix in self._transposed:
                scales = self._store(self._transposed[matrix], axis=1)[1]
                yield from self._product(left, matrix, [matrix, scales], node.output[0])
            case "MatMul", [left, matrix] if self._is_matrix(matrix):
                yield from self._product(left, matrix, self._store(matrix, axis=0), node.output[0])
            case "LSTM", _:
                yield self._lstm(node)
            case _:
                yield node

    def _is_matrix(self, name: str) -> bool:
        return name in self.arrays and self.arrays[name].ndim == 2

    def _feeds_only_a_product(self, lookup: NodeProto) -> bool:
        """Return whether a lookup feeds one product alone, so its table can be stored as input."""
        users = [node.op_type for node in self._nodes if lookup.output[0] in node.input]
        return self._bound is not None and users == ["MatMul"]

    def _add(self, name: str, array: NDArray[Any]) -> str:
        self.arrays[name] = array
        return name

    def _store(self, name: str, axis: int) -> list[str]:
        """Quantise a matrix along `axis`, and return the names of its integers and its scales."""
        matrix = self.arrays[name]
        scales = np.abs(matrix).max(axis, keepdims=True).clip(min=1e-12) / _MAX_WEIGHT
        return [
            self._add(f"{name}.int8", np.rint(matrix / scales).astype(np.int8)),
            self._add(f"{name}.scales", scales.squeeze(axis)),
        ]

    def _lookup(self, table: str, rows: str, out: str) -> Iterator[NodeProto]:
        """Yield an embedding lookup in an int8 table, whose result is float32."""
        integers, scales = self._store(table, axis=1)
        column = self._add(f"{scales}.column", self.arrays[scales][:, None])
        yield helper.make_node("Gather", [integers, rows], [f"{out}.int8"])
        yield helper.make_node("Gather", [column, rows], [f"{out}.scales"])
        yield helper.make_node("Cast", [f"{out}.int8"], [f"{out}.float"], to=onnx.TensorProto.FLOAT)
        yield helper.make_node("Mul", [f"{out}.float", f"{out}.scales"], [out])

    def _shortlist_rows(self, table: str, rows: str, out: str) -> Iterator[NodeProto]:
        """Yield a lookup of the output layer's rows that leaves them in int8, with scales."""
        integers, scales = self._store(table, axis=1)
        row = self._add(f"{scales}.row", self.arrays[scales][None, None])
        yield helper.make_node("Gather", [integers, rows], [out])
        yield helper.make_node("Gather", [row, rows], [SCALES], axis=2)

    def _product(self, left: str, name: str, stored: list[str], out: str) -> Iterator[NodeProto]:
        """Yield an int8 product, whose input has a fixed scale if its bound is known."""
        integers, scales = stored
        if self._bound is None:
            yield helper.make_node(
                "DynamicQuantizeMatMul", [left, integers, scales], [out], domain=_DOMAIN
            )
            return
        scale = self._add(f"{out}.scale", np.array(self._bound(name) / _MAX_INPUT, np.float32))
        zero = self._add("zero_point", np.array(_ZERO_POINT, np.uint8))
        if left in self._rounded:
            table, rows = self._rounded[left]
            rounded = (np.rint(self.arrays[table] / self.arrays[scale]) + _ZERO_POINT).astype(
                np.uint8
            )
            yield helper.make_node("Gather", [self._add(table, rounded), rows], [f"{out}.input"])
        else:
            yield helper.make_node("QuantizeLinear", [left, scale, zero], [f"{out}.input"])
        inputs = [f"{out}.input", integers, scale, scales, zero]
        yield helper.make_node("MatMulIntegerToFloat", inputs, [out], domain=_DOMAIN)

    def _lstm(self, node: NodeProto) -> NodeProto:
        inputs = [*node.input, *[""] * (8 - len(node.input))]
        for index in (1, 2):  # The input's weights and the state's.
            name = self._add(f"{inputs[index]}.T", self.arrays[inputs[index]].transpose(0, 2, 1))
            inputs[index], scales = self._store(name, axis=1)
            inputs += (
                scales,
                self._add(f"{name}.zeros", np.zeros_like(self.arrays[scales], np.int8)),
            )
        quantized = helper.make_node("DynamicQuantizeLSTM", inputs, node.output, domain=_DOMAIN)
        quantized.attribute.extend(node.attribute)
        return quantized
