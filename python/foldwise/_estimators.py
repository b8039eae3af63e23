"""What an outside estimator is made of, and copies of it that have learned nothing."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any


def parts(whole: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """`whole` and every estimator and splitter inside it, those in a search's grid included."""
    seen = set() if seen is None else seen
    if id(whole) in seen or isinstance(whole, type):
        return
    seen.add(id(whole))
    if isinstance(whole, Mapping):
        inner = list(whole.values())
    elif isinstance(whole, list | tuple):
        inner = list(whole)
    elif hasattr(type(whole), "fit") or hasattr(type(whole), "get_n_splits"):
        yield whole
        inner = list(getattr(whole, "__dict__", {}).values())
    else:
        return
    for part in inner:
        yield from parts(part, seen)


def fresh_copy(estimator: Any) -> Any:
    """A copy in which every scikit-learn estimator is unfitted, also inside a plain wrapper."""
    if hasattr(estimator, "get_params"):
        from sklearn.base import clone

        return clone(estimator)
    inner = {id(part): fresh_copy(part) for part in parts(estimator) if hasattr(part, "__sklearn_clone__")}
    return copy.deepcopy(estimator, inner)


def refuse_frozen(estimator: Any, name: str) -> None:
    """Fail if a part of `estimator` stays fitted in every copy."""
    if any(type(part).__name__ == "FrozenEstimator" for part in parts(estimator)):
        raise ValueError(
            f"{name} holds a FrozenEstimator, which may have seen the test rows; "
            "pass it unfrozen, so that each split fits it, or apply it to the data beforehand "
            "if it was fitted on other rows"
        )


def seeded(estimator: Any, seed: int) -> Any:
    """A copy whose unset `random_state`s are `seed`, so that the seed fixes the result on any worker."""
    # One that cannot be copied fails later, in its own row. A part that cannot be set keeps its own seed.
    with suppress(Exception):
        estimator = fresh_copy(estimator)
        for part in parts(estimator):
            with suppress(Exception):
                _seed(part, seed % 2**31)
    return estimator


def _seed(part: Any, seed: int) -> None:
    if not hasattr(part, "set_params"):
        if getattr(part, "random_state", seed) is None:
            part.random_state = seed
    elif part.get_params().get("random_state", seed) is None:
        part.set_params(random_state=seed)


def encodes_text(estimator: Any) -> bool:
    """Whether `estimator` is a pipeline, or hands its rows to pipelines alone."""
    held = [getattr(estimator, name, None) for name in ("estimator", "regressor")]
    named = getattr(estimator, "estimators", None)
    held += [pair[-1] for pair in named if isinstance(pair, tuple)] if isinstance(named, list) else []
    members = [member for member in held if hasattr(member, "fit")]
    return hasattr(estimator, "steps") or (bool(members) and all(map(encodes_text, members)))


def decides_by_pairs(estimator: Any) -> bool:
    """Whether its decision function has a column for each pair of classes."""
    return any(getattr(part, "decision_function_shape", None) == "ovo" for part in parts(estimator))


def wants_consecutive_classes(estimator: Any) -> bool:
    """XGBoost takes only the classes 0, 1, 2 and so on. A search or a pipeline passes them on as they are."""
    if (inner := getattr(estimator, "estimator", None)) is not None:
        return wants_consecutive_classes(inner)
    if hasattr(estimator, "steps"):
        return wants_consecutive_classes(estimator.steps[-1][1])
    return any(kind.__module__.startswith("xgboost") for kind in type(estimator).__mro__)
