#!/usr/bin/env python3
"""Checks that TensorBoard itself follows a run through a kill, a resume and a change of board.

Both of its readers watch from the start. In the end each must show every figure, with the steps
and values that history.csv and `kiai status` have.
"""

import argparse
import contextlib
import csv
import itertools
import json
import re
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Series = list[tuple[int, float]]

# The tags that a column of history.csv must agree with.
COLUMNS = {
    "loss/total": "total",
    "loss/policy": "policy_loss",
    "loss/next-policy": "next_policy_loss",
    "held-out/total": "held_out_total",
    "held-out/value": "held_out_value",
    "training/learning-rate": "learning_rate",
    "training/gradient-norm": "gradient_norm",
    "training/policy-entropy": "policy_entropy",
}
SPEEDS = ["speed/evaluations", "speed/games", "speed/samples"]
SETTINGS = """--size 13 --blocks 1 --channels 8 --batch 32 --simulations 2 --round-rows 100
    --rating-games 2 --backend cpu --threads 1 --no-ui""".split()


def wait_until(problem: Callable[[], str]) -> None:
    deadline = time.monotonic() + 60
    while found := problem():
        if time.monotonic() > deadline:
            raise SystemExit(found)
        time.sleep(0.5)


@contextlib.contextmanager
def running(command: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            yield process
        finally:
            process.terminate()


def shown(log: Path, tag: str) -> Series:
    """Empty until the TensorBoard that writes `log` has such a tag."""
    address = re.search(r"TensorBoard \S+ at (http://\S+)", log.read_text())
    if not address:
        return []
    url = f"{address[1]}data/plugin/scalars/scalars?run=.&tag={tag}"
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return [(step, value) for _, step, value in json.load(answer)]
    except OSError:
        return []


def status_of(kiai: str, run: Path) -> Any:
    return json.loads(subprocess.check_output([kiai, "status", str(run), "--json"]))


def expected_series(kiai: str, run: Path) -> dict[str, Series]:
    lines = [line for line in (run / "history.csv").read_text().splitlines() if line[0] != "#"]
    rows: list[dict[str, float]] = []
    for text in csv.DictReader(lines):
        row = {name: float(cell) for name, cell in text.items()}
        # What comes after a kill takes back the steps that were lost.
        rows = [old for old in rows if old["seconds"] < row["seconds"]]
        rows = [old for old in rows if old["steps"] <= row["steps"]] + [row]
    series = {
        tag: list({int(row["steps"]): row[column] for row in rows if row[column]}.items())
        for tag, column in COLUMNS.items()
    }
    nets = status_of(kiai, run)["stored_nets"]
    series["rating/elo"] = [
        (net["steps"], net["elo"]) for net in nets if net["elo"] is not None
    ]
    return series


def difference(log: Path, expected: dict[str, Series]) -> str:
    for tag, wanted in expected.items():
        series = shown(log, tag)
        if not wanted:
            return f"the run has no {tag}"
        for a, b in itertools.zip_longest(series, wanted):
            if not a or not b or a[0] != b[0] or abs(a[1] - b[1]) > 1e-5 * abs(b[1]):
                return f"{log.stem} shows {tag} as {a}, and not as {b}"
    for tag in SPEEDS:
        steps = [step for step, _ in shown(log, tag)]
        if not steps or steps != sorted(set(steps)):
            return f"{log.stem} shows {tag} at the steps {steps}"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiai")
    parser.add_argument("tensorboard")
    parser.add_argument("--port", type=int, default=0, help="the first of two; by default any")
    arguments = parser.parse_args()
    subprocess.run([arguments.tensorboard, "--version"], check=True)
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        run = Path(name) / "run"
        logs = [Path(name) / "python-reader.log", Path(name) / "fast-reader.log"]
        train = [arguments.kiai, "train", str(run), *SETTINGS]
        (run / "tensorboard").mkdir(parents=True)
        for i, log in enumerate(logs):
            command = [arguments.tensorboard, f"--logdir={run}/tensorboard", "--host=127.0.0.1",
                       f"--port={arguments.port and arguments.port + i}", "--reload_interval=1",
                       f"--load_fast={'true' if i else 'false'}"]
            stack.enter_context(running(command, log))
        for log in logs:
            wait_until(lambda: "" if " at http" in log.read_text() else log.read_text() + "No URL")

        subprocess.run(train + ["--steps", "200"], check=True, capture_output=True)
        saved = status_of(arguments.kiai, run)["steps"]

        def lack_of_new_steps(log: Path) -> str:
            is_ahead = any(step > saved for step, _ in shown(log, "loss/policy"))
            return "" if is_ahead else f"{log.stem} shows no step after {saved}"

        # With no new checkpoint, the kill takes back steps that the readers have shown.
        endless = ["--steps", "none", "--minutes", "10", "--publish-seconds", "600"]
        with running(train + endless, Path(name) / "train.log") as process:
            for log in logs:
                wait_until(lambda: lack_of_new_steps(log))
            process.kill()
        subprocess.run(train + ["--steps", str(saved + 50)], check=True, capture_output=True)

        expected = expected_series(arguments.kiai, run)
        for log in logs:
            wait_until(lambda: difference(log, expected))
        print(f"Both readers agree on {sum(map(len, expected.values()))} values.")


if __name__ == "__main__":
    main()
