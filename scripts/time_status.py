#!/usr/bin/env python3
"""Time `kiai status` and the API on two generated runs, of 1 and of 10 million games.

Both have 1,000 workers and 1,000 nets, an upload for every 10 games and a chunk for every 500. Each
API call goes to a fresh `kiai ui --public`, so that no cache answers it.
"""

from __future__ import annotations

import argparse
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
import urllib.request
from contextlib import closing
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "tests" / "samples"
COUNT = "WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ?)"
ROUTES = ["run", "run/games", "run/nets?page=0", "run/chunks?number=500000"]


def generate(kiai: str, run: Path, games: int) -> None:
    (run / "chunks").mkdir(parents=True)
    (run / "run.sqlite").write_bytes((SAMPLES / "run-v2.sqlite").read_bytes())
    subprocess.run([kiai, "invite", str(run), "host"], check=True, capture_output=True)
    chunk = run / "chunk"
    chunk.write_bytes((SAMPLES / "chunk-v2.zst").read_bytes())
    for first in range(0, games, 500):
        os.link(chunk, run / "chunks" / f"{first:012}.zst")

    with closing(sqlite3.connect(run / "run.sqlite")) as index, index:
        index.executescript("DELETE FROM chunks; DELETE FROM nets")
        chunks = "500 * n, 500, 30000 * n, 30000, 1e6, printf('%064d', n)"
        index.execute(f"INSERT INTO chunks {COUNT} SELECT {chunks} FROM numbers", [games // 500])
        nets = "n, n, n, n, n, 1e6, printf('%064d', n), n, 30"
        index.execute(f"INSERT INTO nets {COUNT} SELECT {nets} FROM numbers", [1000])
        index.execute("UPDATE totals SET games = ?, nets = 1000", [games])
    with closing(sqlite3.connect(run / "host" / "ledger.sqlite")) as ledger, ledger:
        ledger.execute(
            f"INSERT INTO workers (name, games) {COUNT} SELECT n, {games // 1000} FROM numbers",
            [1000],
        )
        uploads = "n % 1000, printf('%032d', n), '1', 1, 0, 'accepted', '', 10 * n, 10, 600, 0"
        ledger.execute(f"INSERT INTO uploads {COUNT} SELECT {uploads} FROM numbers", [games // 10])
        ledger.execute(f"INSERT INTO used_seeds {COUNT} SELECT n, n FROM numbers", [games])


def time_status(kiai: str, run: Path) -> float:
    began = time.perf_counter()
    subprocess.run([kiai, "status", str(run), "--json"], check=True, capture_output=True)
    return time.perf_counter() - began


def time_route(kiai: str, run: Path, route: str) -> float:
    command = [kiai, "ui", str(run), "--public", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            url = server.stdout.readline().decode().strip()
            began = time.perf_counter()
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{url}api/{route}"
            ).read()
            return time.perf_counter() - began
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kiai", default="build/kiai", help="default: %(default)s")
    kiai = parser.parse_args().kiai
    with tempfile.TemporaryDirectory() as scratch:
        runs = [Path(scratch) / "small", Path(scratch) / "large"]
        for run, games in zip(runs, [1_000_000, 10_000_000]):
            generate(kiai, run, games)
        print("| Call | 1 million games | 10 million | Ratio |\n|---|---|---|---|")
        for route in ["", *ROUTES]:
            rounds = [
                [time_route(kiai, run, route) if route else time_status(kiai, run) for run in runs]
                for _ in range(9)
            ]
            small, large = (1000 * statistics.median(times) for times in zip(*rounds))
            name = f"/api/{route}" if route else "kiai status --json"
            print(f"| `{name}` | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} |")


if __name__ == "__main__":
    main()
