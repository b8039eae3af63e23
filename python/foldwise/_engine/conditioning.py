"""Finds the splits on which scikit-learn's linear algebra may cut off a direction, or refuse to fit.

Its least squares, LDA and QDA each have a threshold on singular values. The whole table's smallest
value, times the least share of any direction that a split's training rows keep, bounds the split's own
from below. A split is sound when that bound clears the threshold with room for its own scaling.

An SVM has no threshold, but two solvers' answers drift apart as its penalty and its kernel grow.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise._engine.folds import Folds
from foldwise._engine.problem import Problem
from foldwise._engine.recipe import Recipe
from foldwise.models._base import Floats

Flags = NDArray[np.bool_]

# scikit-learn's thresholds, as variances: relative for least squares, absolute for the others.
_LEAST_SQUARES_CUTOFF = 1e-12
_LDA_CUTOFF = 1e-8
_QDA_CUTOFF = 1e-4

# Ridge factors the columns' products, and loses half its digits along a direction with this share of them.
_RIDGE_CUTOFF = 1e-8

# A direction with less than this share of the largest variance is zero but for rounding, to both programs.
_NULL = 1e-26

# A split that keeps less of a direction than this may scale its columns very differently.
_LEAST_SHARE = 1e-3

# The most that C times a typical kernel value may be, for two solvers to agree near the boundary.
_MOST_STIFFNESS = 1e3


def fragile_splits(recipe: Recipe, problem: Problem, folds: Folds) -> Flags:
    """For each split, whether a threshold of scikit-learn's might come into play."""
    if recipe.family == "svm" and not recipe.is_own:
        stiffness = largest_penalty(recipe, problem) * _typical_kernel(recipe, problem.X)
        return np.full(len(folds), stiffness > _MOST_STIFFNESS)
    if recipe.family in ("ridge", "nb") and not recipe.is_own:
        return (_ridge if recipe.family == "ridge" else _all_alike)(recipe, problem.X, folds)
    judge = {"linear": _least_squares, "lda": _lda, "qda": _qda}.get(recipe.family)
    if recipe.is_own or judge is None:
        return np.zeros(len(folds), dtype=bool)
    if problem.X.shape[1] >= len(problem.X):
        return np.ones(len(folds), dtype=bool)
    return judge(recipe, _prepared(recipe, problem.X), problem.truth, folds)


def largest_penalty(recipe: Recipe, problem: Problem) -> float:
    """An SVM's `C`, times the weight of the rarest class where classes are balanced."""
    if not recipe.is_balanced:
        return float(recipe.learner.C)
    counts = np.bincount(problem.truth)
    return float(recipe.learner.C * counts.mean() / counts.min())


def _filled(recipe: Recipe, X: Floats) -> Floats:
    if recipe.impute is None:
        return X
    return np.where(np.isnan(X), (np.nanmean if recipe.impute == "mean" else np.nanmedian)(X, axis=0), X)


def _prepared(recipe: Recipe, X: Floats) -> Floats:
    X = _filled(recipe, X)
    if recipe.scale == "none":
        return X
    width = X.std(axis=0) if recipe.scale == "standard" else np.ptp(X, axis=0)
    return np.asarray(X / np.where(np.ptp(X, axis=0) > 0, width, 1.0))


def _typical_kernel(recipe: Recipe, X: Floats) -> float:
    machine = recipe.learner
    if machine.kernel == "rbf":
        return 1.0
    X = _prepared(recipe, X)
    X = X - {"standard": X.mean(axis=0), "minmax": X.min(axis=0), "none": 0.0}[recipe.scale]
    square = np.mean(X**2) * X.shape[1]
    if machine.kernel == "linear":
        return float(square)
    gamma = {"scale": 1 / (X.shape[1] * X.var()), "auto": 1 / X.shape[1]}.get(machine.gamma, machine.gamma)
    return float((gamma * square + abs(machine.coef0)) ** machine.degree)


def _least_squares(recipe: Recipe, X: Floats, truth: NDArray[Any], folds: Folds) -> Flags:
    variances, axes = _spectrum(X - X.mean(axis=0))
    share = _least_shares(np.column_stack([_unit(np.ones(len(X))), axes]), folds)
    return np.asarray(
        share < max(100 * _LEAST_SQUARES_CUTOFF * variances.max() / variances.min(), _LEAST_SHARE)
    )


