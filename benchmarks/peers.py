"""The same models in scikit-learn, scikit-learn-intelex and SciPy, timed on given splits.

Peers get every advantage that keeps their answer the same: the file is read and one-hot encoded before
the clock starts, and each split is filled and scaled in plain NumPy, without a pipeline's checks.
"""

import importlib
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree
from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

Split = tuple[np.ndarray, np.ndarray]

# For each model its module, its classifier, its regressor, and the keys that match foldwise's defaults.
ESTIMATORS: dict[str, tuple[str, str | None, str | None, dict[str, Any]]] = {
    "tree": ("tree", "DecisionTreeClassifier", "DecisionTreeRegressor", {}),
    "knn": ("neighbors", "KNeighborsClassifier", "KNeighborsRegressor", {}),
    "nb": ("naive_bayes", "GaussianNB", None, {}),
    "svm": ("svm", "SVC", "SVR", {}),
    "forest": ("ensemble", "RandomForestClassifier", "RandomForestRegressor", {"n_estimators": 50}),
    "logistic": ("linear_model", "LogisticRegression", None, {}),
    "lda": ("discriminant_analysis", "LinearDiscriminantAnalysis", None, {}),
    "qda": ("discriminant_analysis", "QuadraticDiscriminantAnalysis", None, {}),
    "linear": ("linear_model", None, "LinearRegression", {}),
    "ridge": ("linear_model", None, "Ridge", {}),
}


@dataclass
class Problem:
    """A table as arrays, with its columns of numbers first, and how each split selects and balances."""

    x: np.ndarray
    y: np.ndarray
    numeric: int
    classes: int
    select: int | None = None
    balanced: bool = False

    @classmethod
    def read(cls, path: str, summary: dict[str, Any]) -> "Problem":
        """Read `path` with the roles that `foldwise check` gave its columns."""
        frame = pd.read_csv(path)
        numbers = frame[[name for name in summary["features"] if name not in summary["categorical"]]]
        levels = [
            pd.get_dummies(frame[name], dummy_na=frame[name].hasnans) for name in summary["categorical"]
        ]
        x = np.ascontiguousarray(pd.concat([numbers, *levels], axis=1).to_numpy(float))
        if summary["task"] == "regression":
            return cls(x, frame[summary["target"]].to_numpy(float), numbers.shape[1], 0)
        return cls(
            x, pd.factorize(frame[summary["target"]], sort=True)[0], numbers.shape[1], len(summary["classes"])
        )


@dataclass
class Timing:
    """How long a peer takes on all the splits, and its score if it ran them all."""

    peer: str
    seconds: float
    score: float | None


class TreeNeighbours:
    """Five nearest neighbours on SciPy's k-d tree."""

    def __init__(self, classes: int, threads: int) -> None:
        self.classes, self.threads = classes, threads

    def fit(self, x: np.ndarray, y: np.ndarray) -> "TreeNeighbours":
        """Build the tree."""
        self.tree, self.y = cKDTree(x, balanced_tree=False), y
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Take the neighbours' vote or mean."""
        near = self.y[self.tree.query(x, 5, workers=self.threads)[1]]
        return np.eye(self.classes)[near].sum(axis=1).argmax(axis=1) if self.classes else near.mean(axis=1)


def suits(model: str, problem: Problem) -> bool:
    """Whether `model` can predict this kind of target."""
    return ESTIMATORS[model][1 if problem.classes else 2] is not None


