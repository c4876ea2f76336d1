#!/usr/bin/env python3
"""Checks two trainer processes on one device: a GPU if there is one, or else the CPU.

It compares their weights with one trainer's on the same batches. Meanwhile it starts a run, kills
each of its trainers in turn, and checks that the run goes on with every game that it had stored.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

SETTINGS = (
    "--no-ui --trainers 2 --size 7 --blocks 2 --channels 32 --batch 128 --round-rows 500 "
    "--window-start 1000 --window-rows 100000 --simulations 4 --publish-seconds 0.1 "
    "--rating-games 2 --threads 2 --minutes 30"
).split()


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def is_running(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


class Run:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.path = folder / "run"
        self.log = folder / "log"
        self.start()

    def start(self) -> None:
        with self.log.open("w") as log:
            command = [str(self.program), "train", str(self.path), *SETTINGS]
            self.leader = subprocess.Popen(command, stdout=log, stderr=log)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not condition():
            require(time.monotonic() < deadline, f"the run is stuck:\n{self.log.read_text()}")
            time.sleep(0.02)

    def wait_for_line(self, words: str, count: int = 1) -> None:
        self.wait_until(
            lambda: self.log.read_text().count(words) >= count or self.leader.poll() is not None
        )
        require(self.leader.poll() is None, f"the run ended:\n{self.log.read_text()}")

    def wait_for_nets(self) -> None:
        """Until the run has published a net of later steps than any that it has taken now."""
        before = len(list(self.path.glob("nets/*.safetensors")))
        self.wait_until(lambda: len(list(self.path.glob("nets/*.safetensors"))) >= before + 2)

    def assistant(self) -> int:
        return int(re.findall(r"Started trainer 2, as process (\d+)", self.log.read_text())[-1])

    def chunks(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in self.path.glob("chunks/*.zst")}

    def status(self) -> Any:
        # kiai starts much faster than kiai-train.
        quick = self.program.with_name("kiai")
        program = quick if quick.exists() else self.program
        command = [str(program), "status", str(self.path), "--json"]
        return json.loads(subprocess.check_output(command))

    def report(self, victim: str, before: Any, chunks: dict[str, bytes]) -> None:
        after = self.status()
        lost = len(chunks.items() - self.chunks().items())
        print(
            f"Killed the {victim}: games {before['games']} -> {after['games']}, "
            f"steps {before['steps']} -> {after['steps']}; "
            f"{lost} of {len(chunks)} stored chunks lost or changed"
        )
        require(len(chunks) > 0 and lost == 0, "games were lost")
        require(after["games"] >= before["games"], "the index lost games")
        require(after["steps"] > before["steps"], "the run did not go on")


def check_kills(run: Run) -> None:
    run.wait_for_line("2 trainers share each batch")
    run.wait_for_nets()
    print(re.findall(r"Self-play: .*", run.log.read_text())[0])
    before, chunks = run.status(), run.chunks()
    os.kill(run.assistant(), signal.SIGKILL)
    run.wait_for_line("The trainers are parted")
    run.wait_for_nets()
    run.report("assistant", before, chunks)

    run.wait_for_line("Started trainer 2", 2)
    before, chunks = run.status(), run.chunks()
    run.leader.kill()
    run.leader.wait()
    run.wait_until(lambda: not is_running(run.assistant()))
    run.start()
    run.wait_for_line("2 trainers share each batch")
    run.wait_for_nets()
    run.report("leader", before, chunks)

    run.leader.terminate()
    require(run.leader.wait(60) == 0, f"the run did not end well:\n{run.log.read_text()}")
    require(not is_running(run.assistant()), "an assistant outlived the run")


def check_weights(bench: "subprocess.Popen[bytes]") -> None:
    output, _ = bench.communicate(timeout=120)
    require(bench.returncode == 0, "the comparison of weights did not finish")
    figures = json.loads(output)
    gap, rounding = figures["gap_to_one_trainer"], figures["gap_by_rounding"]
    other = figures["gap_by_other_batches"]
    print(f"{figures['trainers']} trainers, {figures['trainer']}, over {figures['collectives']}.")
    print("Gaps to one trainer's weights after 5 steps, as shares of how far those moved:")
    print(f"  two trainers                                      {gap:.3g}")
    print(f"  one trainer whose first weights differ in one bit {rounding:.3g}")
    print(f"  one trainer on other batches                      {other:.3g}")
    require(gap <= max(3 * rounding, 1e-5) and gap < other / 2, "the weights differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="kiai or kiai-train")
    parser.add_argument("--net", default="random:6x64", help="the shape for the comparison")
    parser.add_argument("--batch", default="256", help="its batch size")
    args = parser.parse_args()
    program = args.program.resolve()
    started = time.monotonic()
    command = [str(program), "bench", "train", "--trainers", "2", "--size", "9", "--json"]
    command += ["--net", args.net, "--batch", args.batch, "--seconds", "0.1"]
    bench = subprocess.Popen(command, stdout=subprocess.PIPE)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(program, Path(folder))
        try:
            check_kills(run)
        finally:
            run.leader.kill()
            run.leader.wait()
            check_weights(bench)
    print(f"Passed in {time.monotonic() - started:.1f} seconds.")


if __name__ == "__main__":
    main()
