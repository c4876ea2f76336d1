"""kiai's rules, nets, search, matches, training games and runs. The manual is docs/python.md.

This package needs only NumPy. `kiai.torch`, which is imported on its own, needs PyTorch.
"""

from . import _core
from ._core import Error
from .engine import Candidate, Engine, Evaluation, Search
from .game import BLACK, WHITE, Game, Record, read_records
from .matches import Match, MatchGame, match
from .net import Codec, Net, Op, load_net
from .rows import Batch, Loss, batches
from .training import Learner, Run, Step, train, train_command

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
    "Learner",
    "Loss",
    "Match",
    "MatchGame",
    "Net",
    "Op",
    "Record",
    "Run",
    "Search",
    "Step",
    "batches",
    "load_net",
    "match",
    "read_records",
    "train",
    "train_command",
]
