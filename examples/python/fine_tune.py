#!/usr/bin/env python3
"""Fine-tune a net of any family on stored games."""

import argparse

import torch

import kiai
import kiai.torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("net")
parser.add_argument("games", help="a run, or a folder that `kiai data play` has filled")
parser.add_argument("out", help="the net to write, such as tuned.safetensors")
parser.add_argument("--steps", type=int, default=20, help="it also ends after one pass")
args = parser.parse_args()

device = "cuda" if torch.cuda.is_available() else "cpu"
model = kiai.torch.to_module(args.net).to(device)
# The batch norms are folded away, so only a low rate is safe.
optimizer = torch.optim.Adam(model.parameters(), lr=2e-5)

for step, rows in zip(range(1, args.steps + 1), kiai.batches(args.games, 64, codec=model.codec)):
    batch = kiai.torch.tensors(rows, device)
    losses = kiai.torch.losses(model(batch.planes, batch.globals), batch)
    optimizer.zero_grad()
    losses["total"].backward()  # type: ignore[no-untyped-call]
    optimizer.step()
    print(f"step {step}:", ", ".join(f"{k} {v.item():.3f}" for k, v in losses.items()))

kiai.torch.to_net(model).save(args.out)
print(f"Play it with: kiai gtp --net {args.out}")
