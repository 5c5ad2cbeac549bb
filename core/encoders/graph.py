"""DeBERTa-v3 as an ONNX graph that reads one text, with its large products in 8 bits."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

LAYERS, HEADS, WIDTH = 12, 12, 768
_HEAD_WIDTH = WIDTH // HEADS
_EPSILON = 1e-7
# Distances up to the first have a position each. Those up to the second share as many more.
_EXACT_DISTANCE, _LONGEST_DISTANCE = 128, 511
_NO_DISTANCE = 2 * _EXACT_DISTANCE
# Three terms are summed: content to content, to position, and from position.
_SCORE_SCALE = 1 / math.sqrt(3 * _HEAD_WIDTH)
# Weights take seven bits, since without VNNI a processor's sums of 8-bit products can overflow.
_LARGEST_WEIGHT = 63
_CONTRIB = "com.microsoft"

Tensors = Callable[[str], np.ndarray]


class Linear(NamedTuple):
    weight: np.ndarray
    bias: np.ndarray


class Heads(NamedTuple):
    """The nodes of a layer's projections, each with a matrix for every head."""

    query: str
    key: str
    value: str


def distance_inputs(length: int) -> dict[str, np.ndarray]:
    """The position that stands for each distance, from minus this many tokens to as many."""
    distance = np.arange(-length, length + 1)
    size = np.maximum(np.abs(distance), _EXACT_DISTANCE)
    far = np.log(size / _EXACT_DISTANCE) / math.log(_LONGEST_DISTANCE / _EXACT_DISTANCE)
    bucket = np.sign(distance) * (np.ceil(far * (_EXACT_DISTANCE - 1)) + _EXACT_DISTANCE)
    rows = np.where(size > _EXACT_DISTANCE, bucket, distance).astype(np.int64) + _NO_DISTANCE
    rising = rows.clip(0, 2 * _NO_DISTANCE - 1)
    falling = rising[::-1].copy()
    turned = np.array([HEADS, 2 * length + 1, length])
    return {"rising": rising, "falling": falling, "of_first": falling[length:-1], "turned": turned}


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A product that is the same on any number of threads. 8 bits would magnify its last digit."""
    return np.matmul(left, right, dtype=np.float64).astype(np.float32)


class Graph:
    """Builds the graph. A method adds nodes, and returns the name of their result.

    `base` gives the pretrained tensors by name. `adapter` may hold, for a linear layer, a low-rank
    change (`.left` and `.right`), and for 8 bits the `.mean` and `.reach` of its input's channels.
    """

    def __init__(self, base: Tensors, adapter: Mapping[str, np.ndarray], in_8_bits: bool) -> None:
        self._base, self._adapter, self._in_8_bits = base, adapter, in_8_bits
        self._nodes: list[Any] = []
        self._values: list[Any] = []
        table = base("encoder.rel_embeddings.weight")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + _EPSILON)
        scale, shift = self._pretrained("encoder.LayerNorm")
        self._positions = (table - table.mean(axis=1, keepdims=True)) / spread * scale + shift

    def add(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Adds a node. An array among its inputs becomes a constant."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        result = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._values)}"
        self._values.append(numpy_helper.from_array(array, name))
        return name

    def _pretrained(self, name: str) -> Linear:
        return Linear(self._base(f"{name}.weight"), self._base(f"{name}.bias"))

    def adapted(self, name: str) -> Linear:
        weight, bias = self._pretrained(name)
        if f"{name}.left" in self._adapter:
            weight += _dot(self._adapter[f"{name}.left"], self._adapter[f"{name}.right"])
        return Linear(weight, bias)

    def exact(self, states: str, linear: Linear) -> str:
        return self.add("Add", self.add("MatMul", states, linear.weight.T.copy()), linear.bias)

    def _product(self, states: str, name: str, linear: Linear | None = None) -> str:
        """A linear layer, in 8 bits if the graph is.

        A few of DeBERTa's channels and tokens are a hundred times larger than the rest, and one
        scale for all would round the rest away. So the channels are evened out (Xiao et al. 2023),
        and then each token has its own scale.
        """
        weight, bias = linear or self.adapted(name)
        if not self._in_8_bits:
            return self.exact(states, Linear(weight, bias))
        mean, reach = self._adapter[f"{name}.mean"], self._adapter[f"{name}.reach"]
        evening = np.sqrt(reach / np.abs(weight).max(axis=0))
        evened = weight * evening
        steps = np.abs(evened).max(axis=1) / _LARGEST_WEIGHT
        rounded = np.rint(evened / steps[:, None]).astype(np.int8).T
        if mean.any():
            states = self.add("Sub", states, mean)
        states = self.add("Mul", states, 1 / evening)
        sizes = self.add("ReduceMax", self.add("Abs", states), np.array([1]))
        scaled = self.add("Div", states, sizes)
        zeros = np.zeros(len(steps), np.int8)
        product = self.add("DynamicQuantizeMatMul", scaled, rounded, steps, zeros, domain=_CONTRIB)
        return self.add("Add", self.add("Mul", product, sizes), bias + _dot(weight, mean))

    def gelu(self, states: str) -> str:
        return self.add("Gelu", states, domain=_CONTRIB)

    def normalised(self, states: str, name: str) -> str:
        return self.add("LayerNormalization", states, *self._pretrained(name), epsilon=_EPSILON)

    def _scores(self, left: str, right: str) -> str:
        return self.add("FusedMatMul", left, right, transB=1, alpha=_SCORE_SCALE, domain=_CONTRIB)

    def _projected_positions(self, projection: str, distances: str) -> str:
        """For each head, a row per distance. Fine-tuning leaves the positions alone."""
        weight, bias = self._pretrained(projection)
        table = (_dot(self._positions, weight.T) + bias).reshape(-1, HEADS, _HEAD_WIDTH)
        return self.add("Gather", table.transpose(1, 0, 2), distances, axis=1)

    def _position_scores(self, states: str, projection: str, distances: str) -> str:
        """Each token against the distance to each other.

        A token needs its own stretch of its row of all distances, which begins one place earlier
        in each next row. Cut into rows as long as the text, every second one is such a stretch.
        """
        used = self._projected_positions(projection, distances)
        turned = self.add("Reshape", self._scores(states, used), "turned")
        first, end, axis, step = np.array([[1], [np.iinfo(np.int32).max], [1], [2]])
        return self.add("Slice", turned, first, end, axis, step)

    def _heads(self, states: str, name: str) -> Heads:
        names = [f"{name}.{part}_proj" for part in Heads._fields]
        weights, biases = zip(*map(self.adapted, names), strict=True)
        joint = self._product(states, names[0], Linear(np.vstack(weights), np.hstack(biases)))
        split = self.add("Reshape", joint, np.array([-1, 3, HEADS, _HEAD_WIDTH]))
        by_head = self.add("Transpose", split, perm=[1, 2, 0, 3])
        return Heads(*(self.add("Gather", by_head, np.array(at)) for at in range(3)))

    def _all_scores(self, heads: Heads, name: str) -> str:
        """How much each token attends to each, before the softmax."""
        from_position = self._position_scores(heads.key, f"{name}.query_proj", "rising")
        return self.add(
            "Sum",
            self._scores(heads.query, heads.key),
            self._position_scores(heads.query, f"{name}.key_proj", "falling"),
            self.add("Transpose", from_position, perm=[0, 2, 1]),
        )

    def _first_scores(self, heads: Heads, name: str) -> str:
        """The first token's row of `_all_scores`, without the work of the others."""
        query = self.add("Gather", heads.query, np.array([0]), axis=1)
        asking = self._projected_positions(f"{name}.query_proj", "of_first")
        by_token = self.add("ReduceSum", self.add("Mul", heads.key, asking), np.array([2]))
        from_position = self.add("Mul", by_token, np.array(_SCORE_SCALE, np.float32))
        return self.add(
            "Sum",
            self._scores(query, heads.key),
            self._scores(query, self._projected_positions(f"{name}.key_proj", "of_first")),
            self.add("Transpose", from_position, perm=[0, 2, 1]),
        )

    def _mixed(self, scores: str, heads: Heads) -> str:
        mixed = self.add("MatMul", self.add("Softmax", scores, axis=-1), heads.value)
        joined = self.add("Transpose", mixed, perm=[1, 0, 2])
        return self.add("Reshape", joined, np.array([-1, WIDTH]))

    def _output(self, states: str, skipped: str, name: str) -> str:
        summed = self.add("Add", self._product(states, f"{name}.dense"), skipped)
        return self.normalised(summed, f"{name}.LayerNorm")

    def layer(self, states: str, number: int) -> str:
        """One layer. Of the last, only the first token's state is used, so it gives no other."""
        name = f"encoder.layer.{number}"
        attention = f"{name}.attention.self"
        heads = self._heads(states, attention)
        if number == LAYERS - 1:
            scores = self._first_scores(heads, attention)
            states = self.add("Gather", states, np.array([0]))
        else:
            scores = self._all_scores(heads, attention)
        states = self._output(self._mixed(scores, heads), states, f"{name}.attention.output")
        wide = self.gelu(self._product(states, f"{name}.intermediate.dense"))
        return self._output(wide, states, f"{name}.output")

    def session(self, outputs: list[str]) -> onnxruntime.InferenceSession:
        """The graph, ready to run on one core. Its inputs are `words` and the distances."""
        describe = helper.make_tensor_value_info
        inputs = [
            describe("words", TensorProto.FLOAT, ["tokens", WIDTH]),
            describe("rising", TensorProto.INT64, ["distances"]),
            describe("falling", TensorProto.INT64, ["distances"]),
            describe("of_first", TensorProto.INT64, ["tokens"]),
            describe("turned", TensorProto.INT64, [3]),
        ]
        results = [describe(name, TensorProto.FLOAT, None) for name in outputs]
        model = helper.make_model(
            helper.make_graph(self._nodes, "reader", inputs, results, self._values),
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=9,
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Every length of text would otherwise keep a plan of its own.
        options.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
