"""Builds an op list from sums of convolutions.

Whatever is linear stays a Sum: convolutions, batch norms, additions, slices and joins of channels.
A Sum becomes ops only when something needs its value. That is how a norm folds into its
convolution, and how a skip, a board bias and an activation join the same op.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._options import Floats
from ..net import Codec, Op

PLANES = 0
GLOBALS = 1


@dataclass(frozen=True, eq=False)
class Term:
    """A convolution of one tensor of the op list, without a bias."""

    tensor: int
    weights: Floats  # [out, ky, kx, in]
    is_wiring: bool  # It only picks and scales channels, so a layer after it can absorb it.

    def diagonal(self) -> Floats | None:
        """Its factors, if it leaves each channel in its place."""
        matrix = self.weights[:, 0, 0]
        if not self.is_wiring or matrix.shape[0] != matrix.shape[1]:
            return None
        factors: Floats = matrix.diagonal()
        return factors if np.count_nonzero(factors) == np.count_nonzero(matrix) else None

    def is_identity(self) -> bool:
        factors = self.diagonal()
        return factors is not None and bool((factors == 1).all())


@dataclass(frozen=True, eq=False)
class Sum:
    """The terms and the bias, added up. In a spatial sum, a vector's term counts at every point."""

    terms: list[Term]
    bias: Floats
    is_spatial: bool
    _tensor: list[int] = field(default_factory=list, init=False)  # Once it has been computed.

    @property
    def channels(self) -> int:
        return len(self.bias)

    def scaled(self, scale: Floats, offset: Floats | float = 0) -> Sum:
        factors = scale[:, None, None, None]
        terms = [replace(term, weights=term.weights * factors) for term in self.terms]
        return Sum(terms, self.bias * scale + offset, self.is_spatial)

    def picked(self, channels: NDArray[np.int64]) -> Sum:
        """Those channels, in that order. -1 gives zeros."""
        if np.array_equal(channels, np.arange(self.channels)):
            return self
        terms = [replace(term, weights=term.weights[channels]) for term in self.terms]
        is_kept = (channels >= 0).astype(np.float32)
        return Sum(terms, self.bias[channels], self.is_spatial).scaled(is_kept)

    def __add__(self, other: Sum) -> Sum:
        terms: dict[object, Term] = {}
        for term in self.terms + other.terms:
            key = (term.tensor, term.is_wiring, term.weights.shape)
            if key in terms:
                term = replace(term, weights=terms[key].weights + term.weights)
            terms[key] = term
        return Sum([*terms.values()], self.bias + other.bias, self.is_spatial or other.is_spatial)


class Builder:
    def __init__(self, codec: Codec) -> None:
        self.ops: list[Op] = []
        self.shapes = [(codec.planes, True), (codec.globals, False)]  # Channels, and is_spatial.
        self._made: dict[object, int] = {}

    def read(self, tensor: int) -> Sum:
        channels, is_spatial = self.shapes[tensor]
        identity = np.eye(channels, dtype=np.float32)[:, None, None]
        return Sum([Term(tensor, identity, True)], np.zeros(channels, np.float32), is_spatial)

    def add(self, op: Op, channels: int, is_spatial: bool) -> int:
        """An op without weights is made only once, so a mean and a maximum share their Pool."""
        key = object() if op.weights else (op.kind, *op.fields.items())
        if key not in self._made:
            self._made[key] = len(self.shapes)
            self.ops.append(op)
            self.shapes.append((channels, is_spatial))
        return self._made[key]

    def scale(self, x: Sum, scale: Floats, offset: Floats | float = 0) -> Sum:
        # A skip with factors would cost a convolution of its own, and an Affine is cheaper.
        if len(x.terms) > 1 and any(term.is_identity() for term in x.terms):
            x = self.read(self.compute(x))
        return x.scaled(scale, offset)

    def convolve(self, x: Sum, weights: Floats, bias: Floats) -> Sum:
        is_wiring = all(term.is_wiring for term in x.terms)
        # The zeros around the board would be wrong for a bias, and for a vector.
        keeps_edge = weights.shape[1] == 1 or (
            not x.bias.any() and all(self.shapes[term.tensor][1] for term in x.terms)
        )
        if not (is_wiring and keeps_edge):
            x = self.read(self.compute(x))
        terms = [
            Term(t.tensor, weights if t.is_identity() else weights @ t.weights[:, 0, 0], False)
            for t in x.terms
        ]
        return Sum(terms, bias + (weights[:, 0, 0] * x.bias).sum(1), x.is_spatial)

    def compute(self, x: Sum, activation: str = "identity") -> int:
        """The tensor that holds activation(x)."""
        if activation != "identity":
            return self._apply(x, activation)
        if not x._tensor:
            x._tensor.append(self._apply(x, activation))
        return x._tensor[0]

    def _apply(self, x: Sum, activation: str) -> int:
        first = x.terms[0]
        scale = first.diagonal()
        if len(x.terms) > 1 or scale is None or self.shapes[first.tensor][1] != x.is_spatial:
            return self.compute_by_conv(x, activation)
        if first.is_identity() and not x.bias.any() and activation == "identity":
            return first.tensor
        fields = {"input": first.tensor, "activation": activation}
        op = Op("affine", fields, {"scale": scale, "bias": x.bias})
        return self.add(op, x.channels, x.is_spatial)

    def compute_by_conv(self, x: Sum, activation: str = "identity") -> int:
        """The same, always as the result of a new Conv, which an output must be."""
        zeros = np.zeros_like(x.bias)
        own = [term for term in x.terms if self.shapes[term.tensor][1] == x.is_spatial]
        spread = [term for term in x.terms if term not in own]
        if not own:
            # Only a Conv spreads a vector over the board, and the planes are its narrowest input.
            shape = (x.channels, 1, 1, self.shapes[PLANES][0])
            own = [Term(PLANES, np.zeros(shape, np.float32), False)]
        own.sort(key=lambda term: (not term.is_identity(), term.tensor))
        skip = own.pop(0).tensor if len(own) > 1 and own[0].is_identity() else -1
        for term in own[:-1]:
            skip = self._conv(term, zeros, skip=skip, board_bias=-1, activation="identity")
        board_bias = self.compute(Sum(spread, zeros, False)) if spread else -1
        return self._conv(own[-1], x.bias, skip=skip, board_bias=board_bias, activation=activation)

    def _conv(self, term: Term, bias: Floats, **fields: Any) -> int:
        fields.update(input=term.tensor, kernel=term.weights.shape[1])
        op = Op("conv", fields, {"weights": term.weights, "bias": bias})
        return self.add(op, len(bias), self.shapes[term.tensor][1])
