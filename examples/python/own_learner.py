#!/usr/bin/env python3
"""Learn Go from zero with your own model, loss and optimiser, in a run of kiai's.

It takes the arguments of `kiai train`, as in: own_learner.py runs/mine --minutes 3
"""

import argparse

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
            conv(width, width, 1),
            nn.ReLU(),
            kiai.torch.GlobalPool(),
            nn.Linear(3 * width, width),
            nn.ReLU(),
            nn.Linear(width, 5),
        )

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, Tensor]:
        x = torch.relu(self.stem(planes) + self.komi(globals)[:, :, None, None])
        for block in self.blocks:
            x = torch.relu(x + block(x))
        return self.points(x), self.numbers(x)


def loss(model: nn.Module, batch: kiai.Batch[Tensor]) -> dict[str, Tensor]:
    """kiai's usual losses, and one of our own that keeps the policy's logits small."""
    heads = kiai.torch.heads(model(batch.planes, batch.globals), batch)
    losses = kiai.torch.losses(heads, batch)
    losses["logits"] = heads["policy"].logsumexp(1).square().mean()
    losses["total"] = losses["total"] + 1e-4 * losses["logits"]
    return losses


device = "cuda" if torch.cuda.is_available() else "cpu"
parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--depth", type=int, default=6 if device == "cuda" else 3)
parser.add_argument("--width", type=int, default=64 if device == "cuda" else 32)
args, run_arguments = parser.parse_known_args()

torch.backends.cudnn.benchmark = True
model = Tower(args.depth, args.width)
model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
optimizer = torch.optim.AdamW(model.parameters(), lr=4e-3, weight_decay=0.05)
learner = kiai.torch.Learner(model, optimizer, loss, max_gradient_norm=5)

run = kiai.train_command(learner, run_arguments)
print(f"{run.elo:+.0f} Elo after {run.games} games and {run.steps} steps")
