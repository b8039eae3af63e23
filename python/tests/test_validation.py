"""The three cross-validation functions against scikit-learn's own, and who does the work."""

import inspect

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets
from sklearn import model_selection as theirs
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.exceptions import FitFailedWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from foldwise import model_selection as ours
from foldwise import models
from foldwise._engine import folds

IRIS = datasets.load_iris(return_X_y=True)
WINE = tuple(part[::2] for part in datasets.load_wine(return_X_y=True))
CANCER = datasets.load_breast_cancer(return_X_y=True)
CANCER = CANCER[0][::5, [0, 1, 21, 27]] * [1, 1, 1, 100], CANCER[1][::5]
DIABETES = tuple(part[:60] for part in datasets.load_diabetes(return_X_y=True, scaled=False))


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


def with_gaps(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.08, np.nan, X)


def agree(function, estimator, X, y, *, engine="foldwise", tolerance=1e-9, **options):
    result = getattr(ours, function)(estimator, X, y, **options)
    run = ours.last_run()
    expected = getattr(theirs, function)(estimator, X, y, **options)
    assert run.engine == engine, run
    if function == "cross_validate":
        assert list(result) == list(expected)
        for key in filter(lambda key: key.startswith(("test_", "train_")), expected):
            assert_allclose(result[key], expected[key], rtol=tolerance, err_msg=key)
    elif expected.dtype.kind == "f":
        assert result.shape == expected.shape
        assert_allclose(result, expected, rtol=tolerance, atol=tolerance)
    else:
        assert_array_equal(result, expected)
    return run


@pytest.mark.parametrize("name", ["cross_val_score", "cross_validate", "cross_val_predict"])
def test_the_signatures_are_scikit_learns(name):
    def parameters(module):
        listed = inspect.signature(getattr(module, name)).parameters.values()
        return [(one.name, one.kind, repr(one.default)) for one in listed]

    assert parameters(ours) == parameters(theirs)


def test_other_names_are_scikit_learns():
    assert ours.GridSearchCV is theirs.GridSearchCV
    assert not hasattr(ours, "no_such_name")


REPRODUCED = [
    scaled(SVC()),
    SVC(C=10, gamma=1e-4),
    scaled(SVC(C=0.1, class_weight="balanced")),
    make_pipeline(MinMaxScaler(), SVC(kernel="linear")),
    scaled(SVC(kernel="poly", degree=2, coef0=1, gamma="auto")),
    KNeighborsClassifier(4),
    scaled(KNeighborsClassifier(weights="distance", p=1)),
    GaussianNB(),
    scaled(GaussianNB(var_smoothing=0.1)),
    LinearDiscriminantAnalysis(),
    scaled(QuadraticDiscriminantAnalysis(reg_param=0.2)),
    scaled(KNeighborsRegressor(3)),
    LinearRegression(),
    scaled(Ridge(alpha=5)),
    models.DecisionTreeClassifier(max_depth=4),
    scaled(models.DecisionTreeClassifier()),
    models.DecisionTreeRegressor(max_leaf_nodes=8),
    models.RandomForestClassifier(10, random_state=3),
    scaled(models.RandomForestClassifier(5, random_state=3)),
    models.RandomForestRegressor(5, random_state=np.random.RandomState(1)),
    scaled(models.LogisticRegression()),
    scaled(models.SVC()),
    models.KNeighborsClassifier(),
    models.Ridge(),
]


@pytest.mark.parametrize(
    "cv", [theirs.LeaveOneOut(), theirs.KFold(10, shuffle=True, random_state=0)], ids=str
)
@pytest.mark.parametrize("estimator", REPRODUCED, ids=str)
def test_the_engine_predicts_what_refitting_predicts(estimator, cv):
    X, y = WINE if is_classifier(estimator) else DIABETES
    run = agree("cross_val_predict", estimator, X, y, cv=cv)
    assert len(run.handed_back) <= run.splits / 3


