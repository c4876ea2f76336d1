"""Turns recorded calls into an op list.

A traced tensor may have any shape, as long as its elements lie in the order [batch][channel] or
[batch][channel][point]. Each method in CALLS takes the arguments of its PyTorch function.
"""

from __future__ import annotations

import inspect
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._options import Floats
from ..net import Codec, Op
from .recording import Call, TraceError, map_leaves
from .sums import GLOBALS, PLANES, Builder, Sum


class Unfit(Exception):
    """Its text completes "the layer calls `conv2d`"."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Unfit(otherwise)


def constant(value: Any) -> Floats:
    require(not isinstance(value, Call), "with weights that depend on the inputs")
    array: Floats = torch.as_tensor(value, device="cpu").float().numpy()
    return array


def pair(value: Any) -> tuple[Any, ...]:
    return (*value, *value)[:2] if isinstance(value, (tuple, list)) else (value, value)


class Lowering:
    def __init__(self, codec: Codec, planes: Call, globals: Call) -> None:
        self.codec = codec
        self.builder = Builder(codec)
        self.batch, _, self.height, self.width = planes.shape
        self.area = self.height * self.width
        self.sums = {planes: self.builder.read(PLANES), globals: self.builder.read(GLOBALS)}
        self.call = planes  # The one that is being lowered.

    def lower(self, call: Call) -> Sum:
        self.call = call
        try:
            require(call.name in CALLS, "which kiai has no op for")
            method = CALLS[call.name]
            try:
                inspect.signature(method).bind(self, *call.args, **call.kwargs)
            except TypeError:
                raise Unfit("with arguments that kiai has no op for") from None
            return method(self, *call.args, **call.kwargs)
        except Unfit as cause:
            comma = "," if str(cause).startswith("which") else ""
            raise TraceError(f"{call.layer} calls `{call.name}`{comma} {cause}") from None

    def sum_of(self, x: Any) -> Sum:
        require(isinstance(x, Call), "with weights that depend on the inputs")
        return self.sums[x]

    def by_channel(self, x: Any) -> Sum:
        require(x.shape[1:2] == (self.sum_of(x).channels,), "on an axis other than the channels")
        return self.sums[x]

    def new(self, op: Op, channels: int, is_spatial: bool = True) -> Sum:
        return self.builder.read(self.builder.add(op, channels, is_spatial))

    def board(self, x: Any) -> int:
        require(self.by_channel(x).is_spatial, "on a tensor that is no board")
        return self.builder.compute(self.sums[x])

    # Moving elements about.

    def same(self, input: Any, *_: Any, **__: Any) -> Sum:
        return self.sum_of(input)

    def dropout(self, input: Any, p: float = 0.5, training: bool = True, inplace: Any = 0) -> Sum:
        require(not training or p == 0, "even in eval mode")
        return self.sum_of(input)

    def move(self, *args: Any, **kwargs: Any) -> Sum:
        call, function = self.call, self.call.function
        assert function is not None

        def run(numbered: dict[Call, torch.Tensor]) -> torch.Tensor:
            given = map_leaves(lambda x: numbered[x] if isinstance(x, Call) else x, (args, kwargs))
            result = function(*given[0], **given[1])  # type: ignore[misc]
            moved: torch.Tensor = result if call.part is None else result[call.part]
            return moved

        return self.rearrange(call.operands(), run)

    def join(self, tensors: Any, dim: int = 0, axis: int = 0) -> Sum:
        require(all(isinstance(x, Call) for x in tensors), "with a constant")
        return self.move(tensors, dim or axis)

    def index(self, input: Any, index: Any) -> Sum:
        require(self.call.operands() == [input], "with an index that depends on the inputs")
        return self.move(input, index)

    def rearrange(
        self, sources: list[Call], run: Callable[[dict[Call, torch.Tensor]], torch.Tensor]
    ) -> Sum:
        """Numbers the sources' elements, and sees where `run` puts them. A vector's point is -1."""
        sources = list(dict.fromkeys(sources))
        sums = [self.sums[source] for source in sources]
        starts = np.cumsum([0] + [x.channels for x in sums])
        extents = (self.batch, int(starts[-1]), self.area + 1)
        numbers = torch.arange(math.prod(extents), device="cpu").view(extents)
        numbered = {
            source: numbers[:, start : start + x.channels, slice(1, None) if x.is_spatial else 0]
            .reshape(source.shape)
            .contiguous()
            for source, x, start in zip(sources, sums, starts)
        }
        result = run(numbered).numpy()
        require(result.shape[:1] == (self.batch,) and result.size, "across the batch")
        rows, channels, points = np.unravel_index(result.reshape(self.batch, -1), extents)
        require((rows == np.arange(self.batch)[:, None]).all(), "across the batch")
        channels, points = channels[0], points[0] - 1

        is_spatial = self.is_board(channels, points, result.shape)
        if is_spatial:
            channels = channels[:: self.area]
        parts = []
        for x, start in zip(sums, starts):
            is_own = (start <= channels) & (channels < start + x.channels)
            own = channels - start
            if is_own.any() and x.is_spatial and not is_spatial:
                x, own = self.flatten(x), points * x.channels + own
            if is_own.any():
                parts.append(x.picked(np.where(is_own, own, -1)))
        total = sum(parts[1:], parts[0])
        return total if total.is_spatial == is_spatial else replace(total, is_spatial=True)

    def is_board(self, channels: NDArray[Any], points: NDArray[Any], shape: Any) -> bool:
        """Whether each run of elements is a whole channel, or a vector's number at every point."""
        if len(points) % self.area:
            return False
        channels, points = channels.reshape(-1, self.area), points.reshape(-1, self.area)
        is_whole = (points == np.arange(self.area)).all(1)
        is_spread = (points < 0).all(1) & (len(shape) > 2)
        return bool((channels == channels[:, :1]).all() and (is_whole | is_spread).all())

    def flatten(self, x: Sum) -> Sum:
        """As [point][channel]."""
        require(self.codec.size, "which flattens or reorders the board, in a net for every size")
        require(x.channels * self.area <= 4096, "on a board of more than 4,096 numbers")
        fields = {"input": self.builder.compute(x), "width": self.width, "height": self.height}
        return self.new(Op("flatten", fields), x.channels * self.area, False)

    def flatten_by_channel(self, x: Sum) -> Sum:
        order = np.arange(x.channels * self.area).reshape(self.area, x.channels)
        return self.flatten(x).picked(order.T.ravel())

    # Layers.

    def conv2d(
        self,
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
    ) -> Sum:
        x, weights = self.by_channel(input), constant(weight).transpose(0, 2, 3, 1)
        kernel = weights.shape[1]
        require(pair(stride) == pair(dilation) == (1, 1), "with a stride or a dilation")
        require(groups == 1, "with groups")
        require(weights.shape[2] == kernel in (1, 3, 5), "with a kernel other than 1x1, 3x3 or 5x5")
        require(self.call.shape[2:] == input.shape[2:], "with padding that changes the board")
        require(kernel == 1 or input.shape[2:] == (self.height, self.width), "on no board")
        return self.convolve(x, weights, bias)

    def linear(self, input: Any, weight: Any, bias: Any = None) -> Sum:
        x = self.sum_of(input)
        require(math.prod(input.shape[1:-1]) == 1, "on an axis other than the channels")
        x = self.flatten_by_channel(x) if x.is_spatial else x
        return self.convolve(x, constant(weight)[:, None, None], bias)

    def convolve(self, x: Sum, weights: Floats, bias: Any) -> Sum:
        biases = np.zeros(len(weights), np.float32) if bias is None else constant(bias)
        return self.builder.convolve(x, weights, biases)

    def batch_norm(
        self,
        input: Any,
        running_mean: Any,
        running_var: Any,
        weight: Any = None,
        bias: Any = None,
        training: bool = False,
        momentum: float = 0.1,
        eps: float = 1e-5,
    ) -> Sum:
        require(not training, "with the batch's own statistics")
        scale = constant(1 if weight is None else weight) / np.sqrt(constant(running_var) + eps)
        offset = constant(0 if bias is None else bias) - constant(running_mean) * scale
        return self.builder.scale(self.by_channel(input), scale, offset)

    def activate(self, x: Sum, activation: str) -> Sum:
        return self.builder.read(self.builder.compute(x, activation))

    def activation(self, input: Any, inplace: bool = False) -> Sum:
        return self.activate(self.sum_of(input), self.call.name)

    def tanh(self, input: Any) -> Sum:
        two = np.full(self.sum_of(input).channels, 2, np.float32)
        return self.activate(self.sums[input].scaled(two), "sigmoid").scaled(two, -1)

    def kiai_pool(self, x: Any, third: str) -> Sum:
        fields = {"input": self.board(x), "third": third}
        return self.new(Op("pool", fields), 3 * x.shape[1], False)

    def pooled(self, x: Any, third: int) -> Sum:
        channels = self.by_channel(x).channels
        require(math.prod(self.call.shape[1:]) == channels, "on less than the whole board")
        require(not self.call.part, "for its indices")
        return self.kiai_pool(x, "max").picked(third * channels + np.arange(channels))

    def mean(self, input: Any, *_: Any, **__: Any) -> Sum:
        return self.pooled(input, 0)

    def maximum(self, input: Any, *_: Any, **__: Any) -> Sum:
        return self.pooled(input, 2)

    def kiai_rms_norm(
        self, x: Any, scale: Any, bias: Any, epsilon: float, whole_board: bool, activation: str
    ) -> Sum:
        fields = {"epsilon": epsilon, "whole_board": whole_board, "activation": activation}
        weights = {"scale": constant(scale), "bias": constant(bias)}
        return self.new(Op("rms-norm", {"input": self.board(x), **fields}, weights), x.shape[1])

    def kiai_attention(self, x: Any, frequencies: Any, *shape: int) -> Sum:
        fields = dict(zip(("heads", "key_heads", "key_width", "value_width"), shape))
        weights = {"frequencies": constant([] if frequencies is None else frequencies).ravel()}
        op = Op("attention", {"input": self.board(x), **fields}, weights)
        return self.new(op, self.call.shape[1])

    # Arithmetic.

    def broadcast(self, x: Call) -> Sum:
        if x.shape == self.call.shape:
            return self.sums[x]
        return self.rearrange([x], lambda numbered: numbered[x].expand(self.call.shape))

    def channel_constant(self, value: Any, x: Sum) -> Floats:
        numbers = np.broadcast_to(constant(value), self.call.shape)
        numbers = numbers.reshape(self.batch, x.channels, -1)
        first: Floats = numbers[0, :, 0]
        is_even = (numbers == first[:, None]) | np.isnan(numbers)
        require(is_even.all(), "with a constant that varies over the board")
        return first

    def both(self, input: Call, other: Call) -> tuple[Sum, Sum]:
        a, b = self.broadcast(input), self.broadcast(other)
        if a.is_spatial == b.is_spatial:
            return a, b
        return (self.flatten_by_channel(a), b) if a.is_spatial else (a, self.flatten_by_channel(b))

    def combine(self, input: Any, first: float, other: Any, second: float) -> Sum:
        """first * input + second * other"""
        if not isinstance(input, Call):
            return self.combine(other, second, input, first)

        def times(x: Sum, factor: float) -> Sum:
            return x if factor == 1 else x.scaled(np.full(x.channels, factor, np.float32))

        if isinstance(other, Call):
            a, b = self.both(input, other)
            return times(a, first) + times(b, second)
        x = times(self.broadcast(input), first)
        return replace(x, bias=x.bias + second * self.channel_constant(other, x))

    def add(self, input: Any, other: Any, *, alpha: float = 1) -> Sum:
        return self.combine(input, 1, other, alpha)

    def subtract(self, input: Any, other: Any, *, alpha: float = 1) -> Sum:
        return self.combine(input, 1, other, -alpha)

    def subtract_from(self, input: Any, other: Any) -> Sum:
        return self.combine(input, -1, other, 1)

    def negate(self, input: Any) -> Sum:
        return self.multiply(input, -1)

    def multiply(self, input: Any, other: Any) -> Sum:
        if not isinstance(input, Call):
            return self.multiply(other, input)
        if not isinstance(other, Call):
            x = self.broadcast(input)
            return self.builder.scale(x, self.channel_constant(other, x))
        a, b = self.both(input, other)
        fields = {"input": self.builder.compute(a), "other": self.builder.compute(b)}
        return self.new(Op("multiply", fields), a.channels, a.is_spatial)

    def divide(self, input: Any, other: Any) -> Sum:
        require(not isinstance(other, Call), "with a divisor that depends on the inputs")
        return self.multiply(input, 1 / constant(other))


