"""Recognises an estimator that a built-in learner reproduces, with the steps before it."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

import sklearn
from sklearn.base import clone

from foldwise import models
from foldwise._engine import Unsupported
from foldwise.models._base import Learner

# Earlier versions fit some of these models differently.
_OLDEST_SCIKIT_LEARN = (1, 9)

# scikit-learn's classes that those of the same name in `foldwise.models` reproduce.
_TWINS = {
    "SVC",
    "SVR",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "GaussianNB",
    "LinearDiscriminantAnalysis",
    "QuadraticDiscriminantAnalysis",
    "LinearRegression",
    "Ridge",
}
_OWN = {getattr(models, name) for name in models.__all__}
_SCALES = {"StandardScaler": "standard", "MinMaxScaler": "minmax"}

# Parameters of those classes that change no prediction.
_IMMATERIAL = {
    "cache_size",
    "copy",
    "copy_X",
    "leaf_size",
    "n_jobs",
    "random_state",
    "shrinking",
    "store_covariance",
}


@dataclass(frozen=True)
class Recipe:
    """A built-in learner and its preprocessing, by name and as the pipeline's own `steps`."""

    learner: Learner
    spec: str
    is_own: bool
    scale: str
    impute: str | None
    steps: tuple[Any, ...]
    is_balanced: bool

    @property
    def family(self) -> str:
        """The spec without its keys."""
        return self.spec.partition(":")[0]


def recognise(estimator: Any) -> Recipe:
    """The recipe that reproduces `estimator`. Classes must match exactly: a subclass may do anything."""
    *before, last = _steps(estimator)
    is_own, steps = type(last) in _OWN, tuple(before)
    learner = clone(last) if is_own else _twin(last)
    impute = _strategy(before.pop(0)) if before and _kind(before[0]) == "SimpleImputer" else None
    scale = _scale(before.pop(0)) if before and _kind(before[0]) in _SCALES else "none"
    if before:
        raise Unsupported(
            f"the engine does not reproduce {type(before[0]).__name__} at that place in a pipeline"
        )
    try:
        recipe = Recipe(learner, learner._spec(), is_own, scale, impute, steps, _is_balanced(last))
    except (TypeError, ValueError) as refusal:
        raise Unsupported(str(refusal)) from None
    if recipe.spec in ("ridge:alpha=0", "ridge:alpha=0.0") and not is_own:
        raise Unsupported("Ridge with alpha=0 depends on its solver")
    return recipe


def _kind(estimator: Any) -> str:
    """The name of a class of scikit-learn's own. Importing them all would slow the first call."""
    kind = type(estimator)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else ""


def _steps(estimator: Any) -> list[Any]:
    if _kind(estimator) != "Pipeline":
        return [estimator]
    _require_defaults(estimator, {"steps"})
    names, steps = zip(*estimator.steps, strict=True) if estimator.steps else ((), ())
    if not steps or len(set(names)) < len(names) or any("__" in name for name in names):
        raise Unsupported("the pipeline's steps are not valid")
    return [step for step in steps[:-1] if step not in (None, "passthrough")] + [steps[-1]]


def _twin(estimator: Any) -> Learner:
    if _kind(estimator) not in _TWINS:
        raise Unsupported(f"the engine does not reproduce {type(estimator).__name__}")
    if tuple(map(int, sklearn.__version__.split(".")[:2])) < _OLDEST_SCIKIT_LEARN:
        raise Unsupported(f"the engine reproduces scikit-learn from 1.9 on, not {sklearn.__version__}")
    twin: type[Learner] = getattr(models, _kind(estimator))
    obeyed = set(twin._get_param_names())
    served = {"algorithm"} if "n_neighbors" in obeyed else set()
    _require_defaults(estimator, obeyed | served | ({"class_weight"} if _is_balanced(estimator) else set()))
    return twin(**{name: getattr(estimator, name) for name in obeyed})


def _is_balanced(estimator: Any) -> bool:
    weights = getattr(estimator, "class_weight", None)
    return _kind(estimator) == "SVC" and isinstance(weights, str) and weights == "balanced"


def _strategy(imputer: Any) -> str:
    _require_defaults(imputer, {"strategy"})
    if imputer.strategy not in ("mean", "median"):
        raise Unsupported(f"the engine does not reproduce SimpleImputer's strategy={imputer.strategy!r}")
    return str(imputer.strategy)


def _scale(scaler: Any) -> str:
    _require_defaults(scaler, set())
    return _SCALES[_kind(scaler)]


def _require_defaults(estimator: Any, obeyed: set[str]) -> None:
    try:
        estimator._validate_params()
    except ValueError as invalid:
        raise Unsupported(str(invalid)) from None
    for name, parameter in signature(type(estimator)).parameters.items():
        if name in obeyed or name in _IMMATERIAL:
            continue
        value = getattr(estimator, name)
        if type(value) is not type(parameter.default) or repr(value) != repr(parameter.default):
            raise Unsupported(
                f"the engine does not reproduce {type(estimator).__name__} with {name}={value!r}"
            )
