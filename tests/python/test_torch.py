import runpy
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kiai

pytest.importorskip("torch")

import torch  # noqa: E402
from torch import Tensor, nn  # noqa: E402
from torch.nn import functional as F  # noqa: E402

import kiai.torch as kt  # noqa: E402

torch.set_num_threads(1)  # Other tests run beside these.
torch.manual_seed(0)

WIDTH = 8
SAMPLES = "net-v1 net-v2-katago net-v2-leela net-v3".split()


def games_on(size: int | tuple[int, int]) -> list[kiai.Game]:
    random = np.random.default_rng(1)
    games = [kiai.Game(size, komi=7.5)]
    for _ in range(3):
        games.append(games[-1].copy())
        for _ in range(5):
            games[-1].play(random.choice(np.flatnonzero(games[-1].legal)))
    return games


def rows_of_net(net: kiai.Net, games: list[kiai.Game]) -> Any:
    return kiai.Engine(net, backend="cpu", precision="fp32").evaluate(games).outputs


def rows_of_module(module: nn.Module, codec: kiai.Codec, games: list[kiai.Game]) -> Any:
    outputs = module.eval()(*map(torch.from_numpy, codec.encode(games)))
    return torch.cat([x.reshape(len(games), -1) for x in outputs], 1).detach().numpy()


def check_round_trip(net: kiai.Net, keeps_order: bool = True) -> None:
    games = games_on(net.codec.size or (6, 5))
    module = kt.to_module(net)
    again = kt.trace(module)
    wanted = rows_of_net(net, games)
    np.testing.assert_allclose(rows_of_module(module, net.codec, games), wanted, atol=1e-4, rtol=0)
    np.testing.assert_allclose(rows_of_net(again, games), wanted, atol=1e-4, rtol=0)
    # The fast kernels look for just these ops, in this order.
    before, after = ([(op.kind, op.fields) for op in each.op_list()[0]] for each in (net, again))
    assert after == before if keeps_order else len(after) == len(before)


def check_heads(net: kiai.Net, stored: Path) -> None:
    """They must mean what the engine reads."""
    games = games_on(net.codec.size or 5)
    wanted = kiai.Engine(net, backend="cpu", precision="fp32").evaluate(games)
    losses = next(kiai.batches(stored, codec="kiai-2")).losses
    batch = kt.tensors(kiai.Batch(*net.codec.encode(games), {}, {}, losses, net.codec))
    with torch.no_grad():
        heads = kt.heads(kt.to_module(net)(batch.planes, batch.globals), batch)
    legal = torch.from_numpy(np.array([game.legal for game in games]))
    policy = heads["policy"].masked_fill(~legal, -torch.inf).softmax(1)
    chances = heads["value"].softmax(1)
    np.testing.assert_allclose(policy, wanted.policy, atol=1e-4)
    np.testing.assert_allclose((1 + chances[:, 0] - chances[:, 1]) / 2, wanted.win_rate, atol=1e-4)
    if "lead" in heads:
        np.testing.assert_allclose(heads["lead"], wanted.lead, atol=1e-3)
    if "ownership" in heads:
        np.testing.assert_allclose((heads["ownership"] / 2).tanh(), wanted.ownership, atol=1e-4)


@pytest.mark.parametrize("name", ["builtin", "builtin:9x9", *SAMPLES])
def test_a_net_goes_to_a_module_and_back(name: str, root: Path, stored: Path) -> None:
    net = kiai.load_net(root / f"tests/samples/{name}.safetensors" if name in SAMPLES else name)
    # The last sample has dense layers long before the convolutions that add them.
    check_round_trip(net, keeps_order=name != "net-v3")
    check_heads(net, stored)


class Around(nn.Module):
    """A stem and heads around one block, which is a function of this module and a tensor."""

    def __init__(self, block: Callable[[Any, Tensor], Tensor], **layers: nn.Module) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.stem, self.komi = nn.Conv2d(10, WIDTH, 3, padding=1), nn.Linear(3, WIDTH)
        self.points, self.numbers = nn.Conv2d(WIDTH, 2, 1), nn.Linear(WIDTH, 5)
        self.conv = nn.Conv2d(WIDTH, WIDTH, 3, padding="same")
        self.norm, self.dense = nn.BatchNorm2d(WIDTH), nn.Linear(WIDTH, WIDTH)
        self.norm(torch.randn(2, WIDTH, 3, 3) * 3 + 2)
        self.gain = nn.Parameter(torch.randn(WIDTH, 1, 1))
        self.block = block
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, ...]:
        x = F.relu(self.stem(planes) + self.komi(globals).view(-1, WIDTH, 1, 1))
        x = self.block(self, x)
        return self.points(x), self.numbers(x.mean((2, 3)))


