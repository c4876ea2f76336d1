"""Keyword arguments as kiai's options, which the C++ code parses and checks."""

import operator
import os
import secrets
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Path: TypeAlias = str | os.PathLike[str]
Size: TypeAlias = int | tuple[int, int]  # A side, or the width and the height.
Option: TypeAlias = bool | int | float | str | None


def settings(options: Mapping[str, Option | Size]) -> dict[str, str]:
    """None leaves an option at its default."""
    return {
        name: "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in options.items()
        if value is not None
    }


def choose_seed(seed: int | None) -> int:
    if seed is None:
        return 1 + secrets.randbelow(10**9)
    if not 0 <= seed < 2**62:
        raise ValueError(f"a seed is from 0 to 2**62 - 1, not {seed}")
    return operator.index(seed)
