"""Scores the engine's predictions with scikit-learn's own scorers, calling them as seldom as it can."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring, get_scorer
from sklearn.utils import _safe_indexing, get_tags

from foldwise._engine import Unsupported
from foldwise._engine.shared import LEAST_PROBABILITY, Shared, counts_votes, solver_gap
from foldwise.models._base import Floats

# A scorer's name, or one that `make_scorer` made.
Scoring = Any

_MADE_SCORER = type(get_scorer("accuracy"))
_METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")

# Two programs' scores may differ by this share through rounding.
_ROUNDING_GAP = 1e-9

# Regression scores of one row, from its error and its true value.
_OF_ONE_ROW: dict[str, Callable[[Floats, Floats], Floats]] = {
    "neg_mean_squared_error": lambda error, _: -(error**2),
    "neg_root_mean_squared_error": lambda error, _: -error,
    "neg_mean_absolute_error": lambda error, _: -error,
    "neg_median_absolute_error": lambda error, _: -error,
    "neg_max_error": lambda error, _: -error,
    "neg_mean_absolute_percentage_error": lambda error, y: (
        -error / np.maximum(np.abs(y), np.finfo(float).eps)
    ),
}


def recognise(estimator: Any, scoring: Any) -> dict[str, Scoring]:
    """Each score by its name in the results, if all of them look at predictions alone."""
    if scoring is None:
        return {"score": "accuracy" if is_classifier(estimator) else "r2"}
    try:
        check_scoring(estimator, scoring)
    except ValueError as invalid:
        raise Unsupported(str(invalid)) from None
    if isinstance(scoring, list | tuple):
        scoring = {name: name for name in scoring}
    named = scoring if isinstance(scoring, dict) else {"score": scoring}
    if not all(isinstance(one, str) or type(one) is _MADE_SCORER for one in named.values()):
        raise Unsupported("a scorer that is a function may look at the fitted estimator")
    return named


class Replay:
    """Stands in for the estimator of one split, and answers a scorer from the engine's predictions."""

    def __init__(self, estimator: Any, shared: Shared) -> None:
        self._tags, self._shared = get_tags(estimator), shared
        self.classes_ = shared.problem.classes
        self.asked: set[str] = set()
        for method in _METHODS:
            if hasattr(estimator, method):
                setattr(self, method, self._answering(method))

    def _answering(self, method: str) -> Callable[[slice], NDArray[Any]]:
        def answer(places: slice) -> NDArray[Any]:
            self.asked.add(method)
            response = self._shared.response(method, places)
            if method != "predict" and _may_rank_otherwise(self._shared, response, places):
                raise Unsupported("rows of different classes have all but equal scores")
            return response.copy()

        answer.__name__ = method
        return answer

    def __sklearn_tags__(self) -> Any:
        return self._tags


def score(estimator: Any, shared: Shared, y: Any, scoring: Scoring) -> Floats:
    """The score of each split. One that cannot be had here puts its split in doubt."""
    folds, replay = shared.folds, Replay(estimator, shared)
    truth, sizes = shared.problem.truth[folds.tested], np.diff(folds.starts)
    is_classification, is_one_each = shared.problem.classes is not None, bool((sizes == 1).all())
    if is_classification and scoring == "accuracy":
        return np.asarray(folds.sum_tested(shared.values == truth) / sizes)
    if not is_classification and is_one_each and scoring in _OF_ONE_ROW:
        return _OF_ONE_ROW[scoring](np.abs(shared.values - truth), truth)
    scorer, scores = get_scorer(scoring), np.full(len(folds), np.nan)
    pending = np.flatnonzero(~shared.in_doubt)
    like = pending
    # One row's R² is undefined, and its score as a class depends on the truth and the prediction alone.
    if is_one_each and isinstance(scoring, str) and (is_classification or scoring == "r2") and pending.size:
        _call(scorer, replay, shared, y, pending[0])
        if replay.asked == {"predict"}:
            cases = (truth * len(truth) + shared.values)[pending] * is_classification
            _, first, case_of = np.unique(cases, return_index=True, return_inverse=True)
            like = pending[first][case_of]
    for split in np.unique(like):
        value = _call(scorer, replay, shared, y, split)
        scores[split], shared.in_doubt[split] = np.nan if value is None else value, value is None
    scores[pending], shared.in_doubt[pending] = scores[like], shared.in_doubt[like]
    return scores


def _call(scorer: Any, replay: Replay, shared: Shared, y: Any, split: int) -> float | None:
    places = shared.folds.places(split)
    try:
        value = scorer(replay, places, _safe_indexing(y, shared.folds.tested[places]))
    except Exception:
        # scikit-learn gets the split, and treats the same failure as `error_score` says.
        return None
    return float(value) if isinstance(value, Real) else None


def _may_rank_otherwise(shared: Shared, response: Floats, places: slice) -> bool:
    """Whether a class's score for one of its rows is as good as equal to that for another class's row."""
    if counts_votes(shared.recipe):
        return False
    truth = shared.problem.truth[shared.folds.tested[places]]
    is_svm = shared.recipe.family == "svm"
    gap = solver_gap(shared.recipe, shared.problem) if is_svm else 0.0
    columns = response.reshape(len(truth), -1).T
    for label, column in [(1, columns[-1])] if len(columns) <= 2 else enumerate(columns):
        order = np.argsort(column)
        ranked, is_member = column[order], truth[order] == label
        reach = gap if is_svm else _ROUNDING_GAP * np.maximum(np.abs(ranked[1:]), LEAST_PROBABILITY)
        if ((np.diff(ranked) <= reach) & (is_member[1:] != is_member[:-1])).any():
            return True
    return False