_METHODS: dict[str, Callable[..., Sum]] = {
    "contiguous clone detach float to type_as": Lowering.same,
    "dropout dropout2d": Lowering.dropout,
    "view view_as reshape reshape_as flatten unflatten squeeze unsqueeze permute transpose expand "
    "expand_as repeat narrow select chunk split split_with_sizes unbind": Lowering.move,
    "cat concat stack": Lowering.join,
    "getitem": Lowering.index,
    "conv2d": Lowering.conv2d,
    "linear": Lowering.linear,
    "batch_norm": Lowering.batch_norm,
    "relu mish silu sigmoid": Lowering.activation,
    "tanh": Lowering.tanh,
    "mean avg_pool2d adaptive_avg_pool2d": Lowering.mean,
    "amax max max_pool2d adaptive_max_pool2d": Lowering.maximum,
    "kiai_pool": Lowering.kiai_pool,
    "kiai_rms_norm": Lowering.kiai_rms_norm,
    "kiai_attention": Lowering.kiai_attention,
    "add iadd radd": Lowering.add,
    "sub isub": Lowering.subtract,
    "rsub": Lowering.subtract_from,
    "neg": Lowering.negate,
    "mul imul rmul": Lowering.multiply,
    "div idiv truediv itruediv": Lowering.divide,
}
CALLS = {name: method for names, method in _METHODS.items() for name in names.split()}


def lower(calls: list[Call], outputs: list[Call], codec: Codec) -> tuple[list[Op], list[int]]:
    """The ops that the outputs need, and the outputs' tensors. Raises TraceError."""
    uses = Counter(outputs)
    for call in reversed(calls):
        if uses[call]:
            uses.update(call.operands())

    lowering = Lowering(codec, *calls[:2])
    builder = lowering.builder
    made: dict[Call, int] = {}
    for call in calls[2:]:
        if not uses[call]:
            continue
        x = lowering.sums[call] = lowering.lower(call)
        if call in outputs:
            made[call] = builder.compute_by_conv(x)
            lowering.sums[call] = builder.read(made[call])
        elif uses[call] > 1 and (len(x.terms) > 1 or not x.terms[0].is_wiring):
            # Each reader would otherwise repeat its convolutions.
            lowering.sums[call] = builder.read(builder.compute(x))

    tensors: list[int] = []
    for call in outputs:
        # An input, or an output that comes again, needs a Conv of its own.
        tensors.append(made.pop(call, 0) or builder.compute_by_conv(lowering.sums[call]))
    return builder.ops, tensors
