import csv
import json
import os
import runpy
import shutil
import signal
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

import kiai.torch as kt  # noqa: E402
from kiai.torch.state import decode_state, encode_state  # noqa: E402

TINY: dict[str, Any] = dict(
    size=3, batch=16, round_rows=40, simulations=2, rating_games=2, backend="cpu", threads=1
)
TINY.update(ui=False, publish_seconds=0, seed=1)


class Small(nn.Module):
    def __init__(self, activation: Callable[[Tensor], Tensor] = torch.relu, codec: str = "kiai-1"):
        super().__init__()
        self.codec = kiai.Codec.of(codec)
        self.activation = activation
        self.stem = nn.Sequential(nn.Conv2d(self.codec.planes, 4, 3, padding=1), nn.BatchNorm2d(4))
        self.points = nn.Conv2d(4, 2, 1)
        self.numbers = nn.Linear(4, self.codec.vector_outputs)

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, Tensor]:
        x = self.activation(self.stem(planes))
        return self.points(x), self.numbers(x.mean((2, 3)))


class Watched(kt.Learner):
    """Notes each step, and calls `hook` after it."""

    def __init__(self, model: Any = None, hook: Any = None, optimizer: Any = None, **more: Any):
        model = model or Small()
        super().__init__(model, optimizer or torch.optim.Adam(model.parameters(), lr=0.01), **more)
        self.seen: list[tuple[kiai.Batch[Any], kiai.Step]] = []
        self.hook = hook

    def step(self, batch: Any, step: kiai.Step) -> Any:
        self.seen.append((batch, step))
        figures = super().step(batch, step)
        return (self.hook and self.hook(self, step)) or figures


def train(run: Path, learner: kiai.Learner, **options: Any) -> kiai.Run:
    return kiai.train(run, learner, **{**TINY, **options})


def status(program: str, run: Path) -> Any:
    return json.loads(subprocess.check_output([program, "status", run, "--json"]))


def outputs_of(net: Any) -> Any:
    game = kiai.Game(3)
    game.play("B2")
    return kiai.Engine(net, backend="cpu", precision="fp32").evaluate(game).outputs


def test_the_example_learns_and_the_program_plays_its_net(
    root: Path, program: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    example = root / "examples/python/own_learner.py"
    assert len(example.read_text().splitlines()) < 100
    arguments = "--depth 1 --width 16 --size 4 --komi 0.5 --steps 400 --batch 32 --round-rows 150"
    arguments += " --simulations 8 --publish-seconds 0.5 --rating-games 2 --threads 1 --backend cpu"
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "--no-ui", *arguments.split()])
    run = runpy.run_path(str(example))["run"]

    nets = status(program, tmp_path)["stored_nets"]
    assert run.steps >= 400 and run.net.provenance["steps"] == str(run.steps)
    assert nets[-1]["elo"] == pytest.approx(run.elo)
    (rows,) = kiai.batches(tmp_path, 100_000, shuffle=0)
    batch = kt.tensors(rows)
    first, last = (
        kt.losses(kt.to_module(net)(batch.planes, batch.globals), batch)
        for net in (nets[0]["path"], run.net)
    )
    assert all(last[name] < first[name] for name in ("policy", "value", "ownership"))

    *_, point = csv.DictReader((tmp_path / "history.csv").read_text().splitlines()[1:])
    for column in ("policy_loss", "logits_loss", "gradient_norm", "held_out_logits"):
        assert float(point[column]) > 0
    command = [program, "gtp", "--net", tmp_path / "latest.safetensors", "--size", "4"]
    assert subprocess.check_output([*command, "--visits", "4"], input=b"genmove b\n")[:2] == b"= "


def test_batches_are_full_true_and_on_one_board(tmp_path: Path) -> None:
    learner = Watched()
    train(tmp_path, learner, steps=40, other_sizes="4:0.5", search_value_share=0, warmup_steps=10)
    assert {batch.planes.shape for batch, _ in learner.seen} == {(16, 10, 3, 3), (16, 10, 4, 4)}

    def rows_in(batch: kiai.Batch[Any]) -> set[bytes]:
        """Each row's inputs and targets, in whichever symmetry gives the least bytes."""
        points = batch.targets["policy"][:, :-1].reshape(batch.targets["ownership"].shape)
        boards = np.concatenate([batch.planes, points.round(3)[:, None]], 1)
        turned = [np.rot90(x, k, (2, 3)) for x in (boards, boards[:, :, ::-1]) for k in range(4)]
        rest = np.concatenate([batch.globals, batch.targets["value"]], 1)
        return {min(x[i].tobytes() for x in turned) + rest[i].tobytes() for i in range(len(rest))}

    stored = set().union(*map(rows_in, kiai.batches(tmp_path, search_value_share=0)))
    assert all(rows_in(batch) <= stored for batch, _ in learner.seen)
    rates = [step.learning_rate for _, step in learner.seen]
    assert rates[0] < 0.005 and max(rates) == pytest.approx(0.01) and rates[-1] < 0.005


