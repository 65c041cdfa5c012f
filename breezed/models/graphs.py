"""Writes an ONNX graph a node at a time. Weights go straight to a file, so few are in memory."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
Port = tuple[
    str, int, Sequence[int | str] | None
]  # The name, type and shape of an input or output.

RUNTIME = "com.microsoft"  # The domain of ONNX Runtime's own operators.
PAGE_BYTES = 4096  # A larger constant goes to the file, where it starts a page and can be mapped.


class Graph:
    """A method adds nodes, and returns the name of what they give."""

    def __init__(self, weights: BinaryIO) -> None:
        self._file = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in itertools.count())

    def constant(self, value: Array) -> str:
        name, value = next(self._names), np.ascontiguousarray(value)
        if value.nbytes < PAGE_BYTES:
            self._constants.append(numpy_helper.from_array(value, name))
            return name
        self._file.write(bytes(-self._file.tell() % PAGE_BYTES))
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(
            name=name, data_type=kind, dims=value.shape, data_location=TensorProto.EXTERNAL
        )
        file, offset = Path(self._file.name).name, self._file.tell()
        for key, fact in (("location", file), ("offset", offset), ("length", value.nbytes)):
            tensor.external_data.add(key=key, value=str(fact))
        self._file.write(value.data)
        self._constants.append(tensor)
        return name

    def node(
        self, operator: str, *inputs: str, named: Sequence[str] = (), **attributes: Any
    ) -> str:
        """`named` are its outputs, where they need names. An empty one is given a name."""
        first, *others = named or [""]
        first = first or next(self._names)
        self._nodes.append(helper.make_node(operator, inputs, [first, *others], **attributes))
        return first

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def save(self, path: Path, inputs: Sequence[Port], outputs: Sequence[Port]) -> None:
        given, wanted = (
            [helper.make_tensor_value_info(*port) for port in ports] for ports in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, path.stem, given, wanted, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8)
        path.write_bytes(model.SerializeToString())
