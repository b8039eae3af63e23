"""`compare`, `split` and `check` on paths, frames and arrays."""

import html
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

import foldwise

X, Y = load_iris(return_X_y=True)
QUICK = {"models": ["nb", "tree"], "cv": "kfold:k=5"}


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "foldwise", *arguments], capture_output=True, encoding="utf-8"
    )


def test_a_frame_gives_the_result_of_its_file(patients, settled, tmp_path):
    patients.to_csv(tmp_path / "patients.csv", index=False)
    expected = settled(foldwise.compare(tmp_path / "patients.csv", group="patient", **QUICK))
    assert expected["data"]["features"] == ["dose", "age", "ward", "smokes"]
    columns = {name: [None if pd.isna(cell) else cell for cell in cells] for name, cells in patients.items()}
    forms = [patients, patients.convert_dtypes(), patients.astype(object), columns, pl.DataFrame(columns)]
    for form in forms:
        assert settled(foldwise.compare(form, group="patient", **QUICK)) == expected


def test_a_column_of_lists_is_text(settled):
    columns = {"x": X[:, 0], "tags": [[row % 2] for row in range(len(X))], "y": Y}
    expected = settled(foldwise.compare(columns | {"tags": [str(cell) for cell in columns["tags"]]}, **QUICK))
    for frame in (pd.DataFrame, pl.DataFrame):
        assert settled(foldwise.compare(frame(columns), **QUICK)) == expected


def test_the_result_is_the_commands():
    arguments = ["compare", "sample:wine", "--model", "knn", "--cv", "loo", "--seed", "3", "--lang", "zh"]
    result = foldwise.compare("sample:wine", models="knn", cv="loo", seed=3, lang="zh")
    assert str(result) == command(*arguments).stdout.rstrip()
    assert result.to_dict()["verdict"] == json.loads(command(*arguments, "--json").stdout)["verdict"]
    assert command("compare", "sample:wine", "--model", "none").returncode == 2


def test_groups_and_times_may_be_given_as_values(patients):
    features, y = patients[["dose", "age"]], patients.outcome
    for role, column in [("group", "patient"), ("time", "seen")]:
        named = foldwise.split(patients, **{role: column}).to_dict()["splits"]
        assert foldwise.split(features, y, **{role: patients[column].to_numpy()}).to_dict()["splits"] == named
        assert foldwise.split(features, y).to_dict()["splits"] != named


def test_times_in_a_zone_are_ordered_by_the_moment():
    moments = pd.date_range("2024-10-27", periods=20, freq="10min", tz="UTC").tz_convert("Europe/Berlin")
    _, test = foldwise.split(
        {"when": pd.Series(moments), "y": np.arange(20.0)}, time="when", cv="holdout:test=0.5"
    )[0]
    assert test.tolist() == list(range(10, 20))


