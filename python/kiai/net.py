"""Nets: what they take and give, their op lists, and their files."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._options import Floats, Path
from .game import Game, core_games


@dataclass(frozen=True)
class Codec:
    """What a family of nets takes and gives. docs/python.md lists the channels."""

    name: str
    planes: int
    globals: int
    spatial_outputs: int
    vector_outputs: int
    size: tuple[int, int] | None  # The only board that such a net plays on.

    @staticmethod
    def of(codec: Codec | str) -> Codec:
        """Takes "kiai-1", "kiai-2" or "leela-zero format=1 side=N". Others come with their nets."""
        return codec if isinstance(codec, Codec) else Codec(*_core.named_codec(codec))

    def encode(self, games: Game | Iterable[Game]) -> tuple[Floats, Floats]:
        """The planes as [game, plane, y, x], and the globals as [game, global]."""
        return _core.encode(self.name, core_games(games))

    def check_outputs(self, shapes: Sequence[Sequence[int]], planes: Sequence[int]) -> None:
        """Raises ValueError unless outputs of these shapes answer planes of that shape."""
        rows, _, height, width = planes
        boards = self.spatial_outputs * height * width
        ends = list(accumulate(math.prod(shape[1:]) for shape in shapes))
        has_rows = all(tuple(shape[:1]) == (rows,) for shape in shapes)
        if has_rows and boards in (0, *ends) and ends[-1:] == [boards + self.vector_outputs]:
            return
        raise ValueError(
            f"the net's outputs have the shapes {[tuple(shape) for shape in shapes]}, but "
            f"{self.name.split()[0]} takes {(rows, self.spatial_outputs, height, width)} and then "
            f"{(rows, self.vector_outputs)}, whole or in parts"
        )


@dataclass(frozen=True)
class Op:
    """One step of a net, as docs/formats.md describes it. Op N makes tensor N + 2."""

    kind: str
    fields: dict[str, Any]
    weights: dict[str, Floats] = field(default_factory=dict, repr=False)


class Net:
    """A net's weights, which never change. An Engine runs it."""

    def __init__(self, core: _core.Net) -> None:
        """Use load_net, from_ops or from_function."""
        self._net = core
        self.codec = Codec(*core.codec())

    @staticmethod
    def from_ops(
        ops: Sequence[Op],
        outputs: Sequence[int],
        codec: Codec | str = "kiai-1",
        provenance: Mapping[str, str] | None = None,
    ) -> Net:
        """The inverse of `op_list`. Raises ValueError unless the ops make a sound net."""
        codec = Codec.of(codec)
        architecture = {
            "codec": codec.name,
            "planes": codec.planes,
            "globals": codec.globals,
            "ops": [{"op": op.kind, **op.fields} for op in ops],
            "outputs": list(outputs),
        }
        metadata = {**(provenance or {}), "architecture": json.dumps(architecture)}
        tensors = {
            f"op{i}.{name}": array for i, op in enumerate(ops) for name, array in op.weights.items()
        }
        try:
            return Net(_core.net_of_tensors(metadata, tensors))
        except _core.Error as error:
            raise ValueError(f"the ops make no net: {error}") from None

    @staticmethod
    def from_function(
        function: Callable[[Floats, Floats], Sequence[ArrayLike]], codec: Codec | str = "kiai-1"
    ) -> Net:
        """A net that calls `function(planes, globals)` with whole batches, one at a time.

        The function returns a tuple of arrays. Other threads may call it. It cannot be saved.
        """
        known = Codec.of(codec)

        def rows(planes: Floats, globals: Floats) -> Floats:
            outputs = function(planes, globals)
            if not isinstance(outputs, (tuple, list)):
                raise TypeError(f"the net must return a tuple, not {type(outputs).__name__}")
            arrays = [np.asarray(output, np.float32) for output in outputs]
            known.check_outputs([array.shape for array in arrays], planes.shape)
            return np.concatenate([array.reshape(len(planes), -1) for array in arrays], axis=1)

        return Net(
            _core.net_of_function(rows, known.name, known.spatial_outputs, known.vector_outputs)
        )

    @property
    def has_ops(self) -> bool:
        """Whether it runs on kiai's kernels and can be saved. Otherwise it is a function."""
        return self._net.has_ops()

    @property
    def provenance(self) -> dict[str, str]:
        """What its file says about how it was made."""
        return self._net.provenance()

    def op_list(self) -> tuple[list[Op], list[int]]:
        """Copies of its ops, and the numbers of the tensors that are its outputs."""
        metadata, tensors = self._net.tensors()
        architecture = json.loads(metadata["architecture"])
        ops = [Op(fields.pop("op"), fields) for fields in architecture["ops"]]
        for key, array in tensors.items():
            number, name = key.removeprefix("op").split(".")
            ops[int(number)].weights[name] = array
        return ops, architecture["outputs"]

    def save(self, path: Path) -> None:
        """Writes kiai's format, which every command takes. The file is never left half written."""
        self._net.save(os.fsencode(path))

    def __repr__(self) -> str:
        return f"<Net {self.codec.name.split()[0]}{'' if self.has_ops else ', a function'}>"


def load_net(name: Net | Path = "builtin") -> Net:
    """Takes whatever `--net` does: a file of any family, or a name such as "builtin:9x9"."""
    if isinstance(name, Net):
        return name
    if not isinstance(name, (str, os.PathLike)):
        raise TypeError(
            f"give a kiai.Net, a name or a path, not {type(name).__name__}; "
            "kiai.torch.to_net makes a net of a module"
        )
    return Net(_core.load_net(os.fsencode(name)))
