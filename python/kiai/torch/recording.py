"""Runs a module once, and notes each call of PyTorch whose result depends on the inputs.

All else is a constant, so the module may compute its weights and branch on shapes as it likes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.jit import ScriptModule  # type: ignore[attr-defined]
from torch.overrides import TorchFunctionMode

# Their answers do not depend on a tensor's values.
QUESTIONS = set(
    "shape size dim ndim len numel stride dtype device layout requires_grad grad_fn is_contiguous "
    "is_floating_point is_cuda is_nested".split()
)


class TraceError(ValueError):
    """The module is not made of kiai's ops."""


@dataclass(eq=False)
class Call:
    """One result of one call. In the arguments, a Call stands for each earlier result."""

    shape: tuple[int, ...]
    layer: str = ""
    function: Callable[..., Any] | None = None  # None for an input.
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    part: int | None = None  # Which result, if the function has several.

    @property
    def name(self) -> str:
        return name_of(self.function)

    def operands(self) -> list[Call]:
        return [leaf for leaf in leaves((self.args, self.kwargs)) if isinstance(leaf, Call)]


def name_of(function: object) -> str:
    """Without underscores, so `add`, `add_` and `__add__` are one. A property has its own name."""
    if getattr(function, "__name__", "") == "__get__":
        function = getattr(function, "__self__")
    return str(getattr(function, "__name__", function)).strip("_")


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (tuple, list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(convert, item) for key, item in value.items()}
    if isinstance(value, (tuple, list)):
        items = [map_leaves(convert, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return convert(value)


def as_tuple(outputs: object) -> tuple[Tensor, ...]:
    if isinstance(outputs, (tuple, list)) and all(isinstance(x, Tensor) for x in outputs):
        return tuple(outputs)
    raise TypeError(f"the module must return a tuple of tensors, not {type(outputs).__name__}")


class Recorder(TorchFunctionMode):
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.layers: list[str] = []  # Those that are running, the innermost last.
        # By id. Holding the tensor keeps its id from being used again.
        self.results: dict[int, tuple[Tensor, Call]] = {}
        self.fault: str | None = None

    def note(self, tensor: Tensor, call: Call) -> None:
        self.calls.append(call)
        self.results[id(tensor)] = (tensor, call)

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if not any(id(leaf) in self.results for leaf in leaves((args, kwargs))):
            return func(*args, **kwargs)
        # Before the call, which may work in place.
        noted = map_leaves(self._operand, (args, kwargs))
        result = func(*args, **kwargs)
        if isinstance(result, Tensor):
            self.note(result, Call(tuple(result.shape), self.layers[-1], func, *noted))
        elif isinstance(result, (tuple, list)) and any(isinstance(x, Tensor) for x in result):
            for part, tensor in enumerate(result):
                if isinstance(tensor, Tensor):
                    call = Call(tuple(tensor.shape), self.layers[-1], func, *noted)
                    call.part = part
                    self.note(tensor, call)
        elif name_of(func) not in QUESTIONS and not self.fault:
            self.fault = f"{self.layers[-1]} calls `{name_of(func)}`, which kiai has no op for"
        return result

    def _operand(self, leaf: Any) -> Any:
        if id(leaf) in self.results:
            return self.results[id(leaf)][1]
        return leaf.detach().clone() if isinstance(leaf, Tensor) else leaf


def record(module: nn.Module, planes: Tensor, globals: Tensor) -> tuple[list[Call], list[Call]]:
    """All calls in order, starting with the two inputs, and those that made the outputs."""
    recorder = Recorder()
    for tensor in (planes, globals):
        recorder.note(tensor, Call(tuple(tensor.shape)))

    def enter(description: str, *_: object) -> None:
        recorder.layers.append(description)

    def leave(*_: object) -> None:
        recorder.layers.pop()

    with ExitStack() as hooks:
        for name, layer in module.named_modules():
            kind = type(layer).__name__
            description = f"the layer {name} ({kind})" if name else f"{kind}.forward"
            if isinstance(layer, ScriptModule):
                raise TraceError(f"{description} is TorchScript")
            hooks.callback(layer.register_forward_pre_hook(partial(enter, description)).remove)
            hooks.callback(layer.register_forward_hook(leave).remove)
        with recorder:
            outputs = module(planes, globals)
    if recorder.fault:
        raise TraceError(recorder.fault)
    for number, output in enumerate(as_tuple(outputs)):
        if id(output) not in recorder.results:
            raise TraceError(f"output {number} is not computed from the inputs by PyTorch")
    return recorder.calls, [recorder.results[id(output)][1] for output in outputs]