def test_long_identifiers_stay_distinct():
    data = {"who": 2**60 + np.arange(40) // 2, "y": np.arange(40) % 2}
    for form in (data, pd.DataFrame(data).convert_dtypes(), pl.DataFrame(data)):
        assert len(foldwise.split(form, group="who", cv="loo")) == 20


@pytest.mark.parametrize(
    "features",
    [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X.astype(">f8"),
        X.tolist(),
        X.astype(object),
        X.astype(str),
    ],
    ids=["fortran", "strided", "big-endian", "lists", "objects", "text"],
)
def test_any_layout_of_an_array_gives_one_result(features, settled):
    assert settled(foldwise.compare(features, Y.tolist(), **QUICK)) == settled(
        foldwise.compare(X, Y, **QUICK)
    )


def test_rows_without_a_label_are_set_aside_and_keep_their_places():
    y = np.where(np.arange(150) < 10, np.nan, Y)
    result = foldwise.compare(X, y, **QUICK)
    assert "missing_target" in [finding["code"] for finding in result.findings]
    assert set(result.to_pandas("predictions").row) == set(range(11, 151))
    assert sorted(np.concatenate(foldwise.split(X, y)[0])) == list(range(10, 150))


def test_mixed_types_are_read_as_in_a_file():
    cells = X.astype(object)
    cells[3, 0], cells[4, 0] = "unknown value", None
    found = foldwise.check(cells, [label or "zero" for label in Y.tolist()]).to_dict()
    assert found["data"]["classes"] == {"1": 50, "2": 50, "zero": 50}
    assert (found["data"]["missing_cells"], found["data"]["categorical"]) == (2, [])


@pytest.mark.parametrize(
    ("arguments", "options", "kind", "words"),
    [
        ((X[:, 0], Y), {}, ValueError, "shape"),
        ((X.reshape(150, 2, 2), Y), {}, ValueError, "shape"),
        ((X, Y[:-1]), {}, ValueError, "149 rows"),
        ((X[:0], Y[:0]), {}, ValueError, "no rows"),
        ((X, np.full(150, np.nan)), {}, ValueError, "no row has a value"),
        ((X + 1j, Y), {}, TypeError, "complex"),
        ((sparse.csr_array(X), Y), {}, TypeError, "sparse"),
        ((None,), {}, ValueError, "NoneType"),
        (({"a": [1, 2], "b": [1]},), {}, ValueError, "rows"),
        (("absent.csv",), {}, ValueError, "absent.csv"),
        (("sample:iris", Y), {}, TypeError, "path"),
        (("sample:iris", "species"), {}, TypeError, "target="),
        ((X, Y), {"target": "x0"}, TypeError, "not both"),
        ((X,), {"target": 1}, TypeError, "by its name"),
        ((X, Y), {"sheet": "one"}, ValueError, "options of a file"),
        ((X, Y), {"modles": []}, TypeError, "modles"),
        ((X, Y), {"models": []}, ValueError, "empty"),
        ((X, Y), {"models": [GaussianNB]}, TypeError, "fit and predict"),
        ((X, Y), {"models": "boosting"}, ValueError, "no model"),
        ((X, Y), {"cv": [([0], [1])]}, TypeError, "specs"),
        ((X, Y), {"seed": -1}, ValueError, "seed"),
        ((X, Y), {"threads": 0}, ValueError, "threads"),
        ((X, Y), {"refit": "no"}, TypeError, "refit"),
        ((X, Y), {"target": None, "drop": "z", "lang": "zh"}, ValueError, "没有列"),
    ],
)
def test_bad_input_gets_an_ordinary_exception(arguments, options, kind, words):
    with pytest.raises(kind, match=words):
        foldwise.compare(*arguments, **{"lang": "en"} | options)


def test_the_frames_hold_what_the_files_hold(patients, tmp_path):
    result = foldwise.compare(patients, models=["svm", "knn"], cv=["holdout", 3])
    result.save(tmp_path)
    saved = pd.read_csv(tmp_path / "predictions.csv")
    pd.testing.assert_frame_equal(result.to_pandas("predictions"), saved, check_dtype=False)
    assert result.to_polars("predictions")["prediction"].to_list() == saved.prediction.tolist()
    knn = saved[(saved.model == "knn") & (saved.cv == "kfold:k=3")]
    scores = result.to_pandas().set_index(["model", "cv"]).loc["knn", "kfold:k=3"]
    assert scores.accuracy_low < scores.accuracy == pytest.approx((knn.truth == knn.prediction).mean())
    assert result.to_polars().shape == result.to_pandas().shape


def test_a_notebook_gets_the_report_with_the_users_text_escaped():
    result = foldwise.compare({"x": X[:, 2], "<b>y</b>": Y}, **QUICK)
    framed = result._repr_html_()
    assert html.unescape(framed.split('srcdoc="')[1].split('"')[0]) == result.to_html()
    assert "<svg" in result.to_html() and "<b>y</b>" not in result.to_html()


def test_a_test_set_is_scored_and_audited():
    result = foldwise.compare(X[::2], Y[::2], test=(X[1::2], Y[1::2]), models="nb", cv=3)
    expected = GaussianNB().fit(X[::2], Y[::2]).score(X[1::2], Y[1::2])
    assert result.to_dict()["test"]["metrics"]["accuracy"]["value"] == pytest.approx(expected)
    found = foldwise.check(X, Y, test=(X[::3], Y[::3]))
    assert "train_test_overlap" in [finding["code"] for finding in found.findings]


def test_splits_serve_as_a_cv_and_are_those_of_compare(tmp_path):
    splits = foldwise.split(X, Y, cv=5, seed=1)
    listed = foldwise.compare(X, Y, models="nb", cv=5, seed=1).to_dict()["results"][0]["splits"]
    assert_allclose(
        cross_val_score(GaussianNB(), X, Y, cv=splits), [one["metrics"]["accuracy"] for one in listed]
    )
    with pytest.raises(ValueError, match="150 rows"):
        splits.split(X[1:])
    assert splits.save(tmp_path) == [tmp_path / "folds.csv"]
    assert len(foldwise.split(X, Y, cv="holdout:validation=0.2").validation()) == 30
