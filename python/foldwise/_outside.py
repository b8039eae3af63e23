"""Any scikit-learn-compatible estimator as a model of `compare`.

The library hands over the rows of one side of a split. They are turned back into the user's own
values here, so that settings which name a column, a category or a class mean what they say.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from foldwise._estimators import (
    decides_by_pairs,
    encodes_text,
    fresh_copy,
    refuse_frozen,
    seeded,
    wants_consecutive_classes,
)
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

    def __init__(self, table: Table, test: Table | None) -> None:
        # Workers get a copy, so it holds no row.
        self._worded, self._tested = (
            {one.name: replace(one, cells=np.empty(0)) for one in columns if one.distinct is not None}
            for columns in (table.columns, test.columns if test else [])
        )
        self._categorical = {one.name for one in table.columns if one.is_categorical}
        self._as_array = table.is_array or find_spec("pandas") is None

    def values(self, column: str, words: list[str]) -> list[Any]:
        """What each of `words` was in `column`."""
        trained, tested = (
            worded[column].originals if column in worded else {} for worded in (self._worded, self._tested)
        )
        return [trained[word] if word in trained else tested.get(word, word) for word in words]

    def labels(self, column: str, classes: list[str]) -> NDArray[Any]:
        """The classes as whole numbers, truth values or text: the kinds that every estimator takes."""
        values = self.values(column, classes)
        if column not in self._worded and all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in classes):
            return np.array([int(name) for name in classes])
        if all(isinstance(value, int | np.integer | np.bool_) for value in values):
            return np.array(values)
        return np.array(
            [value if isinstance(value, str) else name for value, name in zip(values, classes, strict=True)],
            dtype=object,
        )

    def features(self, cells: Floats, header: Header, as_text: bool) -> Any:
        """A frame, or an array if the data was one. Text is categorical unless `as_text`."""
        columns = cells.reshape(len(header), -1)
        if self._as_array and all(levels is None for _, levels in header):
            return np.ascontiguousarray(columns.T)
        restored = {
            name: column if levels is None else self._text(name, column, levels, as_text)
            for (name, levels), column in zip(header, columns, strict=True)
        }
        if self._as_array:
            return np.column_stack(list(restored.values()))
        import pandas

        return pandas.DataFrame(restored)

    def _text(self, name: str, column: Floats, levels: list[str], as_text: bool) -> Any:
        codes, values = np.nan_to_num(column, nan=-1).astype(int), self.values(name, levels)
        is_truth = all(isinstance(value, bool | np.bool_) for value in values)
        if is_truth and not self._as_array and name not in self._categorical:
            return np.array(values)[codes] if codes.min() >= 0 else np.array([*values, np.nan])[codes]
        if self._as_array or (as_text and name not in self._categorical):
            return np.array([*values, np.nan], dtype=object)[codes]
        import pandas

        categories = pandas.Categorical.from_codes(codes, values)
        order = self._worded[name].order if name in self._worded else None
        if order is None:
            return categories
        known = set(order)
        return categories.set_categories(
            order + [value for value in values if value not in known], ordered=True
        )


@dataclass
class Adapter:
    """An estimator that is never fitted itself: each split gets a copy."""

    estimator: Any
    vocabulary: Vocabulary
    # scikit-learn's settings in the calling process, which a worker does not inherit.
    settings: dict[str, Any] | None

    def configured(self) -> AbstractContextManager[Any]:
        """The context in which the estimator runs as it would for the caller."""
        if self.settings is None:
            return nullcontext()
        from sklearn import config_context

        context: AbstractContextManager[Any] = config_context(**self.settings)
        return context

    def fit(
        self, cells: Floats, header: Header, truth: Floats, target: str, classes: list[str] | None
    ) -> Fitted:
        """Fit a copy on the training rows. `truth` indexes `classes`, if there are any."""
        X, estimator = self.features(cells, header), fresh_copy(self.estimator)
        if classes is None:
            with self.configured():
                estimator.fit(X, truth)
            return Fitted(self, estimator, None, 0)
        codes = truth.astype(int)
        labels, present = self.vocabulary.labels(target, classes), np.unique(codes)
        if wants_consecutive_classes(estimator):
            labels = np.searchsorted(present, np.arange(len(classes)))
        with self.configured():
            estimator.fit(X, labels[codes])
        return Fitted(
            self, estimator, dict(zip(labels[present].tolist(), present.tolist(), strict=True)), len(classes)
        )

    def features(self, cells: Floats, header: Header) -> Any:
        """The rows as this estimator takes them. A pipeline is trusted to encode text itself."""
        return self.vocabulary.features(cells, header, encodes_text(self.estimator))


@dataclass
class Fitted:
    """A fitted copy, and the library's code for each label that it was shown."""

    adapter: Adapter
    estimator: Any
    codes: dict[Any, int] | None
    classes: int

    def predict(self, cells: Floats, header: Header) -> tuple[Floats, Floats, bool]:
        """The predictions, any scores row after row, and whether those are probabilities."""

        def ask(method: str) -> Any:
            # A step that works in place changes its input, so each call gets rows of its own.
            with self.adapter.configured():
                return getattr(self.estimator, method)(self.adapter.features(cells.copy(), header))

        predicted = np.ravel(ask("predict"))
        if self.codes is None:
            return predicted.astype(np.float64), np.empty(0), False
        values = np.array(self._codes_of(predicted), dtype=np.float64)
        if hasattr(self.estimator, "predict_proba"):
            return values, self._for_all_classes(ask("predict_proba"), 0.0), True
        if hasattr(self.estimator, "decision_function") and not decides_by_pairs(self.adapter.estimator):
            decisions = np.asarray(ask("decision_function"))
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


def entrants(models: Any, table: Table, test: Table | None, seed: int | None) -> list[_Entrant]:
    """`models` for the library: each a spec, or a name, a description and an adapter."""
    given = list(models.items()) if isinstance(models, Mapping) else listed(models)
    if models is not None and not given:
        raise ValueError("models is empty; name at least one, or leave it out for the usual five")
    vocabulary, counts = Vocabulary(table, test), Counter[str]()
    sklearn = sys.modules.get("sklearn")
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
        refuse_frozen(estimator, str(name))
        estimator = seeded(estimator, _DEFAULT_SEED if seed is None else seed)
        adapter = Adapter(estimator, vocabulary, sklearn.get_config() if sklearn else None)
        lineup.append((str(name), " ".join(repr(adapter.estimator).split()), adapter))
    return lineup


def _can_predict(estimator: Any) -> bool:
    # Some wrappers show their `predict` only once they are fitted.
    return hasattr(estimator, "predict") or hasattr(type(estimator), "predict")


def _name(estimator: Any) -> str:
    if hasattr(estimator, "steps"):
        return "+".join(_name(step) for _, step in estimator.steps if hasattr(step, "fit"))
    return type(estimator).__name__
