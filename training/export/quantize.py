"""Quantise an exported float32 ONNX graph to int8.

Weights get 7 bits and a scale for each output. An eighth bit would overflow the 16-bit sums that
CPUs without VNNI use, so a model would pass on one machine and degrade on another.

In the step, whatever enters a product has a known bound (LSTM outputs and `ht` lie in (-1, 1)), so
its scale is fixed: no calibration, and no number depends on the rest of the batch. The encoder's
scales are taken from its input, which is why it is run on one sentence at a time.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

from model.decoding.runtimes.pruned import INT8_MATRICES

TABLE, KEYS, VALUES = INT8_MATRICES
_DOMAIN = "com.microsoft"
"""The domain of onnxruntime's own quantised operators."""
_MAX_WEIGHT = 63
"""The largest weight in 7 bits with a sign."""
_LEAST_RANGE = 1e-12
"""Keeps the scale of a column of zeros above zero."""
_MAX_INPUT, _ZERO_POINT = 127, 128
"""Inputs are unsigned bytes around this zero."""


def quantize(model: onnx.ModelProto, bounds: Mapping[str, float] | None = None) -> None:
    """Rewrite `model` in place.

    With `bounds`, scales are fixed: the largest input of a matrix is 1, unless it is named there.
    """
    graph = model.graph
    rewriter = _Rewriter(graph, bounds)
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
        for value in [value for value in values if value.name in INT8_MATRICES]:
            value.type.tensor_type.elem_type = onnx.TensorProto.INT8
            scales = _scales(value.name)
            values.append(helper.make_tensor_value_info(scales, onnx.TensorProto.FLOAT, [None] * 3))
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))


def _scales(matrix: str) -> str:
    return f"{matrix}.scales"


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, bounds: Mapping[str, float] | None) -> None:
        self.arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self._bounds = bounds
        self._transposed: dict[str, str] = {}
        self._rounded: dict[str, tuple[str, str]] = {}
        self._nodes = list(graph.node)

    def rewrite(self, node: NodeProto) -> Iterator[NodeProto]:
        """Yield the nodes that replace `node`."""
        match node.op_type, list(node.input):
            case "Gather", [table, rows] if rows == "own" and self._is_matrix(table):
                yield from self._shortlist_rows(table, rows, node.output[0])
            case _ if node.output[0] in (KEYS, VALUES):
                yield from self._quantize_output(node)
            case "MatMul", [left, matrix] if matrix in INT8_MATRICES:
                yield from self._product(left, matrix, [matrix, _scales(matrix)], node.output[0])
            case "Transpose", [matrix] if matrix == KEYS:  # For a score that is no product.
                node.input[0] = f"{node.output[0]}.input"
                yield from _as_float(matrix, _scales(matrix), node.input[0])
                yield node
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
        return self._bounds is not None and users == ["MatMul"]

    def _add(self, name: str, array: NDArray[Any]) -> str:
        self.arrays[name] = array
        return name

    def _store(self, name: str, axis: int) -> list[str]:
        """Quantise a matrix along `axis`, and return the names of its integers and its scales."""
        matrix = self.arrays[name]
        scales = np.abs(matrix).max(axis, keepdims=True).clip(min=_LEAST_RANGE) / _MAX_WEIGHT
        return [
            self._add(f"{name}.int8", np.rint(matrix / scales).astype(np.int8)),
            self._add(_scales(name), scales.squeeze(axis)),
        ]

    def _lookup(self, table: str, rows: str, out: str) -> Iterator[NodeProto]:
        """Yield an embedding lookup in an int8 table, whose result is float32."""
        integers, scales = self._store(table, axis=1)
        column = self._add(f"{scales}.column", self.arrays[scales][:, None])
        yield helper.make_node("Gather", [integers, rows], [f"{out}.int8"])
        yield helper.make_node("Gather", [column, rows], [f"{out}.scales"])
        yield from _as_float(f"{out}.int8", f"{out}.scales", out)

    def _shortlist_rows(self, table: str, rows: str, out: str) -> Iterator[NodeProto]:
        """Yield a lookup of the output layer's rows that leaves them in int8, with scales."""
        integers, scales = self._store(table, axis=1)
        row = self._add(f"{scales}.row", self.arrays[scales][None, None])
        yield helper.make_node("Gather", [integers, rows], [out])
        yield helper.make_node("Gather", [row, rows], [_scales(TABLE)], axis=2)

    def _quantize_output(self, node: NodeProto) -> Iterator[NodeProto]:
        """Yield `node`, with its result (1, rows, columns) in int8 and a scale for each column."""
        name = node.output[0]
        node.output[0] = f"{name}.float"
        step = self._add("int8.step", np.array(1 / _MAX_WEIGHT, np.float32))
        least = self._add("int8.least", np.array(_LEAST_RANGE, np.float32))
        zero = self._add("int8.zero", np.array(0, np.int8))
        yield node
        yield helper.make_node("Abs", [f"{name}.float"], [f"{name}.sizes"])
        yield helper.make_node("ReduceMax", [f"{name}.sizes"], [f"{name}.largest"], axes=[1])
        yield helper.make_node("Add", [f"{name}.largest", least], [f"{name}.range"])
        yield helper.make_node("Mul", [f"{name}.range", step], [_scales(name)])
        yield helper.make_node("Div", [f"{name}.float", f"{name}.range"], [f"{name}.unit"])
        yield helper.make_node("QuantizeLinear", [f"{name}.unit", step, zero], [name])

    def _product(self, left: str, name: str, stored: list[str], out: str) -> Iterator[NodeProto]:
        """Yield an int8 product, whose input has a fixed scale if its bound is known."""
        integers, scales = stored
        if self._bounds is None:
            yield helper.make_node(
                "DynamicQuantizeMatMul", [left, integers, scales], [out], domain=_DOMAIN
            )
            return
        step, zero_point = self._bounds.get(name, 1) / _MAX_INPUT, _ZERO_POINT
        if name == VALUES:  # Attention weights have no sign, and most are small.
            step, zero_point = 1 / np.iinfo(np.uint8).max, 0
        scale = self._add(f"{out}.scale", np.array(step, np.float32))
        zero = self._add(f"{out}.zero", np.array(zero_point, np.uint8))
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


def _as_float(integers: str, scales: str, out: str) -> Iterator[NodeProto]:
    yield helper.make_node("Cast", [integers], [f"{out}.float"], to=onnx.TensorProto.FLOAT)
    yield helper.make_node("Mul", [f"{out}.float", scales], [out])