def in_place(m: Any, x: Tensor) -> Tensor:
    y = m.norm(m.conv(x))
    y.mul_(2)
    y += x
    return F.relu(y, inplace=True)


def excite(m: Any, x: Tensor) -> Tensor:
    gate = m.dense(F.adaptive_avg_pool2d(x, 1).flatten(1) + x.flatten(2).max(2).values)
    return x * gate.sigmoid().unsqueeze(-1).unsqueeze(-1)


def gated(m: Any, x: Tensor) -> Tensor:
    a, b = m.conv(x).chunk(2, dim=1)
    return torch.cat([F.silu(a) * b, 1 - x[:, 4:].tanh() / 3], dim=1)


def spread(m: Any, x: Tensor) -> Tensor:
    pooled = F.adaptive_max_pool2d(x[:, :4], 1).expand(-1, -1, *x.shape[2:])
    return F.mish(m.conv(torch.cat((pooled, -x[:, :4]), 1)))


def unused(m: Any, x: Tensor) -> Tensor:
    m.kept = F.gelu(x)
    return F.dropout(x, 0.5, m.training) * m.gain.exp()


@pytest.mark.parametrize(
    "block, kinds",
    [
        (in_place, "conv"),
        (lambda m, x: x + m.conv(F.relu(m.norm(x))), "affine conv"),
        (lambda m, x: F.relu(m.conv(x) + m.wide(x) + x), "conv conv"),
        (lambda m, x: F.relu(m.norm(x + m.conv(x))), "conv affine"),
        (excite, "pool conv conv multiply"),
        (gated, None),
        (spread, None),
        (unused, None),
    ],
)
def test_ordinary_pytorch_is_traced_and_fused(block: Any, kinds: str | None) -> None:
    module = Around(block, wide=nn.utils.weight_norm(nn.Conv2d(WIDTH, WIDTH, 5, padding=2)))
    net = kt.trace(module)
    assert module.training and module.norm.num_batches_tracked == 1
    games = games_on(13)
    wanted = rows_of_module(module, net.codec, games)
    np.testing.assert_allclose(rows_of_net(net, games), wanted, atol=1e-4, rtol=0)
    if kinds:
        assert [op.kind for op in net.op_list()[0]][2:-3] == kinds.split()


def test_a_transformer_goes_to_a_net_and_back() -> None:
    attention = nn.Sequential(
        kt.RmsNorm(WIDTH),
        nn.Conv2d(WIDTH, 4 * 4 + 2 * 4 + 2 * 3, 1),
        kt.Attention(heads=4, key_width=4, value_width=3, key_heads=2),
        nn.Conv2d(4 * 3, 3 * WIDTH, 1),
        kt.Attention(heads=1, key_width=WIDTH, rope=False),
        kt.RmsNorm(WIDTH, whole_board=True, activation="silu"),
    )
    check_round_trip(kt.trace(Around(lambda m, x: x + m.attention(x), attention=attention)))


class AlphaZero(nn.Module):
    def __init__(self, codec: kiai.Codec) -> None:
        super().__init__()
        self.codec = codec
        stem = nn.Conv2d(codec.planes + codec.globals, 3, 3, padding=1)
        self.body = nn.Sequential(stem, nn.ReLU(), nn.Flatten())
        self.policy, self.value = nn.Linear(75, 26), nn.Linear(75, codec.vector_outputs - 26)

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, ...]:
        x = self.body(torch.cat([planes, globals[:, :, None, None].repeat(1, 1, 5, 5)], 1))
        return self.policy(x), self.value(x).squeeze(1)


@pytest.mark.parametrize(
    "codec",
    [
        kiai.Codec.of("leela-zero format=2 side=5"),
        kiai.Codec("sai version=17 side=5 history=2 lead=1", 8, 4, 0, 28, (5, 5)),
        kiai.Codec("sai version=1 side=5 history=1 lead=0", 2, 4, 0, 27, (5, 5)),
    ],
)
def test_dense_heads_are_traced_for_one_board(codec: kiai.Codec, stored: Path) -> None:
    net = kt.trace(AlphaZero(codec))
    check_round_trip(net)
    check_heads(net, stored)


