"""A module and its optimiser as the learner of a run."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import TypeAlias

import torch
from torch import Tensor, nn

from .. import _core, training
from .._options import Floats, Size
from ..net import Codec, Net
from ..rows import Batch
from .conversion import codec_of, function_net, snapshot_of, to_net, trace
from .state import decode_state, encode_state
from .training import heads, losses, tensors

LossFunction: TypeAlias = Callable[[nn.Module, Batch[Tensor]], Tensor | Mapping[str, Tensor]]


def usual_losses(model: nn.Module, batch: Batch[Tensor]) -> dict[str, Tensor]:
    """kiai's losses of the model's outputs, and the entropy of its policy."""
    named = heads(model(batch.planes, batch.globals), batch)
    figures = losses(named, batch)
    if not model.training:
        logs = named["policy"].log_softmax(1)
        figures["policy-entropy"] = -(logs.exp() * logs).sum(1).mean()
    return figures


class Learner(training.Learner):
    """Trains `model` on its own device, and publishes a moving average of its weights.

    `loss(model, batch)` returns one tensor, or a dict in which "total" is minimised and the rest is
    logged. On a card that has bfloat16, it runs under autocast. The optimiser's learning rates are
    the peaks of the run's schedule. `codec` and `size` are as for `to_net`.
    """

    def __init__(
        self,
        model: nn.Module,
        optimizer: torch.optim.Optimizer,
        loss: LossFunction = usual_losses,
        *,
        codec: Codec | str | None = None,
        size: Size = 9,
        max_gradient_norm: float = math.inf,
    ) -> None:
        self.model = model
        self.optimizer = optimizer
        self.loss = loss
        self.max_gradient_norm = max_gradient_norm
        self._module: nn.Module = getattr(model, "_orig_mod", model)  # Inside torch.compile.
        self.codec = codec_of(self._module, codec)
        self._size = size
        self._peaks = [float(group["lr"]) for group in optimizer.param_groups]
        self.learning_rate = max(self._peaks)

    @property
    def name(self) -> str:
        return type(self._module).__name__

    def __enter__(self) -> None:
        self._device = next(self._module.parameters()).device
        self.is_on_gpu = self._device.type != "cpu"
        self._uses_bfloat16 = self._device.type == "cuda" and (
            torch.cuda.get_device_capability(self._device) >= (8, 0)
        )
        # Exports start from this copy, since the module changes while other threads load nets.
        self._template = snapshot_of(self._module)
        self._average = {name: value.clone() for name, value in self._weights().items()}
        self._has_ops: bool | None = None
        # PyTorch's idle threads spin, on cores that self-play needs.
        self._threads = torch.get_num_threads()
        spare = 1 if self.is_on_gpu else max(1, _core.usable_cores() // 2)
        torch.set_num_threads(min(self._threads, spare))

    def __exit__(self, *failure: object) -> None:
        torch.set_num_threads(self._threads)
        self._set_rate(self.learning_rate)

    def step(self, batch: Batch[Floats], step: training.Step) -> training.Figures:
        self.model.train()
        with torch.enable_grad():  # type: ignore[no-untyped-call]
            figures = self._figures(batch)
            self.optimizer.zero_grad(set_to_none=True)
            figures["total"].backward()  # type: ignore[no-untyped-call]
        trained = [weight for group in self.optimizer.param_groups for weight in group["params"]]
        figures["gradient-norm"] = nn.utils.clip_grad_norm_(trained, self.max_gradient_norm)
        self._set_rate(step.learning_rate)
        self.optimizer.step()

        # A young average would otherwise be mostly the first weights.
        decay = min(step.average_decay, (step.number + 1) / (step.number + 10))
        average = list(self._average.values())
        torch._foreach_mul_(average, decay)
        torch._foreach_add_(average, list(self._weights().values()), alpha=1 - decay)
        return {name: figure.detach() for name, figure in figures.items()}

    def held_out(self, batch: Batch[Floats]) -> training.Figures:
        self.model.eval()
        with torch.no_grad():
            return self._figures(batch)

    def export(self) -> Net | bytes:
        weights = {**self._module.state_dict(), **self._average}
        if self._has_ops is None:
            self._has_ops = to_net(self._with(weights), self.codec, self._size).has_ops
        if self._has_ops:
            return trace(self._with(weights), self.codec, self._size)
        return encode_state(weights)

    def load(self, weights: bytes) -> Net:
        return function_net(self._with(decode_state(weights)), self.codec)

    def state(self) -> bytes:
        # The average may still be sound, but a run could never go on from such a checkpoint.
        moments = [item for state in self.optimizer.state.values() for item in state.values()]
        for value in (*self._module.parameters(), *moments):
            if isinstance(value, Tensor) and value.isnan().any():
                raise ValueError("the model's weights or the optimiser's state have become NaN")
        return encode_state(
            {
                "model": self._module.state_dict(),
                "optimizer": self.optimizer.state_dict(),
                "average": self._average,
                "has_ops": self._has_ops,
            }
        )

    def restore(self, state: bytes) -> None:
        stored = decode_state(state)
        try:
            self._module.load_state_dict(stored["model"])
            self.optimizer.load_state_dict(stored["optimizer"])
        except (RuntimeError, ValueError, KeyError) as error:
            raise ValueError(
                f"the run began with another model or optimiser; use another directory. {error}"
            ) from None
        for name, value in self._average.items():
            value.copy_(stored["average"][name])
        self._has_ops = stored["has_ops"]

    def _figures(self, batch: Batch[Floats]) -> dict[str, Tensor]:
        with torch.autocast("cuda", torch.bfloat16) if self._uses_bfloat16 else nullcontext():
            result = self.loss(self.model, tensors(batch, self._device))
        figures = dict(result) if isinstance(result, Mapping) else {"total": result}
        total = figures.get("total")
        if not isinstance(total, Tensor) or total.numel() != 1:
            raise TypeError(
                "the loss must be a tensor of one number, or a dict that has one under 'total'"
            )
        return {name: torch.as_tensor(figure) for name, figure in figures.items()}

    def _weights(self) -> dict[str, Tensor]:
        return {
            name: value
            for name, value in self._module.state_dict().items()
            if isinstance(value, Tensor) and value.is_floating_point()
        }

    def _with(self, weights: Mapping[str, Tensor]) -> nn.Module:
        module = snapshot_of(self._template)
        module.load_state_dict(weights)
        return module

    def _set_rate(self, rate: float) -> None:
        for group, peak in zip(self.optimizer.param_groups, self._peaks):
            group["lr"] = peak * (rate / self.learning_rate)
