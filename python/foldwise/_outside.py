"""Any scikit-learn-compatible estimator as a model of `compare`.

The library hands over the rows of one side of a split. They are turned back into the user's own
values here, so that settings which name a column, a category or a class mean what they say.
"""

from __future__ import annotations

import copy
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from foldwise._options import listed
from foldwise._table import Table

if TYPE_CHECKING:
    from foldwise._native import _Entrant

Floats = NDArray[np.float64]
Header = list[tuple[str, list[str] | None]]

_DEFAULT_SEED = 42
_LEAST_DECISION = -1e300


class Vocabulary:
    """The user's own values for the words in a table's columns."""

    def __init__(self, table: Table) -> None:
        # Workers get a copy, so it holds no row.
        worded = (one for one in table.columns if one.distinct is not None)
        self._worded = {one.name: replace(one, cells=np.empty(0)) for one in worded}
        self._categorical = {one.name for one in table.columns if one.is_categorical}
        self._as_array = table.is_array or find_spec("pandas") is None

    def values(self, column: str, words: list[str]) -> list[Any]:
        """What each of `words` was in `column`."""
        originals = self._worded[column].originals if column in self._worded else {}
        return [originals.get(word, word) for word in words]

    def labels(self, column: str, classes: list[str]) -> NDArray[Any]:
        """The classes as whole numbers, truth values or text: the kinds that every estimator takes."""
        values = self.values(column, classes)
        if column not in self._worded and all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in classes):
            return np.array([int(name) for name in classes])
        if all(isinstance(value, int | np.integer | np.bool_) for value in values):
            return np.array(values)
        return np.array(classes, dtype=object)

    def features(self, cells: Floats, header: Header, encodes_text: bool) -> Any:
        """A frame, or an array if the data was one. Text is categorical unless `encodes_text`."""
        columns = cells.reshape(len(header), -1)
        if self._as_array and all(levels is None for _, levels in header):
            return np.ascontiguousarray(columns.T)
        restored = {
            name: column if levels is None else self._text(name, column, levels, encodes_text)
            for (name, levels), column in zip(header, columns, strict=True)
        }
        if self._as_array:
            return np.column_stack(list(restored.values()))
        import pandas

        return pandas.DataFrame(restored)

    def _text(self, name: str, column: Floats, levels: list[str], encodes_text: bool) -> Any:
        codes, values = np.nan_to_num(column, nan=-1).astype(int), self.values(name, levels)
        is_truth = all(isinstance(value, bool | np.bool_) for value in values)
        if is_truth and not self._as_array and name not in self._categorical:
            return np.array(values)[codes] if codes.min() >= 0 else np.array([*values, np.nan])[codes]
        if self._as_array or (encodes_text and name not in self._categorical):
            return np.array([*values, np.nan], dtype=object)[codes]
        import pandas

        return pandas.Categorical.from_codes(codes, values)


@dataclass
class Adapter:
    """An estimator that is never fitted itself: each split gets a copy."""

    estimator: Any
    vocabulary: Vocabulary

    def fit(
        self, cells: Floats, header: Header, truth: Floats, target: str, classes: list[str] | None
    ) -> Fitted:
        """Fit a copy on the training rows. `truth` indexes `classes`, if there are any."""
        X, estimator = self.features(cells, header), _fresh_copy(self.estimator)
        if classes is None:
            estimator.fit(X, truth)
            return Fitted(self, estimator, None, 0)
        codes = truth.astype(int)
        labels, present = self.vocabulary.labels(target, classes), np.unique(codes)
        if _wants_consecutive_classes(estimator):
            labels = np.searchsorted(present, np.arange(len(classes)))
        estimator.fit(X, labels[codes])
        return Fitted(
            self, estimator, dict(zip(labels[present].tolist(), present.tolist(), strict=True)), len(classes)
        )

    def features(self, cells: Floats, header: Header) -> Any:
        """The rows as this estimator takes them. A pipeline is trusted to encode text itself."""
        return self.vocabulary.features(
            cells, header, encodes_text=hasattr(_unwrapped(self.estimator), "steps")
        )


