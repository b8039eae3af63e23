"""Estimators from other libraries as models of `compare`."""

import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import foldwise

X, Y = load_iris(return_X_y=True)


def predictions_of(result, model):
    frame = result.to_pandas("predictions")
    return frame[frame.model == model].sort_values("row")


def test_an_estimator_is_fitted_on_the_same_splits_as_the_built_in_models():
    result = foldwise.compare(X, Y, models=["nb", GaussianNB()], cv=5, scale="none")
    built_in, outside = (predictions_of(result, model).iloc[:, 2:] for model in ("nb", "GaussianNB"))
    assert_allclose(outside, built_in, atol=1e-9)
    assert result.to_dict()["verdict"]["tied"] == ["GaussianNB"]


def test_a_pipeline_sees_the_frames_own_columns_and_labels(patients):
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=[object, "string"])),
        (SimpleImputer(), ["dose", "age"]),
        ("passthrough", make_column_selector(dtype_include=bool)),
    )
    pipeline = make_pipeline(encode, LogisticRegression(solver="newton-cholesky"))
    result = foldwise.compare(patients, models={"mine": pipeline}, cv=3, group="patient")
    features = patients[["dose", "age", "ward", "smokes"]]
    splits = foldwise.split(patients, cv=3, group="patient")
    expected = cross_val_predict(pipeline, features, patients.outcome, cv=splits, method="predict_proba")
    assert_allclose(predictions_of(result, "mine")[["score:ill", "score:well"]], expected)
    assert not hasattr(pipeline[-1], "coef_")


def test_lightgbm_takes_categories_and_gaps(patients):
    boosted = LGBMClassifier(n_estimators=20, min_child_samples=5, verbose=-1, n_jobs=1)
    result = foldwise.compare(patients, models=boosted, cv=3, group="patient", importance=True)
    document = result.to_dict()
    assert document["verdict"]["best"] == "LGBMClassifier"
    assert document["models"][0]["importance"][0]["feature"] == "dose"


@pytest.mark.parametrize(
    "labels", [Y + 1, Y == 2, np.array(["b", "a", "c"])[Y]], ids=["from 1", "truth", "text"]
)
def test_a_setting_that_names_a_class_means_that_class(labels):
    constant = DummyClassifier(strategy="constant", constant=np.array([labels[-1]]))
    result = foldwise.compare(X, labels, models=[("last", constant)], cv=3)
    assert set(predictions_of(result, "last").prediction) == {labels[-1]}


def test_decision_values_and_numbers_are_taken_too():
    result = foldwise.compare(X[50:], Y[50:], models=RidgeClassifier(), cv=4)
    splits = foldwise.split(X[50:], Y[50:], cv=4)
    expected = cross_val_predict(RidgeClassifier(), X[50:], Y[50:], cv=splits, method="decision_function")
    assert_allclose(predictions_of(result, "RidgeClassifier")["score:2"], expected)
    result = foldwise.compare(*load_diabetes(return_X_y=True), models=["linear", LinearRegression()], cv=4)
    assert_allclose(
        predictions_of(result, "LinearRegression").prediction, predictions_of(result, "linear").prediction
    )


def test_a_class_that_training_lacks_has_no_probability():
    y = np.where(np.arange(30) == 0, -5, Y[::5])
    first = predictions_of(foldwise.compare(X[::5], y, models=GaussianNB(), cv="loo"), "GaussianNB").iloc[0]
    assert (first["score:-5"], first["score:0"], first.prediction) == (0, pytest.approx(1), 0)


class Answers:
    def __init__(self, answer):
        self.answer = answer

    def fit(self, X, y):
        return self

    def predict(self, X):
        return self.answer(len(X))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda rows: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda rows: np.zeros(rows + 1), "predictions"),
        (lambda rows: np.full(rows, 0.5), "not a class"),
    ],
)
def test_an_estimator_that_fails_keeps_its_row(answer, words):
    result = foldwise.compare(X, Y, models=[Answers(answer), "nb"], cv=3, lang="en")
    assert words in result.to_pandas().error[0] and words in str(result)
    assert result.best == "nb"


def test_the_seed_fixes_an_estimator_that_has_none():
    def scores(seed):
        twins = [ExtraTreesClassifier(3), ExtraTreesClassifier(3)]
        result = foldwise.compare(X, Y, models=twins, cv="kfold:k=3,shuffle=false", seed=seed)
        return [
            predictions_of(result, name)["score:1"]
            for name in ("ExtraTreesClassifier", "ExtraTreesClassifier-2")
        ]

    first, second = scores(1)
    assert_array_equal(first, second)
    assert not np.array_equal(first, scores(2)[0])


