#!/usr/bin/env python3
"""Train a module of your own on stored games, and play it on kiai's kernels."""

import argparse
import itertools

import torch
from torch import Tensor, nn

import kiai
import kiai.torch


def conv(inputs: int, outputs: int, kernel: int) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Tower(nn.Module):
    def __init__(self, blocks: int, width: int) -> None:
        super().__init__()
        self.codec = kiai.Codec.of("kiai-1")
        self.stem = conv(self.codec.planes, width, 3)
        self.komi = nn.Linear(self.codec.globals, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(conv(width, width, 3), nn.ReLU(), conv(width, width, 3))
            for _ in range(blocks)
        )
        # The policy and the ownership; then the pass, a win, a loss, a draw and the score.
        self.points = nn.Conv2d(width, 2, 1)
        self.numbers = nn.Sequential(
            kiai.torch.GlobalPool(), nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, 5)
        )

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, Tensor]:
        x = torch.relu(self.stem(planes) + self.komi(globals)[:, :, None, None])
        for block in self.blocks:
            x = torch.relu(x + block(x))
        return self.points(x), self.numbers(x)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("games", help="a run, or a folder that `kiai data play` has filled")
parser.add_argument("out", help="the net to write, such as mine.safetensors")
parser.add_argument("--steps", type=int, default=300)
parser.add_argument("--width", type=int, default=32)
parser.add_argument("--match", type=int, default=20, help="games against the untrained module")
args = parser.parse_args()

device = "cuda" if torch.cuda.is_available() else "cpu"
model = Tower(blocks=3, width=args.width).to(device)
untrained = kiai.torch.to_net(model)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)

epochs = (rows for _ in itertools.count() for rows in kiai.batches(args.games, 128))
for step, rows in zip(range(1, args.steps + 1), epochs):
    batch = kiai.torch.tensors(rows, device)
    losses = kiai.torch.losses(model(batch.planes, batch.globals), batch)
    optimizer.zero_grad()
    losses["total"].backward()  # type: ignore[no-untyped-call]
    optimizer.step()
    if step % 100 == 0 or step in (1, args.steps):
        print(f"step {step}:", ", ".join(f"{k} {v.item():.3f}" for k, v in losses.items()))

net = kiai.torch.to_net(model)
net.save(args.out)
height, width = rows.planes.shape[2:]
result = kiai.match(net, untrained, games=args.match, size=(width, height), visits=8)
print(f"Against the untrained module: {result}\nPlay it with: kiai gtp --net {args.out}")
