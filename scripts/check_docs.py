#!/usr/bin/env python3
"""Check that the manual's links, anchors and paths lead somewhere, and so do mentions of its pages.

Exit status: 0 if they all do, and 1 if not.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FOLDERS = "cmake docs examples experiments nets packaging python scripts src tests web".split()
FENCE = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE = re.compile(rf"{FENCE.pattern}|`[^`]+`", FENCE.flags)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)\)")
WORD = re.compile(r"[\w./*-]+")
SOURCE_ENDING = re.compile(r"\w\.(h|cc|cu|cuh|cl)$")
# Our pages' names are in lower case. Comments also cite KataGo's, which are not.
PAGE = re.compile(r"\bdocs/[a-z/-]+\.md")
# NAME stands for any name, and "mine" is a file that the reader is told to make.
PLACEHOLDER = re.compile(r"[A-Z]{2}|\*|\bmine")


def files_below(root: Path) -> Iterator[Path]:
    yield from (path for path in root.iterdir() if path.is_file())
    for top in FOLDERS:
        for folder, subfolders, names in os.walk(root / top):
            subfolders[:] = set(subfolders) - {"node_modules", "__pycache__"}
            yield from (Path(folder, name) for name in names)


@cache
def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them: a heading that comes again gets -1, -2 and so on."""
    headings = HEADING.findall(FENCE.sub("", page.read_text("utf-8")))
    counts = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{i}" if i else name for name, count in counts.items() for i in range(count)}


def links_in(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Each link within the repository, with its file and its anchor."""
    for link in LINK.findall(CODE.sub("", page.read_text("utf-8"))):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            yield link, (page.parent / name).resolve() if name else page, anchor


def broken_links(page: Path) -> Iterator[str]:
    for link, target, anchor in links_in(page):
        if not target.exists():
            yield f"the link {link} leads to no file"
        elif anchor and anchor not in anchors_of(target):
            yield f"the link {link} leads to no heading"


def broken_paths(page: Path, root: Path, files: list[Path]) -> Iterator[str]:
    """A source file may be named by the end of its path. Any other path counts from the root."""
    for code in CODE.findall(page.read_text("utf-8")):
        for word in WORD.findall(re.sub(r"#include <.*", "", code)):
            word = word.rstrip(".")
            if PLACEHOLDER.search(word):
                continue
            if "/" in word and word.partition("/")[0] in FOLDERS:
                if not (root / word).exists():
                    yield f"there is no {word}"
            elif SOURCE_ENDING.search(word) and not word.startswith("include/"):
                if not any(file.as_posix().endswith("/" + word) for file in files):
                    yield f"no file's path ends in {word}"


def faults(root: Path) -> Iterator[tuple[Path, str]]:
    files = sorted(files_below(root))
    readme = root / "README.md"
    listed = {target for _, target, _ in links_in(readme)}
    for file in files:
        if file.suffix == ".md":
            yield from ((file, fault) for fault in broken_links(file))
        # The changelog also names what is gone.
        if file.name == "CHANGELOG.md":
            continue
        if file.suffix == ".md":
            yield from ((file, fault) for fault in broken_paths(file, root, files))
            if file.parent == root / "docs" and file not in listed:
                yield file, "the README does not link to it"
        else:
            for page in PAGE.findall(file.read_text("latin-1")):
                if not (root / page).exists():
                    yield file, f"there is no {page}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).parent.parent)
    root = parser.parse_args().root.resolve()
    found = [f"{file.relative_to(root)}: {fault}" for file, fault in faults(root)]
    for line in dict.fromkeys(found):
        print(line, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