@pytest.mark.parametrize("strategy", ["mean", "median"])
@pytest.mark.parametrize("last", [SVC(), KNeighborsClassifier(), GaussianNB(), Ridge()], ids=str)
def test_the_imputer_is_fitted_inside_each_split(last, strategy):
    X, y = WINE if is_classifier(last) else DIABETES
    pipeline = make_pipeline(SimpleImputer(strategy=strategy), StandardScaler(), last)
    agree("cross_val_predict", pipeline, with_gaps(X), y, cv=10)


@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, pd.DataFrame])
@pytest.mark.parametrize(
    "steps",
    [
        [SimpleImputer(), models.DecisionTreeClassifier()],
        [
            SimpleImputer(strategy="median"),
            StandardScaler(),
            models.RandomForestClassifier(5, random_state=0),
        ],
        [MinMaxScaler(), models.RandomForestClassifier(5, random_state=0)],
    ],
    ids=str,
)
def test_trees_see_exactly_what_the_steps_before_them_give(steps, container):
    X, y = container(with_gaps(WINE[0])), WINE[1]
    run = agree("cross_val_predict", make_pipeline(*steps), X, y, cv=5, method="predict_proba", tolerance=0)
    assert not run.handed_back
    agree("cross_val_score", make_pipeline(*steps), X, y, cv=theirs.ShuffleSplit(3, random_state=0))


