"""kiai's ops that PyTorch has no layer for. Each takes a tensor of [batch, channel, y, x].

The tracer sees each of the three functions as one call.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import handle_torch_function, has_torch_function

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "identity": lambda x: x,
    "relu": F.relu,
    "mish": F.mish,
    "silu": F.silu,
    "sigmoid": torch.sigmoid,
}


def _seen_whole(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def wrapper(x: Tensor, *arguments: object) -> Tensor:
        if has_torch_function((x,)):
            result: Tensor = handle_torch_function(function, (x,), x, *arguments)
            return result
        return function(x, *arguments)

    return wrapper


@_seen_whole
def kiai_pool(x: Tensor, third: str) -> Tensor:
    k = (math.sqrt(x.shape[2] * x.shape[3]) - 14) / 10
    mean = x.mean((2, 3))
    last = x.amax((2, 3)) if third == "max" else mean * (k * k - 0.1)
    return torch.cat([mean, mean * k, last], 1)


@_seen_whole
def kiai_rms_norm(
    x: Tensor, scale: Tensor, bias: Tensor, epsilon: float, whole_board: bool, activation: str
) -> Tensor:
    mean_square = x.float().square().mean((1, 2, 3) if whole_board else (1,), keepdim=True)
    normed = x * torch.rsqrt(mean_square + epsilon).to(x.dtype)
    return ACTIVATIONS[activation](normed * scale[:, None, None] + bias[:, None, None])


@_seen_whole
def kiai_attention(
    x: Tensor,
    frequencies: Tensor | None,
    heads: int,
    key_heads: int,
    key_width: int,
    value_width: int,
) -> Tensor:
    batch, _, height, width = x.shape
    parts = torch.split(x, [heads * key_width, key_heads * key_width, key_heads * value_width], 1)
    # Each is [batch, key head, head of that key head, point, channel].
    queries, keys, values = (
        part.reshape(batch, key_heads, -1, channels, height * width).transpose(3, 4)
        for part, channels in zip(parts, (key_width, key_width, value_width))
    )
    if frequencies is not None:
        points = torch.arange(height * width, device=x.device)[:, None]
        rows = torch.div(points, width, rounding_mode="floor")
        by_x, by_y = frequencies[:, None, None].unbind(-1)
        angles = (points - rows * width) * by_x + rows * by_y
        queries, keys = _rotated(queries, angles), _rotated(keys, angles)
    shares = (queries @ keys.transpose(3, 4) / math.sqrt(key_width)).softmax(-1)
    mixed: Tensor = shares @ values
    return mixed.transpose(3, 4).reshape(batch, -1, height, width)


def _rotated(x: Tensor, angles: Tensor) -> Tensor:
    u, v = x[..., 0::2], x[..., 1::2]
    cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
    return torch.stack([u * cos - v * sin, u * sin + v * cos], -1).flatten(-2)


class GlobalPool(nn.Module):
    """[batch, 3 * channels]: the means, the means scaled by the board's size, and the maxima.

    With `third="quadratic-mean"` the last part is a third mean, as in KataGo's value head.
    """

    def __init__(self, third: str = "max") -> None:
        super().__init__()
        if third not in ("max", "quadratic-mean"):
            raise ValueError(f"third is 'max' or 'quadratic-mean', not {third!r}")
        self.third = third

    def forward(self, x: Tensor) -> Tensor:
        return kiai_pool(x, self.third)


class RmsNorm(nn.Module):
    """Over each point's channels, or over those of the whole board."""

    def __init__(
        self,
        channels: int,
        epsilon: float = 1e-6,
        whole_board: bool = False,
        activation: str = "identity",
        bias: bool = False,
    ) -> None:
        super().__init__()
        self.epsilon, self.whole_board, self.activation = epsilon, whole_board, activation
        self.scale = nn.Parameter(torch.ones(channels))
        # The fastest kernels are for norms without a bias.
        self.bias = nn.Parameter(torch.zeros(channels), requires_grad=bias)

    def forward(self, x: Tensor) -> Tensor:
        return kiai_rms_norm(
            x, self.scale, self.bias, self.epsilon, self.whole_board, self.activation
        )


class Attention(nn.Module):
    """From every point to every point. It has no projections, so put 1x1 convolutions around it.

    Its input's channels are the queries, the keys and the values. `rope` adds rotary position
    encoding with learnt frequencies.
    """

    def __init__(
        self,
        heads: int,
        key_width: int = 32,
        value_width: int | None = None,
        key_heads: int | None = None,
        rope: bool = True,
    ) -> None:
        super().__init__()
        self.heads, self.key_heads = heads, key_heads or heads
        self.key_width, self.value_width = key_width, value_width or key_width
        if heads % self.key_heads or (rope and key_width % 2):
            raise ValueError("key_heads must divide heads, and rope needs an even key_width")
        # [key head, pair, x or y]
        shape = (self.key_heads, key_width // 2, 2)
        self.frequencies = nn.Parameter(torch.empty(shape).uniform_(-1, 1)) if rope else None

    def forward(self, x: Tensor) -> Tensor:
        return kiai_attention(
            x, self.frequencies, self.heads, self.key_heads, self.key_width, self.value_width
        )
