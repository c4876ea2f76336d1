"""Any net as a module, with one layer for each op."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from .._options import Floats, Path
from ..net import Net, Op, load_net
from .layers import ACTIVATIONS, Attention, GlobalPool, RmsNorm


class Conv(nn.Module):
    """activation(layer(x) + board_bias + skip). On a vector the layer is a Linear."""

    def __init__(self, op: Op, is_spatial: bool) -> None:
        super().__init__()
        weights = torch.from_numpy(op.weights["weights"]).permute(0, 3, 1, 2)
        outputs, inputs, kernel, _ = weights.shape
        self.layer: nn.Conv2d | nn.Linear
        if is_spatial:
            self.layer = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, device="meta")
        else:
            self.layer = nn.Linear(inputs, outputs, device="meta")
        self.layer.weight = nn.Parameter(weights.reshape(self.layer.weight.shape).contiguous())
        self.layer.bias = _parameter(op.weights["bias"])
        self.activation = op.fields["activation"]

    def forward(
        self, x: Tensor, board_bias: Tensor | None = None, skip: Tensor | None = None
    ) -> Tensor:
        x = self.layer(x)
        if board_bias is not None:
            x = x + board_bias[:, :, None, None]
        return ACTIVATIONS[self.activation](x if skip is None else x + skip)

    def extra_repr(self) -> str:
        return str(self.activation)


class Affine(nn.Module):
    """activation(x * scale + bias), by channel."""

    def __init__(self, op: Op) -> None:
        super().__init__()
        self.scale, self.bias = _parameter(op.weights["scale"]), _parameter(op.weights["bias"])
        self.activation = op.fields["activation"]

    def forward(self, x: Tensor) -> Tensor:
        shape = (-1, 1, 1) if x.dim() == 4 else (-1,)
        return ACTIVATIONS[self.activation](x * self.scale.view(shape) + self.bias.view(shape))


class Flatten(nn.Module):
    """Point by point, with each point's channels together."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class Multiply(nn.Module):
    def forward(self, x: Tensor, other: Tensor) -> Tensor:
        return x * other


def _parameter(array: Floats) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(array))


def _layer(op: Op, is_spatial: bool) -> nn.Module:
    fields = op.fields
    if op.kind == "conv":
        return Conv(op, is_spatial)
    if op.kind == "affine":
        return Affine(op)
    if op.kind == "pool":
        return GlobalPool(fields["third"])
    if op.kind == "flatten":
        return Flatten()
    if op.kind == "multiply":
        return Multiply()
    if op.kind == "rms-norm":
        scale, bias = op.weights["scale"], op.weights["bias"]
        norm = RmsNorm(len(scale), fields["epsilon"], fields["whole_board"], fields["activation"])
        norm.scale = _parameter(scale)
        norm.bias = _parameter(bias).requires_grad_(bool(bias.any()))  # type: ignore[assignment]
        return norm
    if op.kind == "attention":
        shape = (fields[name] for name in ("heads", "key_width", "value_width", "key_heads"))
        attention = Attention(*shape, rope=False)  # type: ignore[misc]
        if (frequencies := op.weights["frequencies"]).size:
            attention.frequencies = _parameter(frequencies.reshape(attention.key_heads, -1, 2))
        return attention
    raise ValueError(f"PyTorch has no layer for the op {op.kind}")


class NetModule(nn.Module):
    """Takes planes and globals, and returns a tuple of the net's outputs.

    `layers[i]` is op i. It makes tensor i + 2 from the tensors `operands[i]`, where 0 is the planes
    and 1 the globals. Batch norms are already folded into the weights.
    """

    def __init__(self, net: Net) -> None:
        super().__init__()
        self.codec = net.codec
        ops, self.outputs = net.op_list()
        self.layers = nn.ModuleList()
        self.operands: list[dict[str, int]] = []
        is_spatial = [True, False]
        for op in ops:
            source = op.fields["input"]
            self.layers.append(_layer(op, is_spatial[source]))
            is_spatial.append(is_spatial[source] and op.kind not in ("pool", "flatten"))
            more = {name: op.fields.get(name, -1) for name in ("board_bias", "skip", "other")}
            self.operands.append({"x": source, **{k: v for k, v in more.items() if v >= 0}})
        self._last_reader = {t: i for i, read in enumerate(self.operands) for t in read.values()}

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, ...]:
        tensors = {0: planes, 1: globals}
        for i, (layer, operands) in enumerate(zip(self.layers, self.operands)):
            read = {name: tensors[tensor] for name, tensor in operands.items()}
            tensors[i + 2] = layer(read.pop("x"), **read)
            for tensor in operands.values():
                if self._last_reader[tensor] == i and tensor not in self.outputs:
                    tensors.pop(tensor, None)
        return tuple(tensors[output] for output in self.outputs)


def to_module(net: Net | Path = "builtin") -> NetModule:
    """A copy of any net, to inspect or to fine-tune."""
    return NetModule(load_net(net))