def view_in_place(m: Any, x: Tensor) -> Tensor:
    x[:, :4].mul_(3)
    return x


@pytest.mark.parametrize(
    "block, message",
    [
        (lambda m, x: m.odd(x), r"the layer odd.1 \(GELU\) calls `gelu`, which kiai has no op for"),
        (lambda m, x: m.wide(x), r"the layer wide \(Conv2d\) calls `conv2d` with a stride"),
        (lambda m, x: x if x.sum() > 0 else -x, "Around.forward calls `bool`"),
        (lambda m, x: x.mT.mT, "Around.forward calls `mT`"),
        (lambda m, x: x + x[:, :, :1], "calls `getitem`, which flattens or reorders"),
        (lambda m, x: x * torch.arange(x.shape[3]), "a constant that varies over the board"),
        (lambda m, x: x / x.shape[2], "on 7x6 the traced outputs differ"),
        (view_in_place, "on 9x9 the traced outputs differ"),
    ],
)
def test_any_other_module_plays_through_pytorch(block: Any, message: str) -> None:
    module = Around(
        block,
        odd=nn.Sequential(nn.Identity(), nn.GELU()),
        wide=nn.Conv2d(WIDTH, WIDTH, 3, padding=2, dilation=2),
    )
    with pytest.warns(kt.SlowPathWarning, match=message):
        net = kt.to_net(module)
    games = games_on(5)
    wanted = rows_of_module(module, net.codec, games)
    nn.init.zeros_(module.stem.weight)  # The net has its own copy.
    np.testing.assert_allclose(rows_of_net(net, games), wanted, atol=1e-5)
    assert not net.has_ops and kiai.Engine(net).search(games[-1], 20).visits >= 20


def test_a_broken_module_says_why() -> None:
    with pytest.raises(ValueError, match="NaN"):
        kt.to_net(Around(lambda m, x: x * float("nan")))
    with pytest.raises(ValueError, match=r"\(3, 2, 9, 9\) and then \(3, 5\)"):
        kt.to_net(Around(lambda m, x: x, numbers=nn.Linear(WIDTH, 4)))
    with pytest.raises(RuntimeError, match="channels"):
        kt.to_net(Around(lambda m, x: x), codec="kiai-2")


def test_each_loss_is_least_at_its_target(stored: Path) -> None:
    batch = kt.tensors(next(kiai.batches(stored, 32, codec="kiai-2", seed=1)))
    best = {name: torch.zeros(32) for name in ("value-error", "score-error")}
    for name, target in batch.targets.items():
        kind = batch.losses[name].kind
        best[name] = target.logit(1e-7) if "binary" in kind else target
        best[name] = (target + 1e-9).log() if kind == "cross-entropy" else best[name]
    least = kt.losses(best, batch)
    worse = kt.losses({name: x + 3 * torch.randn_like(x) for name, x in best.items()}, batch)
    assert set(least) == {"total", *best} and least["score"] == 0
    assert all(least[name] < worse[name] for name in least)
    with pytest.raises(ValueError, match=r"score has the shape \(32, 1\)"):
        kt.losses({"score": best["score"][:, None]}, batch)


def test_the_examples_make_nets_that_the_program_plays(
    root: Path, stored: Path, program: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def run(name: str, *arguments: object) -> dict[str, Any]:
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(str(root / "examples/python" / name))

    run("play_and_search.py", "builtin:9x9", "--size", 5, "--visits", 4, "--games", 2)
    mine, tuned = tmp_path / "mine.safetensors", tmp_path / "tuned.safetensors"
    trained = run("train_module.py", stored, mine, "--steps", 30, "--width", 8, "--match", 1)
    batch = kt.tensors(next(kiai.batches(stored, 10_000)))
    before, after = (
        kt.losses(kt.to_module(net)(batch.planes, batch.globals), batch)["total"]
        for net in (trained["untrained"], mine)
    )
    assert after < before

    katago = root / "tests/samples/net-v2-katago.safetensors"
    run("fine_tune.py", katago, stored, tuned, "--steps", 2)
    games = games_on(5)
    assert not np.allclose(*(rows_of_net(kiai.load_net(net), games) for net in (katago, tuned)))
    for net in (mine, tuned):
        command = [program, "gtp", "--net", str(net), "--backend", "cpu", "--visits", "2"]
        assert subprocess.check_output(command, input=b"genmove b\n").startswith(b"= ")