@dataclass
class Fitted:
    """A fitted copy, and the library's code for each label that it was shown."""

    adapter: Adapter
    estimator: Any
    codes: dict[Any, int] | None
    classes: int

    def predict(self, cells: Floats, header: Header) -> tuple[Floats, Floats, bool]:
        """The predictions, any scores row after row, and whether those are probabilities."""
        X = self.adapter.features(cells, header)
        predicted = np.ravel(self.estimator.predict(X))
        if self.codes is None:
            return predicted.astype(np.float64), np.empty(0), False
        values = np.array(self._codes_of(predicted), dtype=np.float64)
        if hasattr(self.estimator, "predict_proba"):
            return values, self._for_all_classes(self.estimator.predict_proba(X), 0.0), True
        if hasattr(self.estimator, "decision_function") and not _decides_by_pairs(self.estimator):
            decisions = np.asarray(self.estimator.decision_function(X))
            decisions = np.column_stack([-decisions, decisions]) if decisions.ndim == 1 else decisions
            return values, self._for_all_classes(decisions, _LEAST_DECISION), False
        return values, np.empty(0), False

    def _codes_of(self, labels: Any) -> list[int]:
        try:
            return [(self.codes or {})[label] for label in np.asarray(labels).tolist()]
        except KeyError as unknown:
            raise ValueError(
                f"it predicted {unknown}, which is not a class; a regressor needs task='regression'"
            ) from None

    def _for_all_classes(self, scores: Any, absent: float) -> Floats:
        order = self._codes_of(getattr(self.estimator, "classes_", sorted(self.codes or {})))
        widened = np.full((len(scores), self.classes), absent)
        widened[:, order] = scores
        return widened.ravel()


def entrants(models: Any, table: Table, seed: int | None) -> list[_Entrant]:
    """`models` for the library: each a spec, or a name, a description and an adapter."""
    given = list(models.items()) if isinstance(models, Mapping) else listed(models)
    if models is not None and not given:
        raise ValueError("models is empty; name at least one, or leave it out for the usual five")
    vocabulary, counts = Vocabulary(table), Counter[str]()
    lineup: list[_Entrant] = []
    for model in given:
        if isinstance(model, str):
            lineup.append(model)
            continue
        name, estimator = model if isinstance(model, tuple) and len(model) == 2 else (None, model)
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and _can_predict(estimator)):
            raise TypeError(
                f"a model is a spec without a name, or an object with fit and predict, not {model!r}"
            )
        if name is None:
            counts[name := _name(estimator)] += 1
            name += f"-{counts[name]}" if counts[name] > 1 else ""
        adapter = Adapter(_seeded(estimator, _DEFAULT_SEED if seed is None else seed), vocabulary)
        lineup.append((str(name), " ".join(repr(adapter.estimator).split()), adapter))
    return lineup


def _can_predict(estimator: Any) -> bool:
    # Some wrappers show their `predict` only once they are fitted.
    return hasattr(estimator, "predict") or hasattr(type(estimator), "predict")


def _name(estimator: Any) -> str:
    if hasattr(estimator, "steps"):
        return "+".join(_name(step) for _, step in estimator.steps if hasattr(step, "fit"))
    return type(estimator).__name__


def _fresh_copy(estimator: Any) -> Any:
    if not hasattr(estimator, "get_params"):
        return copy.deepcopy(estimator)
    from sklearn.base import clone

    return clone(estimator)


def _parameters(estimator: Any, name: str) -> dict[str, Any]:
    every = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {key: value for key, value in every.items() if key.rpartition("__")[2] == name}


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy whose unset `random_state`s are `seed`, so that the seed fixes the result on any worker."""
    unset = {
        key: seed % 2**31 for key, value in _parameters(estimator, "random_state").items() if value is None
    }
    return _fresh_copy(estimator).set_params(**unset) if unset else estimator


def _decides_by_pairs(estimator: Any) -> bool:
    return "ovo" in _parameters(estimator, "decision_function_shape").values()


def _unwrapped(estimator: Any) -> Any:
    """The estimator inside any search or calibration around it."""
    inner = getattr(estimator, "estimator", None)
    return estimator if inner is None else _unwrapped(inner)


def _wants_consecutive_classes(estimator: Any) -> bool:
    """XGBoost takes only the classes 0, 1, 2 and so on."""
    estimator = _unwrapped(estimator)
    if hasattr(estimator, "steps"):
        return _wants_consecutive_classes(estimator.steps[-1][1])
    return any(kind.__module__.startswith("xgboost") for kind in type(estimator).__mro__)
