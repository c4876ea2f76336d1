"""The losses of kiai's own trainer, for the outputs of any module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from .. import _core
from .._options import Floats
from ..rows import Batch, Loss


def tensors(batch: Batch[Floats], device: torch.device | str = "cpu") -> Batch[Tensor]:
    return batch.map(lambda array: torch.from_numpy(array).to(device, non_blocking=True))


def heads(outputs: Sequence[Tensor], batch: Batch[Tensor]) -> dict[str, Tensor]:
    """A module's outputs by the names of their targets, in the same units for every family.

    "policy", "value" and "ownership" are logits, and "score" and "lead" are points. Where a family
    has no draws, the value has only a win and a loss.
    """
    codec = batch.codec
    codec.check_outputs([output.shape for output in outputs], batch.planes.shape)
    rows, _, height, width = batch.planes.shape
    row = torch.cat([output.reshape(rows, -1).float() for output in outputs], 1)
    vector = row[:, -codec.vector_outputs :]
    family, *words = codec.name.split()
    facts = {key: float(value) for key, value in (word.split("=") for word in words)}
    if family in ("leela-zero", "sai"):
        return _dense_heads(vector, facts, batch)

    boards = row[:, : -codec.vector_outputs].reshape(rows, -1, height, width)
    named = {"policy": torch.cat([boards[:, 0].flatten(1), vector[:, :1]], 1)}
    if family == "katago":
        values = vector[:, int(facts["policies"]) :]
        named.update(value=values[:, :2], ownership=2 * boards[:, -1])
        named.update(score=values[:, 3] * facts["mean"], lead=values[:, 5] * facts["lead"])
    elif family in ("kiai-1", "kiai-2"):
        named.update(value=vector[:, 1:4], ownership=boards[:, 1])
        for name, output in zip(("score", "lead", "value-error", "score-error"), vector.T[4:]):
            loss = batch.losses[name]
            named[name] = (F.softplus(output) if loss.kind == "error" else output) * loss.scale
    else:
        raise ValueError(f"kiai has no names for the outputs of {family}; name them yourself")
    return named


def _dense_heads(row: Tensor, facts: dict[str, float], batch: Batch[Tensor]) -> dict[str, Tensor]:
    area = batch.planes.shape[2] * batch.planes.shape[3]
    named, value = {"policy": row[:, : area + 1]}, row[:, area + 1]
    if facts.get("lead"):
        named["lead"] = _core.sai_points_per_unit * value
        value = named["lead"] * row[:, area + 2].exp() * 5 / area
    elif int(facts.get("format") or facts["version"]) & 2:  # The value is Black's.
        value = value * (batch.globals[:, 0] - batch.globals[:, 1])
    return {**named, "value": torch.stack([value, -value], 1)}


def losses(
    outputs: Sequence[Tensor] | Mapping[str, Tensor], batch: Batch[Tensor]
) -> dict[str, Tensor]:
    """Each head's loss, and as "total" their weighted sum.

    Give the module's outputs, or what `heads` makes of them with any more heads of your own.
    """
    named = outputs if isinstance(outputs, Mapping) else heads(outputs, batch)
    terms = {}
    for name in named:
        if name not in batch.losses:
            raise ValueError(f"there is no target {name}; there are {', '.join(batch.losses)}")
        loss = batch.losses[name]
        target = loss.subject or name
        if loss.weight > 0 and target in batch.targets:
            by_row = _loss_by_row(loss, named[name], batch.targets[target], named[target], name)
            terms[name] = (by_row * batch.known[target]).mean()
    weighted = [batch.losses[name].weight * term for name, term in terms.items()]
    return {"total": torch.stack(weighted).sum(), **terms}


def _loss_by_row(loss: Loss, output: Tensor, wanted: Tensor, subject: Tensor, name: str) -> Tensor:
    if loss.kind == "error":
        miss = subject.detach() - wanted
        if wanted.dim() > 1:  # Of a win, a loss and a draw.
            excess = subject.detach().softmax(1) - wanted
            miss = excess[:, 0] - excess[:, 1]
        return F.huber_loss(output / loss.scale, miss.abs() / loss.scale, "none", loss.delta)
    if name == "value" and output.shape[1:] == (2,):
        wanted = wanted[:, :2] + wanted[:, 2:] / 2
    if output.shape != wanted.shape:
        raise ValueError(f"{name} has the shape {tuple(output.shape)}, not {tuple(wanted.shape)}")
    if loss.kind == "cross-entropy":
        return -(output.log_softmax(-1) * wanted).flatten(1).sum(1)
    if loss.kind == "binary-cross-entropy":
        return F.binary_cross_entropy_with_logits(output, wanted, reduction="none").mean((1, 2))
    if loss.kind == "huber":
        return F.huber_loss(output, wanted, "none", loss.delta)
    return (output.tanh() - wanted).square()
