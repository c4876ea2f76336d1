#!/usr/bin/env python3
"""Time /health and a real worker's requests while slow clients crowd a host on loopback.

A fifth of the crowd each: says nothing; stops within its TLS handshake; sends its headers a byte a
second; sends oversized headers; stops near the end of the largest upload. A connection that the
host closes is opened again. Fails if an honest request takes a second, or gets no answer. For
Linux, where every 127.x address is the machine's own.
"""

from __future__ import annotations

import argparse
import asyncio
import http.client
import ipaddress
import multiprocessing
import random
import resource
import select
import socket
import ssl
import statistics
import sys
import threading
import time
from collections.abc import Awaitable
from contextlib import closing, suppress
from typing import Any

from hosted_run import HostedRun, declare_kiai

HOST = "127.0.0.1"
# The host has no limits for its own address, so the honest come from others too.
MONITOR, WORKER, CROWD = "127.0.1.1", "127.0.1.2", ipaddress.IPv4Address("127.1.0.1")
HEAD = b"GET /health HTTP/1.1\r\nA: "
UPLOAD = b"POST /api/work/upload HTTP/1.1\r\nContent-Length: 983040\r\n\r\n"
# Whether it finishes the handshake, what it sends, and what it adds each second.
KINDS = [
    (False, b"", b""),
    (False, b"\x16\x03\x01\x02\x00\x01", b""),
    (True, HEAD, b"a"),
    (True, HEAD + b"a" * 200_000, b""),
    (True, UPLOAD + b"a" * 980_000, b""),
]
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TLS.check_hostname = False
TLS.verify_mode = ssl.CERT_NONE


async def be_slow(port: int, address: str, kind: int, pause: float, opened: Any) -> None:
    has_tls, first, drip = KINDS[kind]
    while True:
        await asyncio.sleep(random.uniform(0, 2 * pause))
        with suppress(OSError):
            reader, writer = await asyncio.open_connection(
                HOST, port, ssl=TLS if has_tls else None, local_addr=(address, 0)
            )
            opened.value += 1
            writer.write(first)
            reading = asyncio.ensure_future(reader.read())
            while not (await asyncio.wait([reading], timeout=1))[0]:
                writer.write(drip)
            writer.transport.abort()
            reading.result()


def be_crowd(port: int, arguments: argparse.Namespace, opened: Any) -> None:
    def client(number: int) -> Awaitable[None]:
        address = str(CROWD + number * arguments.addresses // arguments.clients)
        return be_slow(port, address, number % len(KINDS), arguments.pause, opened)

    async def crowd() -> None:
        await asyncio.gather(*map(client, range(arguments.clients)))

    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    asyncio.run(crowd())


class Relay:
    """Gives a worker another address, and notes how long it waits for each answer."""

    def __init__(self, host_port: int) -> None:
        self.host_port = host_port
        self.listener = socket.create_server((HOST, 0))
        self.waits: list[float] = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            worker = self.listener.accept()[0]
            threading.Thread(target=self.pass_on, args=[worker], daemon=True).start()

    def pass_on(self, worker: socket.socket) -> None:
        asked: float | None = time.monotonic()
        with worker, socket.socket() as host, suppress(OSError):
            host.bind((WORKER, 0))
            host.connect((HOST, self.host_port))
            for end in (worker, host):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select([worker, host], [], [])[0][0]).recv(1 << 16):
                if source is worker:
                    asked = asked or time.monotonic()
                elif asked:
                    self.waits.append(time.monotonic() - asked)
                    asked = None
                (host if source is worker else worker).sendall(data)


def time_health(port: int) -> float:
    """On a new connection. Infinite if it fails."""
    began = time.monotonic()
    client = http.client.HTTPSConnection(
        HOST, port, context=TLS, source_address=(MONITOR, 0), timeout=5
    )
    with closing(client), suppress(OSError, http.client.HTTPException):
        client.request("GET", "/health")
        if client.getresponse().status == 200:
            return time.monotonic() - began
    return float("inf")


def measure(run: HostedRun, arguments: argparse.Namespace) -> bool:
    relay = Relay(run.port)
    options = "--backend cpu --threads 1 --share 0.1".split()
    run.contribute("ann", *options, port=relay.listener.getsockname()[1])
    while (games := run.status()["games"]) == 0:
        if run.processes["ann"].poll() is not None:
            sys.exit(run.log("ann"))
        run.wait(0.2)
    megabytes = [run.gateway_megabytes()]
    spawner = multiprocessing.get_context("spawn")
    opened: Any = spawner.Value("i", 0)
    crowd = spawner.Process(target=be_crowd, args=[run.port, arguments, opened])
    crowd.start()
    run.callback(crowd.kill)
    relay.waits.clear()
    health = []
    for _ in range(4):
        end = time.monotonic() + arguments.seconds / 4
        while time.monotonic() < end:
            health.append(time_health(run.port))
            run.wait(0.2)
        megabytes.append(run.gateway_megabytes())
    games = run.status()["games"] - games
    outages = run.log("ann").count("Waiting for the host")

    print(f"The crowd opened {opened.value:,} connections.")
    print(f"The worker had {games:,} games accepted, and lost the host {outages} times.")
    print("The gateway's peak MB, before and at each quarter:", *(round(m) for m in megabytes))
    print("| Requests | Count | Median | Slowest |\n|---|---|---|---|")
    for name, waits in [("`/health`", health), ("The worker's", relay.waits or [float("inf")])]:
        median, slowest = 1000 * statistics.median(waits), 1000 * max(waits)
        print(f"| {name} | {len(waits)} | {median:.0f} ms | {slowest:.0f} ms |")
    is_crowded = crowd.is_alive() and opened.value >= arguments.clients
    return is_crowded and games > 0 and outages == 0 and max(health + relay.waits) < 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    declare_kiai(parser)
    usual = "default: %(default)s"
    parser.add_argument("--clients", type=int, default=2000, help=usual)
    parser.add_argument("--addresses", type=int, default=200, help=f"the crowd's; {usual}")
    parser.add_argument(
        "--pause", type=float, default=5, help=f"mean seconds before a client connects; {usual}"
    )
    parser.add_argument("--seconds", type=float, default=40, help=usual)
    arguments = parser.parse_args()
    with HostedRun(arguments.kiai) as run:
        run.serve("--size", "5", "--blocks", "1", "--channels", "8", "--spare-audit-share", "0")
        if not measure(run, arguments):
            sys.exit("The honest were not served in time, or the crowd did not form.")


if __name__ == "__main__":
    main()
