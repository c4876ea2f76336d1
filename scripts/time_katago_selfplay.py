#!/usr/bin/env python3
"""Print the net evaluations a second of KataGo's self-play, without its start-up."""

from __future__ import annotations

import argparse
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path


def measure(command: list[str], seconds: float) -> float | None:
    """A game stops only between moves, so the time is the mean life of the games' threads."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as katago:
        assert katago.stdout is not None
        if not any("starting game" in line for line in katago.stdout):
            return None
        began = time.perf_counter()
        timer = threading.Timer(seconds, katago.send_signal, [signal.SIGINT])
        timer.start()
        lives = []
        evaluations = 0
        for line in katago.stdout:
            if re.search(r"Game loop thread \d+ terminating", line):
                lives.append(time.perf_counter() - began)
            elif rows := re.search(r"Final NN rows: (\d+)", line):
                evaluations = int(rows[1])
        timer.cancel()
    return evaluations / statistics.mean(lives) if lives else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("net", help="a .bin.gz file")
    parser.add_argument("config", help="such as KataGo's configs/training/selfplay1.cfg")
    parser.add_argument("--size", type=int, default=19)
    parser.add_argument("--games", type=int, default=1024, help="played at once")
    parser.add_argument("--servers", type=int, default=4, help="threads that run the net")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    settings = (
        f"bSizes={options.size},bSizeRelProbs=1,allowRectangleProb=0,dataBoardLen={options.size},"
        f"numGameThreads={options.games},numNNServerThreadsPerModel={options.servers},"
        f"nnMaxBatchSize={options.games},logToStdout=true"
    )
    with tempfile.TemporaryDirectory() as scratch:
        models = Path(scratch, "models")
        models.mkdir()
        command = ["katago", "selfplay", "-config", options.config, "-override-config", settings]
        command += ["-models-dir", str(models), "-output-dir", str(Path(scratch, "output"))]
        try:
            shutil.copy(options.net, models)
            rate = measure(command, options.seconds)
        except OSError as failure:
            parser.error(str(failure))
    if not rate:
        parser.error("KataGo played no game; check the net and the config file")
    print(f"evaluations a second: {rate:.0f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
