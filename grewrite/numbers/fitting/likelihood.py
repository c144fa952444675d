"""The Gaussian likelihood of one row, and the search for its maximum. `sample` is the data's covariance matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError
from grewrite.graph.mixed import edge_text
from grewrite.numbers.fitting import cholesky
from grewrite.numbers.fitting.information import damped_factor, information
from grewrite.numbers.fitting.model import Implied, Model
from grewrite.numbers.sweeps import TINY, Array

_MOST_ITERATIONS = 500
_MOST_HALVINGS = 40
_REMEMBERED = 12  # moves
# Of the gain that a full step promises:
_NEAR = 1e-3  # from here on, the scores say more about the curvature than a new information matrix would
_ROUND_OFF = 1e-12  # a gain under this cannot be seen in the discrepancy
_STALLED = 1e-15  # under this, a long run of steps that ends without a gain is following round-off
_CONVERGED = 1e-19


class _Move(NamedTuple):
    step: Array
    change: Array  # by which it lowered the score
    curvature: float  # their product


def discrepancy(implied: Implied, sample: Array) -> float:
    """Minus the log-likelihood of a row, but for a constant."""
    return (implied.log_determinant + float(np.vdot(implied.concentration, sample))) / 2


def _score(model: Model, implied: Implied, sample: Array) -> Array:
    vectors, concentration = model.vectors(implied), implied.concentration
    weighted = vectors @ (concentration @ sample @ concentration - concentration)
    return model.summed_by_slot(model.weights * np.einsum("ij,ij->i", weighted[model.u], vectors[model.v]))


def _factored_information(model: Model, implied: Implied) -> list[Array]:
    factors = []
    for matrix in information(model, implied):
        if (factor := damped_factor(matrix)) is None:
            raise _no_convergence("its estimates grow without bound")
        factors.append(factor)
    return factors


def _step(model: Model, score: Array, factors: Sequence[Array], moves: Sequence[_Move]) -> Array:
    """Fisher's scoring step, bent by the moves since the information was computed (L-BFGS)."""
    weights = []
    for move in reversed(moves):
        weights.append(move.step @ score / move.curvature)
        score = score - weights[-1] * move.change
    step = np.empty_like(score)
    for block, factor in zip(model.blocks, factors, strict=True):
        step[block.slots] = cholesky.solve(factor, score[block.slots])
    for move in moves:
        step += (weights.pop() - move.change @ step / move.curvature) * move.step
    return step


def _line_search(model: Model, sample: Array, here: Implied, step: Array) -> tuple[Implied, float] | None:
    """The first point that is no worse, as the step is halved; and the share of the step that leads there."""
    free, value = model.free(here.values), discrepancy(here, sample)
    bearable = value + _ROUND_OFF * (1 + abs(value))
    for halvings in range(_MOST_HALVINGS):
        share = 0.5**halvings
        there = model.implied(model.values(free + share * step))
        if there and discrepancy(there, sample) <= bearable:
            return there, share
    return None


def maximum(model: Model, sample: Array, here: Implied) -> Implied:
    """Climbs from there to the values of greatest likelihood."""
    score = _score(model, here, sample)
    moves: list[_Move] = []
    for _ in range(_MOST_ITERATIONS):
        if not moves:
            factors = _factored_information(model, here)
        step = _step(model, score, factors, moves[-_REMEMBERED:])
        promise = score @ step
        if promise < _CONVERGED:
            return here
        found = _line_search(model, sample, here, step)
        if not found:
            if promise < _ROUND_OFF:
                return here
            raise _no_convergence("no step improves it")
        there, share = found
        may_be_stalled = promise < _STALLED and len(moves) > _REMEMBERED
        if may_be_stalled and discrepancy(there, sample) >= discrepancy(here, sample):
            return there
        next_score = _score(model, there, sample)
        change = score - next_score
        move = _Move(step, change, step @ change)
        went_as_foreseen = promise < _NEAR and share == 1 and move.curvature > 0
        moves = [*moves, move] if went_as_foreseen and len(moves) < 2 * _REMEMBERED else []
        here, score = there, next_score
    fastest = np.argmax(np.abs(step) / (np.abs(model.free(here.values)) + TINY))
    edge = model.edges[model.slot.tolist().index(fastest)]
    raise _no_convergence(f"after {_MOST_ITERATIONS:,} iterations, `{edge_text(edge)}` is still moving")


def _no_convergence(reason: str) -> GrewriteError:
    advice = "the data may be nearly collinear or far from the model, or a latent node may have too few indicators"
    return GrewriteError(f"the fit did not converge: {reason}", help=advice)
