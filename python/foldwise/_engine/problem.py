"""Recognises data on which the engine and scikit-learn do the same arithmetic, rounding aside."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.utils import check_array
from sklearn.utils.multiclass import type_of_target

from foldwise._engine import Unsupported
from foldwise._engine.recipe import Recipe
from foldwise.models._base import LARGEST_VALUE, Floats

# A column that varies by less than this share of its size, or than this at all, is at the mercy of rounding.
_LEAST_RELATIVE_SPREAD = 1e-6
_LEAST_SPREAD = 1e-12


@dataclass(frozen=True)
class Problem:
    """Features as `given` and as doubles, and the target as numbers or as indices into `classes`."""

    given: Any
    X: Floats
    truth: NDArray[Any]
    classes: NDArray[Any] | None


def recognise(recipe: Recipe, X: Any, y: Any) -> Problem:
    """The problem of `X` and `y`. Anything faulty is left to scikit-learn, whose error it then gets."""
    try:
        features = _features(recipe, X)
        truth, classes = _target(recipe, y, len(features))
    except (TypeError, ValueError) as fault:
        raise Unsupported(f"the data is not a dense table of numbers with one target: {fault}") from None
    _check_gaps(recipe, features)
    if not recipe.is_own or recipe.scale != "none":
        _check_spread(features)
    return Problem(X, features, truth, classes)


def _features(recipe: Recipe, X: Any) -> Floats:
    if len({isinstance(name, str) for name in getattr(X, "columns", ())}) > 1:
        raise TypeError("only some of the columns' names are strings")
    array = check_array(X, dtype=[np.float64, np.float32, np.float16], ensure_all_finite="allow-nan")
    is_prepared = recipe.scale != "none" or recipe.impute is not None
    is_widened = (recipe.is_own and not is_prepared) or (recipe.family == "svm" and array.dtype == np.float32)
    if array.dtype != np.float64 and not is_widened:
        raise Unsupported(f"scikit-learn computes in {array.dtype} here; pass float64 for the shared engine")
    features = np.asarray(array, dtype=np.float64)
    if max(np.fmax.reduce(features, axis=None), -np.fmin.reduce(features, axis=None)) > LARGEST_VALUE:
        raise Unsupported("the data holds huge values")
    return features


def _target(recipe: Recipe, y: Any, rows: int) -> tuple[NDArray[Any], NDArray[Any] | None]:
    y = np.asarray(y)
    if y.shape != (rows,) or (y.dtype.kind == "f" and not (np.abs(y, dtype=float) <= LARGEST_VALUE).all()):
        raise ValueError("y must be one finite value per row")
    if not is_classifier(recipe.learner):
        if y.dtype != np.float64 and y.dtype.kind not in "iu":
            raise TypeError(f"y is of type {y.dtype}")
        return y.astype(np.float64), None
    if type_of_target(y) not in ("binary", "multiclass"):
        raise ValueError("y does not hold classes")
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("y has one class")
    return codes, classes


def _check_gaps(recipe: Recipe, X: Floats) -> None:
    gaps = np.isnan(X)
    if not gaps.any():
        return
    if not recipe.learner._takes_missing and recipe.impute is None:
        raise Unsupported("the data has missing values, and there is no imputer")
    if gaps.all(axis=0).any():
        raise Unsupported("a column is empty")


def _check_spread(X: Floats) -> None:
    least, most = np.fmin.reduce(X), np.fmax.reduce(X)
    spread = most - least
    is_faint = (spread > 0) & (spread < np.maximum(_LEAST_RELATIVE_SPREAD * np.abs(most), _LEAST_SPREAD))
    if is_faint.any() or not spread.any():
        raise Unsupported("a column is so nearly constant that rounding would decide the result")
