"""kiai's rules, nets, search, matches and training games. The manual is docs/python.md.

This package needs only NumPy. `kiai.torch`, which is imported on its own, needs PyTorch.
"""

from . import _core
from ._core import Error
from .engine import Candidate, Engine, Evaluation, Search
from .game import BLACK, WHITE, Game, Record, read_records
from .matches import Match, MatchGame, match
from .net import Codec, Net, Op, load_net
from .rows import Batch, Loss, batches

__version__ = _core.version

__all__ = [
    "BLACK",
    "WHITE",
    "Batch",
    "Candidate",
    "Codec",
    "Engine",
    "Error",
    "Evaluation",
    "Game",
    "Loss",
    "Match",
    "MatchGame",
    "Net",
    "Op",
    "Record",
    "Search",
    "batches",
    "load_net",
    "match",
    "read_records",
]