def test_a_run_goes_on_from_its_checkpoint_alone(tmp_path: Path) -> None:
    first = Watched()
    before = train(tmp_path / "a", first, steps=10)
    (tmp_path / "b").mkdir()
    shutil.copy(tmp_path / "a/checkpoint.safetensors", tmp_path / "b")

    second = Watched()
    same = train(tmp_path / "b", second, steps=before.steps)
    assert not second.seen and np.array_equal(outputs_of(same.net), outputs_of(before.net))
    assert second.state() == first.state()
    train(tmp_path / "b", second, steps=before.steps + 5)
    assert second.seen[0][1].number == before.steps


def test_a_resume_keeps_the_optimisers_state_and_takes_its_new_settings(tmp_path: Path) -> None:
    def learner(kind: Any = torch.optim.AdamW, **settings: float) -> tuple[Watched, Tensor]:
        model = Small().to(memory_format=torch.channels_last)
        outside = nn.Parameter(torch.zeros(1))

        def loss(model: nn.Module, batch: Any) -> Tensor:
            return kt.losses(model(batch.planes, batch.globals), batch)["total"] - outside.sum()

        optimizer = kind([*model.parameters(), outside], **settings)
        return Watched(model, optimizer=optimizer, loss=loss), outside

    first, learnt = learner(lr=0.01)
    first.optimizer.param_groups[0]["count"] = 0
    first.hook = lambda self, _: self.optimizer.param_groups[0].update(count=1)
    steps = train(tmp_path, first, steps=5, learning_rate=0.5).steps
    assert first.learning_rate == 0.01

    second, restored = learner(lr=1e-5, weight_decay=0.3)
    second.optimizer.param_groups[0]["count"] = 0
    train(tmp_path, second, steps=steps)
    (group,) = second.optimizer.param_groups
    assert restored == learnt > 0 and (group["weight_decay"], group["count"]) == (0.3, 1)
    weight = second.model.stem[0].weight
    assert second.optimizer.state[weight]["exp_avg"].stride() == weight.stride()
    train(tmp_path, second, steps=steps + 5)
    assert 0 < max(step.learning_rate for _, step in second.seen) < 1.1e-5
    with pytest.raises(ValueError, match="Its optimiser is AdamW"):
        train(tmp_path, learner(torch.optim.Adam)[0])


def test_the_average_of_short_weights_moves_and_frozen_layers_stay(stored: Path) -> None:
    model = Small().bfloat16()
    model.stem[1].eval()
    model.points.bias.data.fill_(1)
    learner = Watched(model, loss=lambda model, _: 0 * model.points.bias.sum())
    batch = next(kiai.batches(stored, 2))
    with learner:
        model.points.bias.data.fill_(1.25)
        for number in range(100):
            learner.step(batch, kiai.Step(10_000 + number, 0.01, 0.99))
        learner.held_out(batch)
        average = decode_state(learner.state())["average"]["points.bias"]
    assert average[0].item() == pytest.approx(1.25 - 0.25 * 0.99**100, abs=1e-4)
    assert model.training and not model.stem[1].training


def test_leela_zeros_codec_gets_the_usual_targets(tmp_path: Path) -> None:
    class Dense(nn.Linear):
        codec = "leela-zero format=1 side=3"

        def forward(self, planes: Tensor, globals: Tensor) -> Any:
            return (super().forward(planes.flatten(1)),)

    learner = Watched(Dense(16 * 9, 11))
    assert train(tmp_path, learner, steps=5).net.has_ops
    assert learner.seen[0][0].targets["value"].shape == (16, 3)


