"""The two PP-OCRv6 networks of RapidOCR's wheel, rewritten in memory to run faster on a CPU."""

import importlib.metadata
from collections.abc import Iterator

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

# Without VNNI, x86 adds pairs of products in 16 bits: 2 * 255 * 64 is the most that cannot overflow.
WEIGHT_LIMIT = 64
# Narrower layers lose as much time in quantising their input as they gain.
LEAST_QUANTISED_CHANNELS = 192


class Network:
    """A network that takes one BGR image."""

    def __init__(self, model: onnx.ModelProto, threads: int):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # no two inputs have the same size
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, image: Pixels) -> Floats:
        planes = np.ascontiguousarray(image.transpose(2, 0, 1)[None], dtype=np.float32)
        planes *= 1 / 127.5
        planes -= 1
        output: Floats = self._session.run(None, {"x": planes})[0][0]
        return output


def stock_model(kind: str) -> onnx.ModelProto:
    """`kind` is det or rec."""
    wheel = importlib.metadata.distribution("rapidocr")
    return onnx.load(str(wheel.locate_file(f"rapidocr/models/PP-OCRv6_{kind}_small.onnx")))


def alphabet(model: onnx.ModelProto) -> list[str]:
    """What each of the recogniser's classes stands for. The first is CTC's blank."""
    (listed,) = (entry.value for entry in model.metadata_props if entry.key == "character")
    return ["", *listed.splitlines(), " "]


def at_any_height(recogniser: onnx.ModelProto) -> onnx.ModelProto:
    """Lets the recogniser take lines lower than 48 pixels, by averaging however many rows are left."""
    graph = recogniser.graph
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    del graph.value_info[:]
    ((at, pool),) = ((at, node) for at, node in enumerate(graph.node) if node.op_type == "AveragePool")
    graph.node.insert(at, helper.make_node("ReduceMean", [pool.input[0]], ["one.row"], axes=[2]))
    pool.input[0] = "one.row"
    for attribute in pool.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = 1
    return recogniser


def in_eight_bits(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy whose wide pointwise layers and output layer multiply integers. Every class is kept."""
    rewrite = _Rewrite(model.graph)
    nodes = list(rewrite.nodes())
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        model.graph.name,
        model.graph.input,
        model.graph.output,
        [tensor for name, tensor in rewrite.weights.items() if name in used],
    )
    opsets = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=opsets)


class _Rewrite:
    # Two 1 x 1 convolutions, each with its bias, around a GELU that is spelt out.
    MIXER = ("Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add")
    CLASSIFIER = ("MatMul", "Add", "Softmax")

    def __init__(self, graph: onnx.GraphProto):
        self.weights = {tensor.name: tensor for tensor in graph.initializer}
        self._stock: list[onnx.NodeProto] = []
        aliases: dict[str, str] = {}
        outputs = {output.name for output in graph.output}
        for node in graph.node:
            node.input[:] = [aliases.get(name, name) for name in node.input]
            if node.op_type == "Identity" and node.output[0] not in outputs:
                aliases[node.output[0]] = node.input[0]
            else:
                self._stock.append(node)

    def nodes(self) -> Iterator[onnx.NodeProto]:
        kinds = tuple(node.op_type for node in self._stock)
        at = 0
        while at < len(kinds):
            ahead = self._stock[at:]
            if (
                kinds[at : at + len(self.MIXER)] == self.MIXER
                and self.weights[ahead[0].input[1]].dims[0] >= LEAST_QUANTISED_CHANNELS
            ):
                yield from self._mixer(ahead[0], ahead[1], ahead[7], ahead[8])
                at += len(self.MIXER)
            elif kinds[at:] == self.CLASSIFIER:
                yield self._product(ahead[0].input[0], self._array(ahead[0]), ahead[1], ahead[1].output[0])
                at += 2
            else:
                yield ahead[0]
                at += 1

    def _mixer(
        self,
        widen: onnx.NodeProto,
        wide_bias: onnx.NodeProto,
        narrow: onnx.NodeProto,
        narrow_bias: onnx.NodeProto,
    ) -> Iterator[onnx.NodeProto]:
        result = narrow_bias.output[0]
        rows, wide, active, mixed = (f"{result}.{step}" for step in ("rows", "wide", "active", "mixed"))
        yield helper.make_node("Transpose", [widen.input[0]], [rows], perm=[0, 2, 3, 1])
        yield self._product(rows, self._array(widen).squeeze().T, wide_bias, wide)
        yield helper.make_node("FastGelu", [wide], [active], domain="com.microsoft")
        yield self._product(active, self._array(narrow).squeeze().T, narrow_bias, mixed)
        yield helper.make_node("Transpose", [mixed], [result], perm=[0, 3, 1, 2])

    def _product(self, source: str, matrix: Floats, bias: onnx.NodeProto, result: str) -> onnx.NodeProto:
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_LIMIT
        arrays = {
            f"{result}.matrix": np.rint(matrix / scales).astype(np.int8),
            f"{result}.scales": scales,
            f"{result}.bias": self._array(bias).ravel(),
        }
        self.weights |= {name: numpy_helper.from_array(array, name) for name, array in arrays.items()}
        *factors, offset = arrays
        return helper.make_node(
            "DynamicQuantizeMatMul", [source, *factors, "", offset], [result], domain="com.microsoft"
        )

    def _array(self, node: onnx.NodeProto) -> Floats:
        return numpy_helper.to_array(self.weights[node.input[1]])
