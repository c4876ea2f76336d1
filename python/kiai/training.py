"""A run of `kiai train` for a model of your own."""

from __future__ import annotations

import atexit
import os
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import SupportsFloat, TypeAlias

from . import _core
from ._options import Floats, Option, Path, Size, settings
from .net import Codec, Net
from .rows import Batch, losses_of

# Named numbers. Each is a loss, but for "gradient-norm" and "policy-entropy".
Figures: TypeAlias = Mapping[str, SupportsFloat]

# They become columns of the run's history, whose heading has a limit.
MOST_FIGURES = 20
FIGURE_NAME = re.compile(r"[a-z][a-z0-9-]{0,23}")


@dataclass(frozen=True)
class Step:
    number: int  # From 0, over the whole run.
    learning_rate: float  # The learner's own, times the run's schedule.
    average_decay: float  # For a moving average of the weights, which plays better than they do.


class Learner(ABC):
    """A model with its loss and optimiser, in any framework. `kiai.torch.Learner` is one.

    A subclass may set any of the properties as a class attribute. A run holds it in a `with` block,
    and calls it on the thread that called `train`.
    """

    codec: Codec | str = "kiai-1"

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def learning_rate(self) -> float:
        """At its peak."""
        return 1e-3

    @property
    def is_on_gpu(self) -> bool:
        """Then it gets larger batches, and more of them."""
        return False

    @abstractmethod
    def step(self, batch: Batch[Floats], step: Step) -> Figures:
        """Learns from one batch. Returns its losses, with their weighted sum as "total".

        They are read only after several steps, so they may be tensors on a device.
        """

    def held_out(self, batch: Batch[Floats]) -> Figures:
        """The losses on rows that it has not seen, without learning from them."""
        return {}

    @abstractmethod
    def export(self, size: tuple[int, int]) -> Net | bytes:
        """The net that is to play now, in a run for that board.

        A model without an op list gives its weights instead, for `load`.
        """

    def load(self, weights: bytes) -> Net:
        """A `Net.from_function` with those weights. Other threads call this too."""
        raise NotImplementedError("a learner that exports bytes must define load(weights)")

    @abstractmethod
    def state(self) -> bytes:
        """All that it needs to go on training. Each checkpoint stores this."""

    @abstractmethod
    def restore(self, state: bytes) -> None:
        """Called once, before any step, if the run has begun."""

    def __enter__(self) -> None:
        """Prepares for a run."""

    def __exit__(self, *failure: object) -> None:
        """Undoes that."""


@dataclass(frozen=True)
class Run:
    """A run's last net, and its totals from the first call on."""

    net: Net
    games: int
    steps: int
    evaluations: int
    seconds: float
    elo: float  # Against the run's first net.


def train(directory: Path, learner: Learner, **options: Option | Size) -> Run:
    """Starts the run in `directory`, or goes on with it. `options` are those of `kiai train`.

    Ctrl-C saves the run, and then raises KeyboardInterrupt. An exception from the learner leaves
    the run at its last checkpoint, with all its games.
    """
    path = os.fsencode(directory)
    return _train(learner, [b"./" + path if path.startswith(b"-") else path], settings(options))


def train_command(learner: Learner, arguments: Sequence[str] | None = None) -> Run:
    """The same, from the arguments of `kiai train`: by default, the script's own.

    `kiai experiment` starts a variant's learner in that way.
    """
    words = sys.argv[1:] if arguments is None else arguments
    return _train(learner, [os.fsencode(word) for word in words], {})


def _train(learner: Learner, words: list[bytes], options: dict[str, str]) -> Run:
    if not isinstance(learner, Learner):
        raise TypeError(
            f"give a kiai.Learner, not {type(learner).__name__}; "
            "kiai.torch.Learner makes one of a module and its optimiser"
        )
    _in_runs.append(learner)
    try:
        with learner:
            result = _core.train(_Bridge(learner), words, options)
    finally:
        _in_runs.remove(learner)
    if isinstance(result, str):
        print(result, end="")
        raise SystemExit
    return Run(Net(result[0]), *result[1:])