def makers(model: str, problem: Problem, threads: int) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each peer that has `model`, with a way to make it."""
    module, classifier, regressor, keys = ESTIMATORS[model]
    if model == "tree":
        keys = {"max_leaf_nodes": 20 * max(problem.classes - 1, 1) + 1}
    if model == "forest":
        keys = {**keys, "n_jobs": threads, "max_features": "sqrt" if problem.classes else 1 / 3}
    if problem.balanced and model in ("nb", "lda", "qda"):
        keys = {"priors": np.full(problem.classes, 1 / problem.classes)}
    elif problem.balanced and model != "knn":
        keys = {**keys, "class_weight": "balanced"}
    for peer, package in [("scikit-learn", "sklearn"), ("intelex", "sklearnex")]:
        try:
            kind = getattr(
                importlib.import_module(f"{package}.{module}"),
                str(classifier if problem.classes else regressor),
            )
        except (ImportError, AttributeError):
            continue
        yield peer, lambda kind=kind: kind(**keys)
    if model == "tree":
        # intelex has no tree of its own, but its forest of one on all rows and features is often the fastest.
        forest = RandomForestClassifier if problem.classes else RandomForestRegressor
        yield "intelex", lambda: forest(1, bootstrap=False, max_features=None, n_jobs=threads, **keys)
    if model == "knn":
        yield "SciPy", lambda: TreeNeighbours(problem.classes, threads)


def best_columns(x: np.ndarray, y: np.ndarray, problem: Problem) -> np.ndarray:
    """The columns with the highest F statistic, ascending. No cell may be missing."""
    centred = x - x.mean(axis=0)
    contrasts = np.eye(problem.classes)[y] if problem.classes else y[:, None]
    explained = ((contrasts.T @ centred) ** 2 / (contrasts**2).sum(axis=0)[:, None]).sum(axis=0)
    scores = explained / np.maximum(np.einsum("ij,ij->j", centred, centred), 1e-300)
    return np.sort(np.argsort(-scores, kind="stable")[: problem.select])


def predict(estimator: Any, problem: Problem, split: Split, scaled: bool) -> np.ndarray:
    """Fit one split with its own preprocessing, and predict its test rows."""
    train, test = problem.x[split[0]], problem.x[split[1]]
    numeric = problem.numeric
    if problem.select:
        kept = best_columns(train, problem.y[split[0]], problem)
        train, test, numeric = train[:, kept], test[:, kept], int((kept < numeric).sum())
    if scaled:
        numbers = [train[:, :numeric], test[:, :numeric]]
        mean = numbers[0].mean(axis=0)
        if np.isnan(mean).any() or np.isnan(numbers[1]).any():
            mean = np.nanmean(numbers[0], axis=0)
            for part in numbers:
                np.copyto(part, mean, where=np.isnan(part))
        spread = numbers[0].std(axis=0)
        for part in numbers:
            part -= mean
            part /= np.where(spread > 0, spread, 1)
    return np.asarray(estimator.fit(train, problem.y[split[0]]).predict(test))


def fastest(
    model: str, problem: Problem, splits: Sequence[Split], count: int, threads: int, patience: float
) -> Timing:
    """The fastest peer on `count` splits, of which `splits` are all or a sample.

    A peer stops after `patience` seconds, and its median split stands for the rest. Its first call, which
    pays for imports, is run again unless it was slow.
    """
    timings = []
    for peer, make in makers(model, problem, threads):
        seconds: list[float] = []
        predicted = {}
        for place in [0, *range(len(splits))]:
            start = time.perf_counter()
            with warnings.catch_warnings(action="ignore"):
                predicted[place] = predict(make(), problem, splits[place], model not in ("tree", "forest"))
            seconds.append(time.perf_counter() - start)
            if sum(seconds[1:]) > patience or seconds[0] > 2 * patience:
                break
        score = None
        if len(predicted) == count:
            errors = np.concatenate(
                [predicted[place] - problem.y[test] for place, (_, test) in enumerate(splits)]
            )
            score = float(np.mean(errors == 0) if problem.classes else np.sqrt(np.mean(errors**2)))
        timings.append(Timing(peer, count * float(np.median(seconds[1:] or seconds)), score))
    return min(timings, key=lambda timing: timing.seconds)


def predictors(model: str, problem: Problem, path: str, threads: int) -> Iterator[Callable[[], str]]:
    """For each peer, fitted on all rows: a call that reads the file, and gives its scores as CSV."""
    x = np.nan_to_num((problem.x - np.nanmean(problem.x, axis=0)) / (np.nanstd(problem.x, axis=0) + 1e-12))
    for _, make in makers(model, problem, threads):
        fitted = make().fit(x, problem.y)
        names = ("predict_proba", "decision_function", "predict")
        score = next(getattr(fitted, name) for name in names if hasattr(fitted, name))

        def run(score: Callable[[np.ndarray], np.ndarray] = score) -> str:
            return pd.DataFrame(score(x), index=pd.read_csv(path).index).to_csv()

        yield run
