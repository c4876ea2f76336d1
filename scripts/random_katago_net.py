#!/usr/bin/env python3
"""Write a KataGo net of a well-known shape with random weights, for timing kiai and KataGo alike.

Give KataGo a file name that ends in .bin. The transformers need KataGo 1.17 or later.
"""

from __future__ import annotations

import argparse
import array
import math
import random
from dataclasses import dataclass
from typing import BinaryIO

PLANES = 22
GLOBALS = 19
POOLED = 64  # Channels that a pooling block sets aside.
HEAD_WIDTH = 32
# A prime count, so that no two rows of a layer are alike.
DISTINCT_WEIGHTS = 65_537


@dataclass(frozen=True)
class Shape:
    blocks: int
    trunk: int
    inner: int  # Below the trunk's width for nested bottlenecks.
    pooling_blocks: range
    policy: int
    value: int
    hidden: int
    activation: str
    # For transformers: the layers in each nested block, and their feed-forward width.
    layers: int = 0
    feed_forward: int = 0
    sharpness: float = 2.25  # The standard deviation of attention's logits.
    inner_size: float = 1  # Of the values in a nested block's trunk.


SHAPES = {
    "b20c256": Shape(20, 256, 256, range(6, 20, 5), 48, 48, 112, "RELU"),
    "b18c384nbt": Shape(18, 384, 192, range(2, 17, 3), 48, 96, 128, "MISH"),
    "b28c512nbt": Shape(28, 512, 256, range(2, 28, 3), 64, 128, 144, "MISH"),
    "b10c384h6nbttflrs": Shape(10, 384, 192, range(0), 48, 96, 96, "SILU", 2, 512),
    "b10c512h8nbt3tflrs": Shape(10, 512, 256, range(0), 64, 128, 128, "SILU", 3, 768),
    "b11c768h12nbt3tflrs": Shape(11, 768, 384, range(0), 96, 192, 192, "SILU", 3, 1152),
    # Hard for fp16: its attention logits reach about 30, and its trunk about 1,000.
    "hard-transformer": Shape(3, 512, 256, range(0), 64, 128, 128, "SILU", 3, 768, 6, 250),
}


