"""A module and its optimiser as the learner of a run."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import TypeAlias

import torch
from torch import Tensor, nn
from torch.amp.autocast_mode import autocast
from torch.nn.utils.clip_grad import clip_grad_norm_

from .. import _core, training
from .._options import Floats
from ..net import Codec, Net
from ..rows import Batch
from .conversion import codec_of, function_net, snapshot_of, to_net, trace, uncompiled
from .optimizer_state import OptimizerState, trained_by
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
    logged. On a card that has bfloat16, it runs under autocast. The run's schedule scales the
    optimiser's learning rates. `codec` is as for `to_net`.
    """

    def __init__(
        self,
        model: nn.Module,
        optimizer: torch.optim.Optimizer,
        loss: LossFunction = usual_losses,
        *,
        codec: Codec | str | None = None,
        max_gradient_norm: float = math.inf,
    ) -> None:
        self.model = model
        self.optimizer = optimizer
        self.loss = loss
        self.max_gradient_norm = max_gradient_norm
        self._module = uncompiled(model)
        self.codec = codec_of(self._module, codec)

    @property
    def name(self) -> str:
        return type(self._module).__name__

    @property
    def learning_rate(self) -> float:
        """The optimiser's highest."""
        return max(float(group["lr"]) for group in self.optimizer.param_groups)

    def __enter__(self) -> None:
        self._device = next(self._module.parameters()).device
        self._optimizer_state = OptimizerState(self.optimizer, self._module)
        self._rates = [float(group["lr"]) for group in self.optimizer.param_groups]
        # Exports start from this copy, since the module changes while other threads load nets.
        self._template = snapshot_of(self._module)
        # In 16 bits, a step would be too small to move it.
        self._average = {
            name: value.to(torch.promote_types(value.dtype, torch.float32), copy=True)
            for name, value in self._weights().items()
        }
        self._has_ops: bool | None = None
        if not self._module.training:
            self.model.train()  # Otherwise layers that the user has frozen stay so.
        # PyTorch's idle threads spin, on cores that self-play needs.
        self._threads = torch.get_num_threads()
        spare = 1 if self.is_on_gpu else max(1, _core.usable_cores() // 2)
        torch.set_num_threads(min(self._threads, spare))

    def __exit__(self, *failure: object) -> None:
        torch.set_num_threads(self._threads)
        self._scale_rates(1)

    @property
    def is_on_gpu(self) -> bool:
        return bool(next(self._module.parameters()).device.type != "cpu")

    def step(self, batch: Batch[Floats], step: training.Step) -> training.Figures:
        with torch.enable_grad():
            figures = self._figures(batch)
            self.optimizer.zero_grad(set_to_none=True)
            figures["total"].backward()  # type: ignore[no-untyped-call]
        trained = trained_by(self.optimizer)
        figures["gradient-norm"] = clip_grad_norm_(trained, self.max_gradient_norm)
        self._scale_rates(step.learning_rate / max(self._rates))
        self.optimizer.step()

        # A young average would otherwise be mostly the first weights.
        decay = min(step.average_decay, (step.number + 1) / (step.number + 10))
        average = list(self._average.values())
        torch._foreach_mul_(average, decay)
        torch._foreach_add_(average, list(self._weights().values()), alpha=1 - decay)
        # Copies, since a compiled loss may use its outputs' memory again.
        return {name: figure.detach().clone() for name, figure in figures.items()}

    def held_out(self, batch: Batch[Floats]) -> training.Figures:
        modes = [(layer, layer.training) for layer in self.model.modules()]
        self.model.eval()
        try:
            with torch.no_grad():
                return self._figures(batch)
        finally:
            for layer, mode in modes:
                layer.training = mode

    def export(self, size: tuple[int, int]) -> Net | bytes:
        weights = {**self._module.state_dict(), **self._average}
        if self._has_ops is None:
            self._has_ops = to_net(_without_zeros(self._with(weights)), self.codec, size).has_ops
        if self._has_ops:
            return trace(self._with(weights), self.codec, size)
        return encode_state(weights)

    def load(self, weights: bytes) -> Net:
        return function_net(self._with(decode_state(weights)), self.codec)

    def state(self) -> bytes:
        return encode_state(
            {
                "model": self._module.state_dict(),
                "optimizer": self._optimizer_state.save(),
                "average": self._average,
                "has_ops": self._has_ops,
            }
        )

    def restore(self, state: bytes) -> None:
        stored = decode_state(state)
        try:
            self._optimizer_state.check(stored["optimizer"])
            self._with(stored["model"])  # So that a failure leaves the user's module alone.
            self._optimizer_state.load(stored["optimizer"])
        except (RuntimeError, ValueError) as error:
            raise ValueError(
                f"the run began with another model or optimiser; use another directory. {error}"
            ) from None
        self._module.load_state_dict(stored["model"])
        for name, value in self._average.items():
            value.copy_(stored["average"][name])
        self._has_ops = stored["has_ops"]

    def _figures(self, batch: Batch[Floats]) -> dict[str, Tensor]:
        with ExitStack() as context:
            if self._device.type == "cuda":
                # kiai makes its own card the thread's current one.
                context.enter_context(torch.cuda.device(self._device))
                if torch.cuda.get_device_capability() >= (8, 0):
                    context.enter_context(autocast("cuda", torch.bfloat16))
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

    def _scale_rates(self, scale: float) -> None:
        for group, rate in zip(self.optimizer.param_groups, self._rates):
            group["lr"] = scale * rate


def _without_zeros(module: nn.Module) -> nn.Module:
    """A layer that starts at zero would hide from the tracer's check all that comes before it."""
    random = torch.Generator().manual_seed(0)
    for weight in module.parameters():
        if not weight.any():
            weight.detach().copy_(0.1 * torch.rand(weight.shape, generator=random))
    return module
