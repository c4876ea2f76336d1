"""Nets as PyTorch modules, modules as nets and as a run's learners, and kiai's losses."""

from .conversion import SlowPathWarning, to_net, trace
from .layers import Attention, GlobalPool, RmsNorm
from .learner import Learner
from .net_module import NetModule, to_module
from .recording import TraceError
from .training import heads, losses, tensors

__all__ = [
    "Attention",
    "GlobalPool",
    "Learner",
    "NetModule",
    "RmsNorm",
    "SlowPathWarning",
    "TraceError",
    "heads",
    "losses",
    "tensors",
    "to_module",
    "to_net",
    "trace",
]
