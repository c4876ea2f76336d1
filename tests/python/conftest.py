"""Run these with `ctest --test-dir build -R Python`."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# A shell starts its background jobs with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def root() -> Path:
    return ROOT


@pytest.fixture(scope="session")
def program() -> str:
    return os.environ.get("KIAI_PROGRAM", str(ROOT / "build" / "kiai"))


@pytest.fixture(scope="session")
def stored(program: str, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder of eight games on 5x5."""
    folder = tmp_path_factory.mktemp("games")
    options = "--games 8 --size 5 --simulations 4 --seed 1 --threads 1 --backend cpu".split()
    subprocess.run([program, "data", "play", "builtin:9x9", folder, *options], check=True)
    return folder
