#!/usr/bin/env python3
"""Time kiai.batches on stored games, and show that its memory does not grow with their number.

It needs the Python package. Each pass reads the games more times over than the one before.
"""

import argparse
import resource
import time

import kiai


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", help="a run, or a folder of chunks")
    parser.add_argument("--copies", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--codec", default="kiai-1")
    args = parser.parse_args()
    for copies in args.copies:
        start, cpu_start = time.perf_counter(), time.process_time()
        read = kiai.batches([args.games] * copies, codec=args.codec)
        rows = sum(len(batch.planes) for batch in read)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{rows:,} rows: {rows / seconds:,.0f} a second on {cpu_seconds / seconds:.2f} cores, "
            f"with {peak:.0f} MB at the peak"
        )


if __name__ == "__main__":
    main()
