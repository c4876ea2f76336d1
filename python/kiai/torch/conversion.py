"""Any module as a net."""

from __future__ import annotations

import copy
import warnings

import numpy as np
import torch
from torch import Tensor, nn

from .._options import Floats, Size
from ..engine import Engine
from ..game import Game
from ..net import Codec, Net
from .lowering import lower
from .recording import TraceError, as_tuple, record

# Of the largest output. Sums in another order differ by a hundredth of this.
TOLERANCE = 1e-3


class SlowPathWarning(UserWarning):
    """A module plays through PyTorch, and not on kiai's kernels."""


def to_net(module: nn.Module, codec: Codec | str | None = None, size: Size = 9) -> Net:
    """A net of the module as it is now, in eval mode. The module is left alone.

    It is what `trace` gives, if it can. Otherwise it warns, and the net calls a copy of the module
    on the module's own device.
    """
    try:
        return trace(module, codec, size)
    except TraceError as error:
        message = f"{error}. So this net plays through PyTorch, more slowly, and cannot be saved."
        warnings.warn(message, SlowPathWarning, stacklevel=2)
    return function_net(snapshot_of(module), codec_of(module, codec))


def function_net(snapshot: nn.Module, codec: Codec | str) -> Net:
    """A net that calls `snapshot`, which nobody else may change."""
    like = next(snapshot.parameters(), torch.empty(0))

    def run(planes: Floats, globals: Floats) -> list[Floats]:
        with torch.no_grad():
            outputs = snapshot(*(torch.from_numpy(x).to(like) for x in (planes, globals)))
            return [output.float().cpu().numpy() for output in as_tuple(outputs)]

    return Net.from_function(run, codec)


def trace(module: nn.Module, codec: Codec | str | None = None, size: Size = 9) -> Net:
    """The module as an op list, checked against it. Raises TraceError if it is none.

    `module(planes, globals)` returns a tuple of the codec's outputs. The codec is by default the
    module's attribute `codec`, or else "kiai-1". `size` is a board that the module accepts.
    """
    codec = codec_of(module, codec)
    snapshot = snapshot_of(module).cpu().float()
    games = _random_games(codec.size or size, codec)
    try:
        # This raises what is wrong with the module on any path.
        wanted = _rows(snapshot, codec, games)
    except RuntimeError as error:
        if all(weight.device.type == "cpu" for weight in module.parameters()):
            raise
        raise TraceError(f"the module fails on the CPU ({error})") from None

    with torch.no_grad():
        # Not the games of the check, so that no result is mistaken for a constant.
        inputs = codec.encode([game.after(0) for game in games[:2]])
        calls, outputs = record(snapshot, *map(torch.from_numpy, inputs))
        ops, tensors = lower(calls, outputs, codec)
    provenance = {"source": "PyTorch", "source_name": type(snapshot).__name__}
    try:
        net = Net.from_ops(ops, tensors, codec, provenance)
    except ValueError as error:
        raise TraceError(str(error)) from None

    engine = Engine(net, backend="cpu", precision="fp32", threads=1, cache_mb=0)
    _compare(engine, games, wanted)
    if codec.size is None:
        # A constant that comes from the board's size would be wrong on any other.
        width, height = games[0].size
        games = _random_games((7, 6) if width * height != 42 else 5, codec)
        try:
            wanted = _rows(snapshot, codec, games)
        except Exception as error:
            raise TraceError(f"the module fails on another board ({error})") from None
        _compare(engine, games, wanted)
    return net


def codec_of(module: nn.Module, codec: Codec | str | None) -> Codec:
    own: Codec | str = getattr(module, "codec", "kiai-1")
    return Codec.of(codec or own)


def uncompiled(module: nn.Module) -> nn.Module:
    """What torch.compile has wrapped, or else the module itself."""
    return getattr(module, "_orig_mod", module)


def snapshot_of(module: nn.Module) -> nn.Module:
    module = uncompiled(module)
    # deepcopy refuses computed tensors, such as the weights of weight_norm.
    computed = {
        id(value): value.detach().clone()
        for layer in module.modules()
        for value in vars(layer).values()
        if isinstance(value, Tensor) and not value.is_leaf
    }
    return copy.deepcopy(module, computed).eval()


def _random_games(size: Size, codec: Codec) -> list[Game]:
    random = np.random.default_rng(0)
    knows_one_komi = codec.name.startswith("leela-zero") or codec.name.endswith("lead=0")
    games = []
    for komi, share in ((7.5, 0.1), (0.5, 0.3), (-4, 0.6)):
        game = Game(size, komi=7.5 if knows_one_komi else komi)
        for _ in range(1 + int(share * game.board.size)):
            game.play(random.choice(np.flatnonzero(game.legal)))
        games.append(game)
    games[1].play("pass")
    return games


def _rows(module: nn.Module, codec: Codec, games: list[Game]) -> Floats:
    planes, globals = map(torch.from_numpy, codec.encode(games))
    with torch.no_grad():
        outputs = as_tuple(module(planes, globals))
    codec.check_outputs([output.shape for output in outputs], planes.shape)
    rows: Floats = torch.cat([x.float().reshape(len(games), -1) for x in outputs], 1).numpy()
    if not np.isfinite(rows).all():
        raise ValueError("the module gives an output that is NaN or infinite")
    return rows


def _compare(engine: Engine, games: list[Game], wanted: Floats) -> None:
    error = np.abs(engine.evaluate(games).outputs - wanted).max()
    if error > TOLERANCE * np.abs(wanted).max():
        width, height = games[0].size
        raise TraceError(
            f"on {width}x{height} the traced outputs differ from the module's by {error:.2g}, as "
            "when a constant depends on the board's size, or a view is changed in place"
        )