_in_runs: list[Learner] = []
os.register_at_fork(after_in_child=_in_runs.clear)


@atexit.register
def _stop_runs() -> None:
    """Those on daemon threads, which must not outlive the interpreter."""
    while _in_runs:
        _core.interrupt_runs()
        time.sleep(0.05)


class _Bridge:
    """A learner as src/python/training.cc calls it. It checks all that the learner returns."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._codec = Codec.of(learner.codec)
        self._pending: list[dict[str, SupportsFloat]] = []
        self._names: set[str] = set()

    def traits(self) -> tuple[str, str, float, bool]:
        learner = self._learner
        if not 0 < learner.learning_rate <= 1:
            raise ValueError(f"the learning rate must be in (0, 1], not {learner.learning_rate}")
        name = learner.name or type(learner).__name__
        return name, self._codec.name, float(learner.learning_rate), bool(learner.is_on_gpu)

    def step(self, rows: _core._Rows, losses: _core._Losses, at: tuple[int, float, float]) -> None:
        figures = self._checked(self._learner.step(self._batch(rows, losses), Step(*at)))
        if "total" not in figures:
            raise ValueError("a learner's step must return its whole loss under the name 'total'")
        self._pending.append(figures)

    def take_figures(self) -> list[tuple[str, float]]:
        steps, self._pending = self._pending, []
        return _means(steps)

    def held_out(self, rows: _core._Rows, losses: _core._Losses) -> list[tuple[str, float]]:
        return _means([self._checked(self._learner.held_out(self._batch(rows, losses)))])

    def export(self, size: tuple[int, int]) -> _core.Net | bytes:
        exported = self._learner.export(size)
        if isinstance(exported, Net) and exported.has_ops:
            return exported._net
        if isinstance(exported, bytes):
            return exported
        raise TypeError(f"a learner must export a net with an op list, or bytes, not {exported!r}")

    def load(self, weights: bytes) -> _core.Net:
        net = self._learner.load(weights)
        if isinstance(net, Net) and not net.has_ops:
            return net._net
        raise TypeError(f"a learner must load its weights as a Net.from_function, not {net!r}")

    def state(self) -> bytes:
        state = self._learner.state()
        if isinstance(state, bytes):
            return state
        raise TypeError(f"a learner's state must be bytes, not {type(state).__name__}")

    def restore(self, state: bytes) -> None:
        self._learner.restore(state)

    def _batch(self, rows: _core._Rows, losses: _core._Losses) -> Batch[Floats]:
        return Batch(*rows, losses_of(losses), self._codec)

    def _checked(self, figures: Figures) -> dict[str, SupportsFloat]:
        if not isinstance(figures, Mapping):
            raise TypeError(f"a learner must return a dict of losses, not {type(figures).__name__}")
        named = {_figure_name(name): value for name, value in figures.items()}
        if len(named) < len(figures):
            raise ValueError(f"two of these would be logged under one name: {', '.join(figures)}")
        self._names.update(named)
        if len(self._names) > MOST_FIGURES:
            raise ValueError(f"a learner may report at most {MOST_FIGURES} different figures")
        return named


def _figure_name(name: str) -> str:
    """In the history's spelling, where a column that ends in "loss" already means one."""
    plain = str(name).lower().replace("_", "-").removesuffix("-loss")
    if not FIGURE_NAME.fullmatch(plain) or plain == "loss":
        raise ValueError(
            f"{name!r} cannot name a figure; use up to 24 letters, digits, '-' and '_', "
            "and 'total' for the whole loss"
        )
    return plain


def _means(steps: list[dict[str, SupportsFloat]]) -> list[tuple[str, float]]:
    values: dict[str, list[float]] = {}
    for figures in steps:
        for name, value in figures.items():
            try:
                values.setdefault(name, []).append(float(value))
            except (TypeError, ValueError) as error:
                raise TypeError(f"the learner's {name} must be one number: {error}") from None
    return [(name, sum(series) / len(series)) for name, series in values.items()]
