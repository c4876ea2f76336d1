"""An optimiser in a checkpoint, with what its own state dict leaves out."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer


def trained_by(optimizer: Optimizer) -> list[Tensor]:
    return [weight for group in optimizer.param_groups for weight in group["params"]]


class OptimizerState:
    """Make one before the first step, when the optimiser has the settings that the user gave."""

    def __init__(self, optimizer: Optimizer, module: nn.Module) -> None:
        self._optimizer = optimizer
        self._class = type(optimizer).__name__
        own = set(map(id, module.parameters()))
        # Such as a loss's own weights, or a head that only it uses.
        self._others = [weight for weight in trained_by(optimizer) if id(weight) not in own]
        if len(self._others) == len(trained_by(optimizer)):
            raise ValueError("the optimiser has none of the model's parameters")
        self._settings = [
            {
                name: value
                for name, value in group.items()
                if name != "params" and not isinstance(value, Tensor)
            }
            for group in optimizer.param_groups
        ]

    def save(self) -> dict[str, Any]:
        moments = [item for state in self._optimizer.state.values() for item in state.values()]
        # The average may still be sound, but a run could never go on from such a checkpoint.
        for value in (*trained_by(self._optimizer), *moments):
            if isinstance(value, Tensor) and value.isnan().any():
                raise ValueError("the model's weights or the optimiser's state have become NaN")
        return {
            "class": self._class,
            "state": self._optimizer.state_dict(),
            "settings": self._settings,
            "others": self._others,
        }

    def check(self, saved: dict[str, Any]) -> None:
        """Raises ValueError unless such an optimiser saved that."""
        if saved["class"] != self._class:
            raise ValueError(f"Its optimiser is {saved['class']}.")
        if [weight.shape for weight in saved["others"]] != [own.shape for own in self._others]:
            raise ValueError("Its optimiser has other parameters.")

    def load(self, saved: dict[str, Any]) -> None:
        # Some optimisers keep state among their settings, so only the user's changes win.
        groups = saved["state"]["param_groups"]
        for group, before, now in zip(groups, saved["settings"], self._settings):
            group.update(item for item in now.items() if item not in before.items())
        self._optimizer.load_state_dict(saved["state"])
        for own, weight in zip(self._others, saved["others"]):
            own.detach().copy_(weight)
        # Fused steps need each moment in its weight's layout, such as channels-last.
        for weight, state in self._optimizer.state.items():
            for name, value in state.items():
                if isinstance(value, Tensor) and value.dim() > 1 and value.shape == weight.shape:
                    state[name] = torch.empty_like(weight, dtype=value.dtype).copy_(value)
