"""Runs the engine on all the splits, and marks those that scikit-learn might decide otherwise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from foldwise import _native
from foldwise._engine import Unsupported
from foldwise._engine.conditioning import Flags, fragile_splits, largest_penalty
from foldwise._engine.folds import Folds
from foldwise._engine.problem import Problem
from foldwise._engine.recipe import Recipe
from foldwise._options import ModelOptions, complete
from foldwise.models._base import Floats, problem_of, threads_for

# Probabilities nearer than this could change places by rounding.
_NEAR_TIE = 1e-6

# Smaller probabilities lose their digits, and with them the margins.
LEAST_PROBABILITY = 1e-300

# How far a column is bent, as a share of its range, to move the midpoints between its values.
_BEND = 1e-4


@dataclass(frozen=True)
class Shared:
    """The engine's answers, laid out as `folds.tested` is."""

    recipe: Recipe
    problem: Problem
    folds: Folds
    values: Floats
    scores: Floats
    in_doubt: Flags

    def response(self, method: str, places: slice) -> NDArray[Any]:
        """What the estimator's `method` gives for the rows at `places`."""
        classes, scores = self.problem.classes, self.scores[places]
        if method == "predict":
            return self.values[places] if classes is None else classes[self.values[places].astype(np.intp)]
        check_method(self.recipe, self.problem, method)
        if method == "predict_proba":
            return scores
        if self.recipe.family == "svm":
            return scores[:, 1] if scores.shape[1] == 2 else scores
        if scores.min() < LEAST_PROBABILITY:
            raise Unsupported("some log-odds are too large to recover from probabilities")
        return np.asarray(np.log(scores[:, 1] / scores[:, 0]))


def check_method(recipe: Recipe, problem: Problem, method: str) -> None:
    """Refuse a method whose values the engine does not have."""
    classes = 0 if problem.classes is None else len(problem.classes)
    has_log_odds = recipe.family in ("lda", "qda") and classes == 2 and not recipe.is_own
    is_given = {
        "predict": True,
        "predict_proba": classes and recipe.family != "svm",
        "decision_function": classes and (recipe.family == "svm" or has_log_odds),
    }
    if not is_given.get(method):
        raise Unsupported(f"the engine does not give this model's {method}")


def solver_gap(recipe: Recipe, problem: Problem) -> float:
    """How far two solvers' decision values may lie apart near the boundary, at a tolerance of 0.001."""
    return 4e-3 if recipe.learner.kernel == "rbf" and largest_penalty(recipe, problem) <= 100 else 2e-2


def counts_votes(recipe: Recipe) -> bool:
    """Whether probabilities are ratios of counts, which tie alike in any program."""
    return recipe.family in ("tree", "forest") or (
        recipe.family == "knn" and recipe.learner.weights == "uniform"
    )


def run(recipe: Recipe, problem: Problem, folds: Folds, n_jobs: int | None) -> Shared:
    """Predict every split."""
    in_doubt = lacking_a_class(problem, folds)
    in_doubt |= in_doubt.all() or fragile_splits(recipe, problem, folds)
    if in_doubt.all():
        raise Unsupported("every split lacks a class, or is too ill-conditioned for two solvers to agree")
    if _needs_its_steps(recipe, problem):
        return Shared(recipe, problem, folds, *_predict_after_steps(recipe, problem, folds, n_jobs), in_doubt)
    values, scores, is_close = _predict(recipe, problem, problem.X, folds, n_jobs)
    is_same_code = recipe.is_own and recipe.scale == "none" and recipe.impute is None
    if is_same_code and recipe.family != "svm":
        is_close[:] = False
    if scores.size and recipe.family != "svm" and not counts_votes(recipe):
        is_close |= np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0] < _NEAR_TIE
    if recipe.family == "svm" and scores.shape[1] == 2:
        is_close |= np.abs(scores[:, 1]) < solver_gap(recipe, problem)
    if recipe.family == "tree" and recipe.scale != "none":
        is_close |= _on_a_cut(recipe, problem, folds, n_jobs)
    return Shared(recipe, problem, folds, values, scores, in_doubt | (folds.sum_tested(is_close) > 0))


def lacking_a_class(problem: Problem, folds: Folds) -> Flags:
    """For each split, whether its training rows lack a class."""
    lacking = np.zeros(len(folds), dtype=bool)
    for label in range(0 if problem.classes is None else len(problem.classes)):
        lacking |= folds.sum_trained(problem.truth == label) == 0
    return lacking


def _predict(
    recipe: Recipe, problem: Problem, X: Floats, folds: Folds, n_jobs: int | None
) -> tuple[Floats, Floats, Flags]:
    given = problem_of(X, problem.truth, None if problem.classes is None else len(problem.classes))
    threads = recipe.learner._threads(X) if n_jobs is None else threads_for(X, n_jobs)
    order = folds.engine_order()
    try:
        asked = {"scale": recipe.scale, "impute": recipe.impute, "seed": recipe.learner._seed()}
        settings = complete(asked | {"balance": "weights" if recipe.is_balanced else None}, ModelOptions)
        parts = [
            _native.resample(given, recipe.spec, settings, layout, threads) for layout in folds.layouts()
        ]
    except ValueError as refusal:
        raise Unsupported(f"the engine refused: {refusal}") from None
    values, scores, is_close = (np.concatenate(part) for part in zip(*parts, strict=True))
    is_close = is_close if is_close.size else np.zeros(len(values), dtype=bool)
    return values[order], scores.reshape(len(values), -1)[order], is_close[order]


def _needs_its_steps(recipe: Recipe, problem: Problem) -> bool:
    """Whether the pipeline's steps change what a tree sees, in a way that the engine's own would not.

    A forest draws each row by its values, to the last bit, and the engine's trees never fill a gap.
    """
    is_filled = recipe.learner._takes_missing and recipe.impute is not None and np.isnan(problem.X).any()
    return bool(is_filled or (recipe.family == "forest" and recipe.scale != "none"))


def _predict_after_steps(
    recipe: Recipe, problem: Problem, folds: Folds, n_jobs: int | None
) -> tuple[Floats, Floats]:
    """Run the steps on each split. The engine then grows only the nodes that its test rows reach."""
    bare, parts = replace(recipe, scale="none", impute=None), []
    for train, test in map(folds.split, range(len(folds))):
        trained, tested = _safe_indexing(problem.given, train), _safe_indexing(problem.given, test)
        for step in map(clone, recipe.steps):
            trained, tested = step.fit_transform(trained), step.transform(tested)
        X, rows = np.vstack([trained, tested]), np.concatenate([train, test])
        split = Folds(len(rows), np.arange(len(train), len(rows)), np.array([0, len(test)]), {})
        parts.append(_predict(bare, replace(problem, truth=problem.truth[rows]), X, split, n_jobs))
    values, scores, _ = (np.concatenate(part) for part in zip(*parts, strict=True))
    return values, scores


def _on_a_cut(recipe: Recipe, problem: Problem, folds: Folds, n_jobs: int | None) -> Flags:
    """The rows that lie halfway between two training values, where a scaler's rounding picks the side.

    Bending each column up and then down keeps the ranks, and so the tree, but moves every midpoint.
    """
    least = np.fmin.reduce(problem.X)
    width = np.fmax.reduce(problem.X) - least
    unit = (problem.X - least) / np.where(width > 0, width, 1.0)
    up, down = (_predict(recipe, problem, unit + bend * unit**2, folds, n_jobs) for bend in (_BEND, -_BEND))
    return np.asarray((up[0] != down[0]) | (up[1] != down[1]).any(axis=1))
