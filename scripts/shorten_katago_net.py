#!/usr/bin/env python3
"""Keep only the first blocks of a KataGo net of nested bottlenecks, with its heads.

The result cannot play, but its layers are real, so it shows what a narrow type does to them.
"""

from __future__ import annotations

import argparse
import gzip
import re


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("net", help="a .bin.gz file")
    parser.add_argument("blocks", type=int)
    parser.add_argument("file", type=argparse.FileType("xb"), help="must not exist")
    arguments = parser.parse_args()
    with gzip.open(arguments.net) as file:
        net = file.read()
    starts = [block.start() for block in re.finditer(b"nested_bottleneck_block\n", net)]
    if not 0 < arguments.blocks < len(starts):
        parser.error(f"the net has {len(starts)} nested blocks; keep fewer, and at least one")
    first = net[: starts[arguments.blocks]]
    with arguments.file as file:
        file.write(re.sub(rb"\ntrunk\n\d+", b"\ntrunk\n%d" % arguments.blocks, first, count=1))
        file.write(net[net.rindex(b"model.norm_trunkfinal\n") :])


if __name__ == "__main__":
    main()