def test_a_head_of_zeros_hides_nothing_from_the_tracer(tmp_path: Path) -> None:
    model = Small(lambda x: x.relu() / x.shape[2])
    for head in (model.points, model.numbers):
        nn.init.zeros_(head.weight)
    with pytest.warns(kt.SlowPathWarning):
        assert train(tmp_path, Watched(model), steps=5).steps >= 5


def test_a_learner_needs_only_numpy_and_may_run_on_a_daemon_thread(
    program: str, tmp_path: Path
) -> None:
    script = f"""
import sys, threading, kiai

class Fixed(kiai.Learner):
    def step(self, batch, step):
        stepped.set()
        return {{"total": 2}}
    def export(self, size): return kiai.load_net("builtin:9x9")
    def state(self): return b""
    def restore(self, state): pass

stepped = threading.Event()
run = lambda: kiai.train(sys.argv[1], Fixed(), **{TINY})
threading.Thread(target=run, daemon=True).start()
stepped.wait(60)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert status(program, tmp_path)["losses"] == {"overall": 2}


def test_the_sample_checkpoint_goes_on(root: Path, tmp_path: Path) -> None:
    sample = root / "tests/samples/checkpoint-v4-python.safetensors"
    shutil.copy(sample, tmp_path / "checkpoint.safetensors")
    learner = Watched()
    train(tmp_path, learner, steps=30)
    first_step = learner.seen[0][1].number
    (adam, *_) = learner.optimizer.state.values()
    assert first_step > 0 and adam["step"] == first_step + len(learner.seen)


def test_any_other_module_learns_through_pytorch(program: str, tmp_path: Path) -> None:
    with pytest.warns(kt.SlowPathWarning, match="gelu"):
        before = train(tmp_path, Watched(Small(nn.functional.gelu)), steps=10)
    run = train(tmp_path, Watched(Small(nn.functional.gelu)), steps=before.steps + 10)
    assert not run.net.has_ops and before.games > 0 and run.steps > before.steps
    assert not np.array_equal(outputs_of(run.net), outputs_of(before.net))
    assert status(program, tmp_path)["stored_nets"][-1]["elo"] is not None
    with pytest.raises(kiai.Error, match="Only its learner"):
        kiai.load_net(tmp_path / "latest.safetensors")


def test_an_extended_model_learns_other_rules(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="only a model of the codec kiai-2"):
        train(tmp_path / "run", Watched(), rules="japanese")
    run = train(tmp_path / "run", Watched(Small(codec="kiai-2")), rules="japanese", steps=5)
    assert run.net.codec.name == "kiai-2"
    with pytest.raises(ValueError, match="has the codec 'kiai-2'"):
        train(tmp_path / "run", Watched())


def fail(learner: Watched) -> None:
    raise ZeroDivisionError("my own fault")


def poison(learner: Watched) -> None:
    learner.model.points.bias.data.fill_(np.nan)


def poison_only_the_average(learner: Watched) -> None:
    learner._average["points.bias"].fill_(np.nan)


def interrupt(learner: Watched) -> None:
    if not hasattr(learner, "is_interrupted"):
        os.kill(os.getpid(), signal.SIGINT)
    learner.is_interrupted = True


def interrupt_twice(learner: Watched) -> None:
    for _ in range(2):
        signal.raise_signal(signal.SIGINT)
    raise AssertionError("the second Ctrl-C did not reach Python")


@pytest.mark.parametrize(
    "fault, error, message",
    [
        (fail, ZeroDivisionError, "my own fault"),
        (poison, (kiai.Error, ValueError), "NaN"),
        (poison_only_the_average, ValueError, "NaN"),
        (interrupt, KeyboardInterrupt, None),
        (interrupt_twice, KeyboardInterrupt, None),
        (lambda _: 1.5, TypeError, "dict of losses"),
        (lambda _: {"policy": 1}, ValueError, "'total'"),
        (lambda _: {"total": torch.ones(2)}, TypeError, "total must be one number"),
        (lambda _: {"total": 1, "=a,b": 1}, ValueError, "cannot name a figure"),
    ],
)
def test_a_fault_is_raised_and_leaves_the_run_whole(
    program: str, tmp_path: Path, fault: Any, error: Any, message: str
) -> None:
    learner = Watched(hook=lambda self, step: fault(self) if step.number >= 12 else None)
    with pytest.raises(error, match=message):
        train(tmp_path, learner, steps=1000)
    stopped = status(program, tmp_path)
    assert stopped["steps"] > 0 and np.isfinite(outputs_of(tmp_path / "latest.safetensors")).all()
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)

    again = Watched()
    run = train(tmp_path, again, steps=stopped["steps"] + 3)
    assert again.seen[0][1].number == stopped["steps"] and run.games >= stopped["games"]


def test_nan_weights_without_an_op_list_are_never_stored(program: str, tmp_path: Path) -> None:
    class Fragile(Small):
        def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, Tensor]:
            points, numbers = super().forward(planes, globals)
            is_hit = (self.stem[1].num_batches_tracked > 0) & (planes[:, 1].sum((1, 2)) > 1)
            return points, numbers if self.training else numbers / ~is_hit[:, None]

    learner = Watched(Fragile())
    with pytest.warns(kt.SlowPathWarning), pytest.raises(ValueError, match="NaN"):
        train(tmp_path, learner, steps=1000)
    assert status(program, tmp_path)["steps"] == 0


def test_a_wrong_call_says_why_and_creates_nothing(tmp_path: Path) -> None:
    run = tmp_path / "run"
    narrow = Small()
    narrow.numbers = nn.Linear(4, 3)
    with pytest.raises(ValueError, match="the net's outputs have the shapes"):
        train(run, Watched(narrow))
    with pytest.raises(ValueError, match="blocks is for kiai's own net"):
        train(run, Watched(), blocks=2)
    with pytest.raises(ValueError, match="pure-zero"):
        train(run, Watched(), preset="pure-zero")
    with pytest.raises(ValueError, match="none of the model's parameters"):
        train(run, Watched(optimizer=torch.optim.Adam(Small().parameters())))
    with pytest.raises(ValueError, match="minuets"):
        train(run, Watched(), minuets=2)
    with pytest.raises(TypeError, match="kiai.torch.Learner"):
        train(run, Small())
    assert not run.exists()


def test_a_run_keeps_to_its_model(root: Path, program: str, tmp_path: Path) -> None:
    train(tmp_path / "mine", Watched(), steps=1)
    stored = (tmp_path / "mine/checkpoint.safetensors").read_bytes()
    other = Small()
    other.extra = nn.Linear(1, 1)
    with pytest.raises(ValueError, match="began with another model"):
        train(tmp_path / "mine", Watched(other))
    if Path(program).with_name("kiai-train").exists():
        refusal = subprocess.run([program, "train", tmp_path / "mine", "--no-ui"], stderr=-1)
        assert refusal.returncode == 2 and b"the Python model Small" in refusal.stderr
    assert (tmp_path / "mine/checkpoint.safetensors").read_bytes() == stored

    sample = root / "tests/samples/checkpoint-v2.safetensors"
    shutil.copy(sample, tmp_path / "checkpoint.safetensors")
    with pytest.raises(ValueError, match="trains kiai's own net"):
        train(tmp_path, Watched())


def test_an_experiment_rates_learners(root: Path, program: str, tmp_path: Path) -> None:
    command = f"{sys.executable} {root}/examples/python/own_learner.py --depth 1 --width 4"
    base = "size = 3\nsteps = 4\nbatch = 16\nround-rows = 40\nblocks = 1\nbackend = 'cpu'"
    plan = tmp_path / "plan.toml"
    text = f"seeds = [1, 2]\n[base]\n{base}\n[rating]\ngames = 2\n[variants.mine]\nlearner = "
    plan.write_text(text + json.dumps(command))
    results = json.loads(subprocess.check_output([program, "experiment", plan, "--json"]))
    (variant,) = results["variants"]
    assert variant["changes"] == {"learner": command}
    assert [run["steps"] >= 4 for run in variant["runs"]] == [True, True]

    plan.write_text(text + json.dumps(command + " --width 8"))
    refusal = subprocess.run([program, "experiment", plan], stderr=subprocess.PIPE)
    assert refusal.returncode == 2 and b"was trained with learner" in refusal.stderr


def test_a_state_keeps_its_types() -> None:
    tensors = [torch.rand(2, 3).to(kind).T for kind in (torch.bfloat16, torch.double, torch.bool)]
    tensors += [torch.tensor(2**40 + 1), torch.empty(0, 2)]
    plain = {0: (0.9, None), "a": [True, "b", float("inf")]}
    decoded, again = decode_state(encode_state((tensors, plain)))
    assert again == plain
    assert all(a.dtype == b.dtype and torch.equal(a, b) for a, b in zip(tensors, decoded))