def _ridge(recipe: Recipe, X: Floats, folds: Folds) -> Flags:
    X = _prepared(recipe, X)
    squares = len(X) * X.var(axis=0)
    is_wide = X.shape[1] >= folds.sum_trained(np.ones(len(X))).min()
    is_sound = recipe.learner.alpha >= _RIDGE_CUTOFF * (squares.sum() if is_wide else squares.max())
    if is_sound or is_wide:
        return np.full(len(folds), not is_sound)
    varying = X[:, np.ptp(X, axis=0) > 0]
    variances, axes = _spectrum((varying - varying.mean(axis=0)) / varying.std(axis=0))
    least = variances.min() if len(variances) == varying.shape[1] else 0.0
    shares = _least_shares(np.column_stack([_unit(np.ones(len(X))), axes]), folds)
    return np.asarray(shares * least < _RIDGE_CUTOFF)


def _all_alike(recipe: Recipe, X: Floats, folds: Folds) -> Flags:
    """The splits whose training rows are all the table's usual row, so that no variance is left to smooth."""
    keys = np.einsum("ij,j->i", _filled(recipe, X), np.sqrt(np.arange(2, X.shape[1] + 2)))
    return np.asarray(folds.sum_trained(keys != np.median(keys)) == 0)


def _lda(recipe: Recipe, X: Floats, labels: NDArray[Any], folds: Folds) -> Flags:
    members = np.column_stack([_unit(labels == label) for label in range(labels.max() + 1)])
    X = X[:, X.any(axis=0)]
    within = X - members @ (members.T @ X)
    spread = within.std(axis=0)
    # scikit-learn divides by this spread, even when it is only the rounding of the class means.
    if (spread <= 1e-9 * np.abs(X).max(axis=0)).any():
        return np.ones(len(folds), dtype=bool)
    variances, axes = _spectrum(within / spread)
    return np.asarray(
        _least_shares(np.column_stack([members, axes]), folds) * variances.min() < 100 * _LDA_CUTOFF
    )


def _qda(recipe: Recipe, X: Floats, labels: NDArray[Any], folds: Folds) -> Flags:
    fragile, columns, reg = np.zeros(len(folds), dtype=bool), X.shape[1], recipe.learner.reg_param
    # A scaler fitted on a part of the rows can shrink a variance by that part at most.
    shrinkage = folds.sum_trained(np.ones(len(X))) / len(X) if recipe.scale == "standard" else 1.0
    for label in range(labels.max() + 1):
        is_member = labels == label
        fragile |= folds.sum_trained(is_member) <= columns
        if reg <= 2 * _QDA_CUTOFF:
            variances, own_axes = _spectrum(X[is_member] - X[is_member].mean(axis=0))
            axes = np.zeros((len(X), 1 + len(variances)))
            axes[is_member] = np.column_stack([_unit(np.ones(len(own_axes))), own_axes])
            least = variances.min() if len(variances) == columns else 0.0
            fragile |= _least_shares(axes, folds) * shrinkage * least < 1.5 * _QDA_CUTOFF
    return fragile


def _unit(vector: NDArray[Any]) -> Floats:
    return np.asarray(vector / np.sqrt(vector.sum()))


def _spectrum(centred: Floats) -> tuple[Floats, Floats]:
    """The variances that are not null, and the rows' coordinates along them with unit length."""
    coordinates = centred @ np.linalg.eigh(centred.T @ centred)[1]
    squares = np.einsum("ij,ij->j", coordinates, coordinates)
    kept = squares > _NULL * squares.max()
    return squares[kept] / len(centred), coordinates[:, kept] / np.sqrt(squares[kept])


def _least_shares(axes: Floats, folds: Folds) -> Floats:
    """For each split, a lower bound on the share that its training rows keep of any mix of `axes`."""
    shares = 1 - folds.sum_tested(np.einsum("ij,ij->i", axes, axes)[folds.tested])
    is_loose = (shares < 0.5) & (np.diff(folds.starts) > 1)
    for split in {*np.flatnonzero(is_loose).tolist(), *folds.trains}:
        train, test = folds.split(split)
        side = axes[train if split in folds.trains else test]
        spectrum = np.linalg.eigvalsh(side.T @ side)
        shares[split] = spectrum[0] if split in folds.trains else 1 - spectrum[-1]
    return shares
