#!/usr/bin/env python3
"""Check the ratings of short training runs against direct matches.

Every second run is hosted, on loopback with one worker. Each rated net then plays net 0, and the
rated net nearest to half its age, at the rating's visits. A stated lead agrees with its match if
their 95% intervals overlap. The lead over a later net than 0 gets the two errors added in squares.

Arguments after `--` go to `kiai train` and `kiai serve`.
Exit status: 0 if at least 90% agree, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Z = 1.96
ENOUGH = 0.9


@dataclass
class Check:
    run: str
    net: int
    opponent: int
    lead: float
    margin: float
    match: dict[str, Any]

    def direct_interval(self) -> tuple[float, float]:
        """A clean sweep sets no limit on the winner's lead."""
        low = self.match["elo_low"] if self.match["score"] > 0 else -math.inf
        high = self.match["elo_high"] if self.match["score"] < 1 else math.inf
        return low, high

    def agrees(self) -> bool:
        low, high = self.direct_interval()
        return low - self.margin <= self.lead <= high + self.margin

    def __str__(self) -> str:
        low, high = self.direct_interval()
        tally = "{wins}-{losses}-{draws}".format(**self.match)
        return (
            f"| {self.run} | {self.net} | {self.opponent} | {self.lead:+.0f} ± {self.margin:.0f} "
            f"| {tally} | {low:+.0f} to {high:+.0f} | {'yes' if self.agrees() else 'NO'} |"
        )


class Run:
    def __init__(self, options: argparse.Namespace, folder: Path, number: int) -> None:
        self.options = options
        self.number = number
        self.is_hosted = number % 2 == 0
        self.name = f"{'hosted' if self.is_hosted else 'local'}-{number}"
        self.path = folder / self.name
        # Each size is used by a local run and then by a hosted one.
        self.size: str = options.sizes[(number - 1) // 2 % len(options.sizes)]
        self.device = ["--backend", options.backend, "--threads", str(options.threads)]
        self.terms = ["--size", self.size, "--komi", str(options.komi)]

    def kiai(self, *words: str | Path) -> str:
        command = [self.options.kiai, *map(str, words)]
        with open(f"{self.path}.log", "a") as log:
            return subprocess.check_output(command, stderr=log, text=True)

    def train(self) -> None:
        settings = [*self.terms, "--minutes", str(self.options.minutes)]
        settings += ["--seed", str(self.number), *self.options.settings]
        if not self.is_hosted:
            self.kiai("train", self.path, "--no-ui", *self.device, *settings)
            return
        port = self.options.first_port and self.options.first_port + self.number // 2 - 1
        serve = [self.options.kiai, "serve", str(self.path), "--port", str(port)]
        serve += ["--lease-seconds", "2", "--backend", self.options.backend, *settings]
        with open(f"{self.path}.log", "a") as log:
            processes = [subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=log)]
            try:
                host = processes[0]
                if host.stdout and host.stdout.readline():  # Its address.
                    processes.append(subprocess.Popen(self.worker(), stdout=log, stderr=log))
                if host.wait() != 0:
                    raise subprocess.CalledProcessError(host.returncode, serve)
            finally:
                for process in processes:
                    process.send_signal(signal.SIGINT)
                    process.wait()

    def worker(self) -> list[str]:
        invite = Path(f"{self.path}.invite")
        invite.write_text(self.kiai("invite", self.path, "checker"))
        folder = f"{self.path}.worker"
        return [self.options.kiai, "contribute", str(invite), "--dir", folder, *self.device]

    def keep_to_own_cores(self) -> None:
        """Otherwise each trainer would start threads for the whole machine."""
        cores = sorted(os.sched_getaffinity(os.getpid()))
        first = (self.number - 1) * len(cores) // self.options.jobs
        count = math.ceil(len(cores) / self.options.jobs)
        # This sets the calling thread's, which the programs that it starts inherit.
        os.sched_setaffinity(0, {cores[(first + i) % len(cores)] for i in range(count)})

    def check(self) -> list[Check]:
        self.keep_to_own_cores()
        self.train()
        status = json.loads(self.kiai("status", self.path, "--json"))
        if status["stored_nets"][-1]["elo"] is None or not status["matches"]:
            raise RuntimeError(f"{self.name} did not rate its last net; give it more minutes")
        visits = status["matches"][-1]["visits"]
        rated = [net for net in status["stored_nets"] if net["elo"] is not None]
        checks = []
        for place, net in enumerate(rated[1:], 1):
            gaps = [abs(old["seconds"] - net["seconds"] / 2) for old in rated[:place]]
            halfway = rated[gaps.index(min(gaps))]
            for opponent in [rated[0]] if halfway is rated[0] else [rated[0], halfway]:
                checks.append(self.compare(net, opponent, visits))
        return checks

    def compare(self, net: dict[str, Any], opponent: dict[str, Any], visits: int) -> Check:
        words = ["--games", str(self.options.games), "--visits", str(visits), "--json"]
        words += ["--root", self.options.root, *self.terms, *self.device]
        match = json.loads(self.kiai("match", net["path"], opponent["path"], *words))
        lead = net["elo"] - opponent["elo"]
        margin = Z * math.hypot(net["elo_error"], opponent["elo_error"])
        return Check(self.name, net["number"], opponent["number"], lead, margin, match)


def summary(what: str, checks: list[Check]) -> str:
    if not checks:
        return f"{what}: none"
    agreed = sum(check.agrees() for check in checks)
    margin = sorted(check.margin for check in checks)[len(checks) // 2]
    share = f"{agreed} of {len(checks)} agree ({agreed / len(checks):.0%})"
    return f"{what}: {share}; the median margin is {margin:.0f}"


def check_all(options: argparse.Namespace, folder: Path) -> bool:
    start = time.monotonic()
    runs = [Run(options, folder, number) for number in range(1, options.runs + 1)]
    with ThreadPoolExecutor(options.jobs) as pool:
        checks = [check for checks in pool.map(Run.check, runs) for check in checks]
    print("| Run | Net | Against | Stated lead | Won-lost-drawn | Its interval | Agrees |")
    print("|---|---|---|---|---|---|---|")
    print(*checks, sep="\n", end="\n\n")
    print(summary("Over net 0", [check for check in checks if check.opponent == 0]))
    print(summary("Over the halfway net", [check for check in checks if check.opponent != 0]))
    for kind in "local", "hosted":
        print(summary(f"In {kind} runs", [check for check in checks if kind in check.run]))
    print(summary(f"In all, after {time.monotonic() - start:.0f} s", checks))
    return sum(check.agrees() for check in checks) >= ENOUGH * len(checks)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kiai", help="the program")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    parser.add_argument("--minutes", type=float, default=1, help="of each run")
    parser.add_argument("--sizes", nargs="+", default=["5", "7"], help="boards, taken in turn")
    parser.add_argument("--komi", type=float, default=7)
    parser.add_argument("--games", type=int, default=200, help="in a direct match")
    parser.add_argument("--root", default="gumbel", help="that of the runs' own search")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--threads", type=int, default=1, help="for a run's games")
    parser.add_argument("--first-port", type=int, default=0, help="of the hosts; 0 for any")
    parser.add_argument("--dir", type=Path, help="a new folder that keeps the runs and their logs")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    options.settings = sys.argv[split + 1 :]
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.dir or Path(scratch) / "runs"
            folder.mkdir(parents=True)
            return 0 if check_all(options, folder) else 1
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        print(f"{error}\nWith --dir, each run's log is kept.", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
