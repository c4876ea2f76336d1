#!/usr/bin/env python3
"""Host a run with the default audits, and let an honest worker of each precision play for it.

They play self-play and rating games with the built-in 9x9 net. That is at the limit of the check
for INT8, so the device may refuse it. Its policy is then softened until it passes.

Fails if a worker is quarantined or leaves INT8, or if the games are not in by the deadline. Other
options go to `kiai serve`.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sqlite3
import struct
import sys
import time
import zlib
from contextlib import closing
from pathlib import Path

from hosted_run import HostedRun, declare_kiai

BUILT_IN = Path(__file__).resolve().parent.parent / "nets" / "9x9.safetensors"
FACTORS = [1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3]
FALL_BACK = re.compile(r"Using fp.*INT8.*")
DISAGREEMENT = re.compile(r"(\d+) of \d+ audits disagreed with the (\S+) games of (\S+)\.")


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    declare_kiai(parser)
    usual = "default: %(default)s"
    parser.add_argument("--games", type=int, default=50_000, help=usual)
    parser.add_argument("--seconds", type=float, default=600, help=f"the deadline; {usual}")
    parser.add_argument("--backend", default="cuda", help=f"the workers'; {usual}")
    parser.add_argument("--precisions", default="fp16,int8", help=usual)
    parser.add_argument("--simulations", default="16", help=usual)
    return parser.parse_known_args()


def write_softer_net(file: Path, factor: float) -> str:
    """Scales the first channel of each output, which is the policy's. See docs/formats.md."""
    content = BUILT_IN.read_bytes()
    length = int.from_bytes(content[:8], "little")
    header, data = json.loads(content[8:][:length]), bytearray(content[8:][length:])
    metadata = header["__metadata__"]
    for output in json.loads(metadata["architecture"])["outputs"]:
        for tensor in (header[f"op{output - 2}.weights"], header[f"op{output - 2}.bias"]):
            count = tensor["shape"][-1] if len(tensor["shape"]) > 1 else 1
            layout = f"<{count}{'e' if tensor['dtype'] == 'F16' else 'f'}"
            start = tensor["data_offsets"][0]
            scaled = [value * factor for value in struct.unpack_from(layout, data, start)]
            struct.pack_into(layout, data, start, *scaled)
    del metadata["crc32"]
    words = "".join(key + value for key, value in sorted(metadata.items()))
    metadata["crc32"] = f"{zlib.crc32(words.encode() + data):08x}"
    text = json.dumps(header).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)
    return str(file)


def net_for_int8(run: HostedRun, backend: str) -> str:
    """A moment of self-play makes the check that a worker would."""
    nets = {factor: write_softer_net(run.folder / f"{factor}.net", factor) for factor in FACTORS}
    trial = "bench selfplay --size 9 --precision int8 --seconds 0.01 --threads 1".split()
    for factor, net in nets.items():
        run.start(f"trial-{factor}", *trial, "--backend", backend, "--net", net)
    for factor, net in nets.items():
        status = run.processes[f"trial-{factor}"].wait()
        if status == 0 and not FALL_BACK.search(run.log(f"trial-{factor}")):
            print(f"The net's policy logits are multiplied by {factor}.")
            return net
    sys.exit(f"No net runs in INT8:\n{run.log(f'trial-{FACTORS[-1]}')}")


def open_endless_match(run: HostedRun) -> None:
    """The run keeps its first net, so that net plays itself."""
    with closing(sqlite3.connect(run.ledger, timeout=10)) as ledger, ledger:
        ledger.execute(
            "INSERT INTO matches (net, opponent, net_sha256, opponent_sha256, panels, panel_games, "
            "opened) SELECT number, number, sha256, sha256, 1, 1000000000, ? FROM champions",
            [time.time()],
        )


def report(run: HostedRun, names: list[str]) -> list[str]:
    """Prints a row for each worker, and returns the faults."""
    with closing(sqlite3.connect(run.ledger)) as ledger:
        workers = ledger.execute(
            "SELECT name, games, passed, quarantine, (SELECT total(games) FROM jobs "
            "WHERE worker = name AND state = 'done') FROM workers"
        ).fetchall()
    disagreements = DISAGREEMENT.findall(run.log("host"))
    print("| Worker | Games | Rating games | Audits | Disagree: self-play, rating | Quarantined |")
    print("|---|---|---|---|---|---|")
    faults = []
    for name, games, passed, quarantine, rated in workers:
        failed = [
            sum(int(count) for count, *whose in disagreements if whose == [kind, name])
            for kind in ("self-play", "rating")
        ]
        audits = passed + 2 * sum(failed)  # The ledger has those that agreed, less the others.
        print(
            f"| {name} | {games:,} | {rated:,.0f} | {audits:,} | {failed[0]}, {failed[1]} "
            f"| {'Yes' if quarantine else 'No'} |"
        )
        if quarantine:
            faults.append(f"{name} is quarantined: {quarantine}")
        if audits == 0:
            faults.append(f"{name} had no audit")
    for name in names:
        if run.processes[name].poll() is not None:
            faults.append(f"{name} stopped: {run.log(name)}")
        faults += [f"{name}: {line}" for line in FALL_BACK.findall(run.log(name))]
    return faults


def main() -> None:
    arguments, more = parse_arguments()
    names = arguments.precisions.split(",")
    cores = len(os.sched_getaffinity(0))
    began = time.monotonic()
    with HostedRun(arguments.kiai) as run:
        net = net_for_int8(run, arguments.backend) if "int8" in names else str(BUILT_IN)
        run.serve(
            *("--from", net, "--validators", str(max(1, cores // 2))),
            *("--simulations", arguments.simulations, "--early-simulations", arguments.simulations),
            *("--rating-visits", "17", *more),
        )
        while not run.status()["champion"]:
            run.wait(0.1)
        open_endless_match(run)
        for name in names:
            threads = str(max(1, cores * 3 // 4 // len(names)))
            run.contribute(
                name, "--backend", arguments.backend, "--precision", name, "--threads", threads
            )
        while (games := run.status()["games"]) < arguments.games:
            has_stopped = any(run.processes[name].poll() is not None for name in names)
            if has_stopped or time.monotonic() - began > arguments.seconds:
                break
            run.wait(0.5)
        faults = report(run, names)
        print(f"{games:,} games were accepted in {time.monotonic() - began:.0f} s.")
    if games < arguments.games:
        faults.append(f"{arguments.games:,} games were wanted")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