def test_the_seed_reaches_the_splitter_and_the_grid_of_a_search():
    pipeline = make_pipeline(DummyClassifier())
    grid = {"dummyclassifier": [ExtraTreesClassifier(2, max_depth=depth) for depth in (2, 3, 4)]}
    search = GridSearchCV(pipeline, grid, cv=KFold(3, shuffle=True))
    first, second = (foldwise.compare(X, Y, models={"m": search}, cv=3) for _ in range(2))
    assert_array_equal(predictions_of(first, "m")["score:1"], predictions_of(second, "m")["score:1"])
    assert search.cv.random_state is None and grid["dummyclassifier"][0].random_state is None


def test_a_step_that_works_in_place_gives_the_same_scores():
    models = {str(copy): make_pipeline(StandardScaler(copy=copy), GaussianNB()) for copy in (True, False)}
    for data in (X, pd.DataFrame(X)):
        result = foldwise.compare(data, Y, models=models, cv=3)
        assert_allclose(predictions_of(result, "False")["score:1"], predictions_of(result, "True")["score:1"])


def test_a_wrapped_pipeline_still_gets_text_as_text(patients):
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=[object, "string"]))
    )
    pipeline = make_pipeline(encode, LinearRegression())
    models = {"bare": pipeline, "wrapped": TransformedTargetRegressor(pipeline)}
    result = foldwise.compare(
        patients, target="age", features=["ward"], models=models, cv=3, task="regression"
    )
    assert_allclose(predictions_of(result, "wrapped").prediction, predictions_of(result, "bare").prediction)


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


def test_what_a_model_learned_beforehand_reaches_no_prediction():
    noise = np.random.default_rng(0).permutation(Y)
    fitted = ExtraTreesClassifier(10, warm_start=True, random_state=0).fit(X, noise)
    assert foldwise.compare(X, noise, models={"m": Wrapper(fitted)}, cv=3).to_pandas().accuracy[0] < 0.5
    with pytest.raises(ValueError, match="FrozenEstimator"):
        foldwise.compare(X, noise, models=make_pipeline(FrozenEstimator(fitted)), cv=3)


def test_categories_and_labels_arrive_as_the_frame_has_them():
    shown = []

    class Witness(DummyClassifier):
        def fit(self, X, y):
            shown.append((X, y))
            return super().fit(X, y)

        def predict(self, X):
            shown.append((X, None))
            return super().predict(X)

    grade = pd.Categorical(["low", "high", "mid"] * 10, ["low", "mid", "high"], ordered=True)
    region, ward = pd.Categorical(["NA", "EU"] * 15), pd.Categorical([10, 20, 20, 10, 10] * 6)
    frame = pd.DataFrame({"grade": grade, "region": region, "ward": ward, "y": ["01"] * 15 + ["02"] * 15})
    foldwise.compare(
        frame, models=Witness(), cv=3, test=frame.assign(ward=pd.Categorical([5] * 30)), audit=False
    )
    (trained, labels), (tested, _) = shown[-2:]
    assert trained.grade.dtype == grade.dtype and list(trained.grade) == list(grade)
    assert list(trained.region) == list(region) and set(labels) == {"01", "02"}
    assert set(tested.ward) == {5}


def test_workers_have_the_callers_scikit_learn_settings(patients):
    by_name = make_column_transformer(("passthrough", ["dose"]))
    models = {"m": make_pipeline(SimpleImputer(), by_name, GaussianNB())}
    with config_context(transform_output="pandas"), joblib.parallel_config(n_jobs=2):
        result = foldwise.compare(patients, features=["dose", "age"], models=models, cv=3)
    assert result.best == "m"


def test_an_ensemble_with_a_bare_member_gets_categories(patients):
    encoded = make_pipeline(OneHotEncoder(), LogisticRegression())
    voting = VotingClassifier([("a", LGBMClassifier(n_estimators=3, verbose=-1)), ("b", encoded)])
    assert foldwise.compare(patients, features=["ward"], models={"m": voting}, cv=3).best == "m"


def test_an_estimator_that_cannot_be_copied_fails_alone():
    result = foldwise.compare(X, Y, models=[Answers(threading.Lock()), "nb"], cv=3)
    assert "pickle" in result.to_pandas().error[0] and result.best == "nb"
