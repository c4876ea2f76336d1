"""A real `kiai serve` with TLS on loopback, and real workers, for the scripts that measure them."""

from __future__ import annotations

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

# The trainer keeps to the CPU and publishes no second net, so the first plays throughout. Workers
# call every half second.
SETTINGS = (
    "--self-signed --backend cpu --lease-seconds 6 --publish-seconds 86400 --reuse 1 "
    "--round-rows 1000000 --window-start 8000000 --window-rows 8000000"
)


def declare_kiai(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kiai", default="build/kiai", help="default: %(default)s")


class HostedRun(ExitStack):
    """Lies in a scratch directory. Leaving it ends its processes, and deletes it."""

    def __init__(self, kiai: str) -> None:
        super().__init__()
        self.kiai = kiai
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.run = str(self.folder / "run")
        self.ledger = f"{self.run}/host/ledger.sqlite"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]

    def serve(self, *options: str) -> None:
        self.start("host", "serve", self.run, "--port", str(self.port), *SETTINGS.split(), *options)
        while "Invite a worker" not in self.log("host"):
            self.wait(0.05)
        os.setpriority(os.PRIO_PGRP, self.process_of("trainer"), 19)

    def contribute(self, name: str, *options: str, port: int | None = None) -> None:
        invite = self.output("invite", self.run, name).strip()
        invite = invite.replace(f":{self.port}/", f":{port or self.port}/")
        self.start(name, "contribute", invite, "--dir", str(self.folder / "workers"), *options)

    def start(self, name: str, *words: str) -> None:
        with open(self.folder / f"{name}.log", "wb") as log:
            process = subprocess.Popen(
                [self.kiai, *words], stdout=log, stderr=log, start_new_session=True
            )
        self.processes[name] = process
        self.callback(end, process)

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)
        if self.processes["host"].poll() is not None:
            raise SystemExit(f"The host has stopped:\n{self.log('host')}")

    def output(self, *words: str) -> str:
        done = subprocess.run([self.kiai, *words], check=True, capture_output=True, text=True)
        return done.stdout

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def status(self) -> Any:
        return json.loads(self.output("status", self.run, "--json"))["host"]

    def process_of(self, role: str) -> int:
        return int(re.findall(rf"Started the {role}, as process (\d+)", self.log("host"))[0])

    def gateway_megabytes(self) -> float:
        """The most memory that it has had so far."""
        status = Path(f"/proc/{self.process_of('gateway')}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def end(process: subprocess.Popen[bytes]) -> None:
    """The run is thrown away, so nothing needs time to save. The host's parts die with it."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