class Writer:
    """Version 11, the first with Mish, or for transformers 17, the first with attention.

    Gains keep the activations near unit size.
    """

    def __init__(self, file: BinaryIO, shape: Shape) -> None:
        self.file = file
        self.shape = shape
        self.version = 17 if shape.layers else 11
        self.random = random.Random(1)
        self.normals = [self.random.gauss(0, 1) for _ in range(DISTINCT_WEIGHTS)]

    def words(self, *words: object) -> None:
        self.file.write("".join(f"{word}\n" for word in words).encode())

    def later_words(self, *words: object) -> None:
        if self.version == 17:
            self.words(*words)

    def floats(self, values: array.array[float]) -> None:
        self.file.write(b"@BIN@" + values.tobytes() + b"\n")

    def weights(self, count: int, deviation: float) -> None:
        first = self.random.randrange(DISTINCT_WEIGHTS)
        turned = (self.normals[first:] + self.normals[:first])[:count]
        values = array.array("f", [deviation * normal for normal in turned])
        self.floats((values * math.ceil(count / len(values)))[:count])

    def conv(self, side: int, inputs: int, outputs: int, gain: float = 1.4) -> None:
        self.words("conv", side, side, inputs, outputs, 1, 1)
        self.weights(side * side * inputs * outputs, gain / math.sqrt(side * side * inputs))

    def matrix(self, inputs: int, outputs: int, gain: float = 0.2) -> None:
        self.words("matrix", inputs, outputs)
        self.weights(inputs * outputs, gain / math.sqrt(inputs))

    def dense(self, inputs: int, outputs: int) -> None:
        self.matrix(inputs, outputs, 1)
        self.words("bias", outputs)
        self.weights(outputs, 0.1)

    def activation(self) -> None:
        self.words("activation", f"ACTIVATION_{self.shape.activation}")

    def norm(self, channels: int, size: float = 1) -> None:
        self.words("norm", channels, 1e-5, 0, 0)
        self.weights(channels, 0.1 * size)
        self.floats(array.array("f", [size * size]) * channels)
        self.activation()

    def pooled_branch(self, inputs: int, local: int, pooled: int, side: int) -> None:
        self.conv(side, inputs, local)
        self.conv(side, inputs, pooled)
        self.norm(pooled)
        self.matrix(3 * pooled, local)
        self.norm(local)

    def residual_block(self, pools: bool) -> None:
        channels = self.shape.inner
        self.words("gpool_block" if pools else "ordinary_block", "block")
        self.norm(channels)
        if pools:
            self.pooled_branch(channels, channels - POOLED, POOLED, 3)
        else:
            self.conv(3, channels, channels)
            self.norm(channels)
        self.conv(3, channels - POOLED if pools else channels, channels, 0.3)

    def rms_norm(self, channels: int) -> None:
        self.words("rms_norm", channels, 1e-6)
        self.floats(array.array("f", [1]) * channels)

    def transformer_layer(self) -> None:
        channels, hidden = self.shape.inner, self.shape.feed_forward
        heads = channels // HEAD_WIDTH
        self.words("transformer_attention_block", "block", heads, heads, HEAD_WIDTH, HEAD_WIDTH)
        self.words(1, 1)  # RoPE, with learned frequencies.
        self.rms_norm(channels)
        root = math.sqrt(self.shape.sharpness)
        size = self.shape.inner_size
        for gain in (root, root, 1, 0.5 * size):  # Queries, keys, values and the projection.
            self.matrix(channels, channels, gain)
        self.words("frequencies", heads, HEAD_WIDTH // 2, 2)
        self.weights(channels, 0.5)

        self.words("transformer_ffn_block", "block", channels, hidden, 1)
        self.rms_norm(channels)
        self.matrix(channels, hidden, 1)
        self.matrix(channels, hidden, 1)
        self.matrix(hidden, channels, 0.5 * size)

    def block(self, pools: bool) -> None:
        trunk, inner = self.shape.trunk, self.shape.inner
        if inner == trunk:
            self.residual_block(pools)
            return
        self.words("nested_bottleneck_block", "block", 2 * self.shape.layers or 2)
        self.norm(trunk)
        self.conv(1, trunk, inner, 1.4 * self.shape.inner_size)
        if self.shape.layers:
            for _ in range(self.shape.layers):
                self.transformer_layer()
        else:
            self.residual_block(pools)
            self.residual_block(False)
        self.norm(inner, self.shape.inner_size)
        self.conv(1, inner, trunk, 0.3)

    def net(self, name: str) -> None:
        shape = self.shape
        self.words(f"random-{name}", self.version, PLANES, GLOBALS)
        self.later_words(20, 20, 20, 20, 40, 0.25, 150)  # The outputs' multipliers.
        self.later_words(*[0] * 8)  # No option is on.
        self.words("trunk", shape.blocks, shape.trunk)
        self.words(shape.inner, shape.inner - POOLED, POOLED, POOLED)
        self.later_words(*[0] * 6)
        self.conv(3, PLANES, shape.trunk, 2)
        self.matrix(GLOBALS, shape.trunk)
        for index in range(shape.blocks):
            self.block(index in shape.pooling_blocks)
        self.norm(shape.trunk)

        self.words("policy")
        self.later_words(2, 0, 0, 0)
        self.pooled_branch(shape.trunk, shape.policy, shape.policy, 1)
        if self.version == 17:
            self.conv(1, shape.policy, 2)
            self.dense(3 * shape.policy, shape.policy)
            self.activation()
            self.matrix(shape.policy, 2)
        else:
            self.conv(1, shape.policy, 1)
            self.matrix(3 * shape.policy, 1)

        self.words("value")
        self.later_words(0, 0, 0)
        self.conv(1, shape.trunk, shape.value)
        self.norm(shape.value)
        self.dense(3 * shape.value, shape.hidden)
        self.activation()
        self.dense(shape.hidden, 3)
        self.dense(shape.hidden, 6)
        self.conv(1, shape.value, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("file", type=argparse.FileType("xb"), help="must not exist")
    arguments = parser.parse_args()
    with arguments.file as file:
        Writer(file, SHAPES[arguments.shape]).net(arguments.shape)


if __name__ == "__main__":
    main()