@pytest.mark.parametrize(
    "cv",
    [
        None,
        theirs.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
        theirs.ShuffleSplit(4, train_size=0.5, test_size=0.2, random_state=0),
        theirs.TimeSeriesSplit(3),
        theirs.PredefinedSplit(np.arange(114) % 4 - 1),
        [([5, 5, 1, 60, 70, 80, 90, 100, 2], [9, 3, 110])],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_any_cv_gives_the_same_scores(cv):
    agree("cross_val_score", scaled(KNeighborsClassifier(3)), *CANCER, cv=cv)


def test_groups_reach_the_splitter():
    agree("cross_val_score", GaussianNB(), *CANCER, cv=theirs.LeaveOneGroupOut(), groups=np.arange(114) % 7)


def test_splits_without_structure_go_in_batches(monkeypatch):
    monkeypatch.setattr(folds, "_ROWS_PER_BATCH", 200)
    cv = theirs.ShuffleSplit(7, random_state=0)
    agree("cross_val_score", Ridge(), *DIABETES, cv=cv)


def test_plans_keep_the_structure_that_shares_work():
    def layout(cv):
        return next(folds.read(cv, *CANCER, None, 114).layouts())

    assert layout(theirs.LeaveOneOut()) is None
    assert layout(theirs.KFold(114)) is None
    count, repeats = layout(theirs.RepeatedKFold(n_splits=4, n_repeats=3))
    assert (count, len(repeats)) == (4, 3)


def test_leave_one_out_never_lists_its_training_rows():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    scores = ours.cross_val_score(GaussianNB(), X, X[:, 0] > 0, cv=ours.LeaveOneOut())
    assert scores.shape == (100_000,) and scores.mean() > 0.98


@pytest.mark.parametrize(
    "estimator", [GaussianNB(), SVC(gamma=1e6), DecisionTreeClassifier(random_state=0)], ids=str
)
def test_a_random_state_or_a_generator_is_drawn_once(estimator):
    def shuffled():
        return theirs.KFold(3, shuffle=True, random_state=np.random.RandomState(0))

    expected = theirs.cross_val_score(estimator, *CANCER, cv=shuffled())
    assert_array_equal(ours.cross_val_score(estimator, *CANCER, cv=shuffled()), expected)
    assert_array_equal(ours.cross_val_score(estimator, *CANCER, cv=shuffled().split(CANCER[0])), expected)


@pytest.mark.parametrize(
    "estimator", [GaussianNB(), LinearDiscriminantAnalysis(), KNeighborsClassifier()], ids=str
)
def test_every_kind_of_scorer_agrees(estimator):
    scoring = {name: name for name in ["accuracy", "f1", "roc_auc", "average_precision", "neg_brier_score"]}
    scoring["f2"] = make_scorer(fbeta_score, beta=2, pos_label=0)
    agree("cross_validate", estimator, *CANCER, scoring=scoring, return_indices=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("scoring", [None, "recall", "balanced_accuracy", "neg_brier_score"])
def test_one_row_scores_of_classes_agree(scoring):
    X, y = (part[:50] for part in CANCER)
    agree("cross_val_score", GaussianNB(), X, y, cv=theirs.LeaveOneOut(), scoring=scoring)


@pytest.mark.filterwarnings("ignore")
def test_one_row_scores_of_numbers_agree():
    errors = ["mean_squared", "root_mean_squared", "mean_absolute", "median_absolute", "max"]
    scoring = [f"neg_{error}_error" for error in [*errors, "mean_absolute_percentage"]] + ["r2"]
    agree("cross_validate", Ridge(), *DIABETES, cv=theirs.LeaveOneOut(), scoring=scoring)


@pytest.mark.parametrize(
    ("estimator", "method", "tolerance"),
    [
        (GaussianNB(), "predict_proba", 1e-7),
        (QuadraticDiscriminantAnalysis(), "predict_proba", 1e-7),
        (QuadraticDiscriminantAnalysis(), "decision_function", 1e-7),
        (LinearDiscriminantAnalysis(), "decision_function", 1e-7),
        (scaled(SVC()), "decision_function", 4e-3),
        (scaled(SVR()), "predict", 4e-3),
    ],
    ids=str,
)
def test_other_methods_agree(estimator, method, tolerance):
    agree("cross_val_predict", estimator, *CANCER, method=method, tolerance=tolerance)


def test_the_smallest_probabilities_rank_rows_as_scikit_learns_do():
    X, y = datasets.load_digits(return_X_y=True)
    found, expected = (
        module.cross_val_predict(GaussianNB(), X[:500], y[:500], method="predict_proba")
        for module in (ours, theirs)
    )
    assert ((expected > 0) & (expected < 1e-200)).any()
    assert_allclose(found, expected, rtol=1e-6, atol=1e-320)


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
def test_ridge_on_two_nearly_equal_timestamps_is_left_to_scikit_learn():
    X, y = DIABETES[0].copy(), DIABETES[1]
    X[:, 0] = 1.7e9 + 1e6 * X[:, 0]
    agree("cross_val_score", Ridge(), X, y, tolerance=1e-7)
    X[:, 1] += X[:, 0]
    agree("cross_val_score", Ridge(), X, y, engine="scikit-learn", tolerance=0)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_naive_bayes_on_rows_that_are_all_alike_is_left_to_scikit_learn():
    X, y = np.eye(20)[:, :1], np.array([0, 1, 1, 1] * 5)
    assert agree("cross_val_score", GaussianNB(), X, y, cv=theirs.KFold(4)).handed_back[0] == 0


class Contrary(GaussianNB):
    def predict(self, X):
        return 1 - super().predict(X)


@pytest.mark.parametrize(
    "estimator",
    [
        scaled(LogisticRegression()),
        DecisionTreeClassifier(random_state=0),
        Contrary(),
        SVC(class_weight={0: 1, 1: 3}),
        scaled(SVC(C=900, class_weight="balanced")),
        SVC(tol=0.5),
        scaled(SVC(C=1e4)),
        SVC(kernel="linear", C=2),
        SVC(kernel="sigmoid"),
        KNeighborsClassifier(p=3),
        GaussianNB(priors=[0.1, 0.9]),
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5),
        Ridge(fit_intercept=False),
        make_pipeline(RobustScaler(), SVC()),
        make_pipeline(StandardScaler(with_std=False), SVC()),
        make_pipeline(StandardScaler(), SimpleImputer(), SVC()),
    ],
    ids=str,
)
def test_a_merely_similar_model_is_fitted_as_it_is(estimator):
    run = agree("cross_val_score", estimator, *CANCER, cv=3, engine="scikit-learn", tolerance=0)
    assert run.reason


@pytest.mark.parametrize(
    "options",
    [
        {"return_train_score": True},
        {"return_estimator": True},
        {"params": {"sample_weight": np.arange(114.0)}},
        {"scoring": lambda estimator, X, y: estimator.epsilon_},
        {"cv": [(np.arange(114) % 2 == 0, np.arange(114) % 2 == 1)]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_that_need_real_fits_get_them(options):
    agree("cross_validate", GaussianNB(), *CANCER, engine="scikit-learn", **options)


def test_ties_in_distance_are_left_to_scikit_learn():
    generator = np.random.default_rng(0)
    X, y = generator.integers(9, size=(80, 2)).astype(float), generator.integers(2, size=80)
    run = agree("cross_val_score", KNeighborsClassifier(3), X, y, cv=theirs.LeaveOneOut())
    assert 0 < len(run.handed_back) < 80


def test_a_row_on_a_cut_is_left_to_the_scalers_rounding():
    generator = np.random.default_rng(1)
    X, y = generator.permutation(120).reshape(60, 2) // 2 / 10, generator.integers(2, size=60)
    run = agree("cross_val_predict", scaled(models.DecisionTreeClassifier()), X, y, cv=theirs.LeaveOneOut())
    assert run.handed_back


def test_a_direction_that_scikit_learn_cuts_off_is_left_to_it():
    X, y = DIABETES
    agree("cross_val_score", LinearRegression(), X * np.logspace(0, 7, 10), y, engine="scikit-learn")
    one_row_only = np.column_stack([X, np.arange(60) == 7])
    run = agree("cross_val_predict", LinearRegression(), one_row_only, y, cv=theirs.LeaveOneOut())
    assert run.handed_back == (7,)
    agree("cross_val_predict", LinearRegression(), np.column_stack([X, X[:, 1] == 1, X[:, 1] == 2]), y)


def test_a_split_that_cannot_be_fitted_gets_the_error_score():
    X, y = CANCER[0][:30], np.arange(30) == 4
    with pytest.warns(FitFailedWarning):
        scores = ours.cross_val_score(SVC(), X, y, cv=theirs.LeaveOneOut(), error_score=-1)
    assert scores.tolist() == [1] * 4 + [-1] + [1] * 25


X, Y = IRIS
UNUSUAL = {
    "fortran": (np.asfortranarray(X), Y),
    "strided": (np.repeat(X, 2, axis=1)[::-1, ::2], Y[::-1]),
    "big-endian": (X.astype(">f8"), Y.astype(">i4")),
    "float32": (X.astype(np.float32), Y),
    "integers": ((10 * X).astype(int), Y.astype(float)),
    "lists": (X.tolist(), [f"class {label}" for label in Y]),
    "frame": (pd.DataFrame(X, index=range(150, 0, -1)), pd.Series(Y).astype(str).astype("category")),
    "objects": (X.astype(object), Y),
    "column of labels": (X, Y[:, None]),
    "sparse": (sparse.csr_array(X), Y),
    "short y": (X, Y[:-1]),
    "no y": (X, None),
    "flat X": (X[:, 0], Y),
    "cube": (X.reshape(150, 2, 2), Y),
    "empty": (X[:0], Y[:0]),
    "NaN label": (X, np.where(np.arange(150) == 3, np.nan, Y)),
    "NaN cell": (with_gaps(X), Y),
    "infinity": (np.where(X == 5.1, np.inf, X), Y),
    "words": (np.where(X == 5.1, "many", X), Y),
    "mixed labels": (X, np.array([label or "zero" for label in Y.tolist()], dtype=object)),
    "fractions": (X, Y + 0.5),
    "one class": (X, 0 * Y),
    "constant": (0 * X, Y),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("function", ["cross_val_score", "cross_val_predict"])
@pytest.mark.parametrize("case", UNUSUAL)
def test_unusual_input_gets_scikit_learns_result_or_its_exception(case, function):
    def outcome(module):
        try:
            return getattr(module, function)(SVC(), *UNUSUAL[case], cv=3).tolist()
        except Exception as error:
            return type(error)

    np.testing.assert_equal(outcome(ours), outcome(theirs))


def test_a_verbose_call_says_who_did_the_work(capsys):
    ours.cross_val_score(GaussianNB(), *IRIS, verbose=1)
    assert "foldwise ran 5 splits of nb" in capsys.readouterr().err
    ours.cross_val_score(Contrary(), *IRIS, verbose=1)
    assert "does not reproduce Contrary" in capsys.readouterr().err
