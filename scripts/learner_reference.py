"""Writes what scikit-learn predicts on small generated tables, for the learners' tests.

Run from the repository's root, with scikit-learn 1.9 installed.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold, ParameterGrid
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

OUTPUT = Path("crates/foldwise-learn/tests/learners/reference.json")
FOLDS = KFold(3, shuffle=True, random_state=42)
SCORED_ROWS = 8


def make_tables() -> dict:
    random = np.random.default_rng(2)

    def table(rows: int, columns: int, classes: int) -> tuple:
        x = random.normal(size=(rows, columns))
        signal = x[:, 0] + 0.7 * x[:, 1] * x[:, 2] + 0.5 * x[:, 3] + 0.4 * random.normal(size=rows)
        cuts = np.quantile(signal, [0.65] if classes == 2 else [0.3, 0.55])
        y = np.digitize(signal, cuts) if classes else (3 * signal).round(3)
        return ((x + 1) * np.linspace(1, 5, columns)).round(4), y

    tables = {"two": table(120, 4, 2), "three": table(120, 4, 3), "numbers": table(90, 4, 0)}
    tables |= {"wide": table(24, 30, 3), "wide numbers": table(24, 30, 0)}
    x, y = table(90, 4, 2)
    tables["gaps"] = (np.where(random.random(x.shape) < 0.1, np.nan, x), y)
    for name, classes in [("collinear", 3), ("collinear numbers", 0)]:
        x, y = table(60, 4, classes)
        tables[name] = (np.c_[x, x[:, 0] + x[:, 1]], y)
    x, y = table(90, 4, 2)
    tables["levels"] = (np.array([np.digitize(c, np.quantile(c, [0.3, 0.6])) for c in x.T]).T, y)
    x = random.uniform(50, 230, size=(90, 1)).round(1)
    tables["curve"] = (x, (3000 / x[:, 0] + random.normal(size=90)).round(3))
    tables |= {"wider": table(24, 40, 3), "wider two": table(24, 100, 2)}
    for name in ["wide", "wide numbers"]:
        x, y = tables[name]
        tables[f"{name} with copies"] = (np.r_[x[:15], x[:3]], y[:18])
    return tables


def scaled(model, scaler=StandardScaler, before=(), after=()) -> Pipeline:
    return Pipeline([*before, ("scale", scaler() if scaler else "passthrough"), *after, ("model", model)])


def powers(degree: int) -> list:
    return [("powers", PolynomialFeatures(degree, include_bias=False))]


def tuned(model, **grid) -> GridSearchCV:
    grid = {f"model__{key}": values for key, values in grid.items()}
    scoring = "accuracy" if hasattr(model, "predict_proba") or isinstance(model, SVC) else None
    folds = KFold(5, shuffle=True, random_state=42)
    return GridSearchCV(scaled(model), grid, cv=folds, scoring=scoring or "neg_root_mean_squared_error")


def logistic(**keys) -> LogisticRegression:
    return LogisticRegression(tol=1e-10, max_iter=10_000, solver="newton-cg", **keys)


class ByQR(LinearRegression):
    def fit(self, x, y):
        q, r = np.linalg.qr(np.c_[np.ones(len(x)), x])
        solution = np.linalg.solve(r, q.T @ y)
        self.intercept_, self.coef_ = solution[0], solution[1:]
        return self


def classifiers() -> list:
    tree = DecisionTreeClassifier
    return [
        ("tree:max_splits=4,min_leaf=6", {}, tree(max_leaf_nodes=5, min_samples_leaf=6)),
        ("tree:criterion=entropy,max_depth=2", {}, tree(criterion="entropy", max_depth=2)),
        ("tree:max_depth=2", {"balance": "weights"}, tree(max_depth=2, class_weight="balanced")),
        ("knn", {}, scaled(KNeighborsClassifier())),
        ("knn:k=4", {"scale": "minmax"}, scaled(KNeighborsClassifier(4), MinMaxScaler)),
        ("knn:metric=manhattan,weights=distance", {}, scaled(KNeighborsClassifier(p=1, weights="distance"))),
        ("knn:k=1/3/9/15", {}, tuned(KNeighborsClassifier(), n_neighbors=[1, 3, 9, 15])),
        ("nb", {}, scaled(GaussianNB())),
        ("nb:smoothing=0.1", {"scale": "none"}, GaussianNB(var_smoothing=0.1)),
        ("nb", {"select": 2}, scaled(GaussianNB(), before=[("select", SelectKBest(f_classif, k=2))])),
        ("svm", {}, scaled(SVC())),
        ("svm", {"scale": "none"}, SVC()),
        ("svm:c=5,gamma=0.1", {"balance": "weights"}, scaled(SVC(C=5, gamma=0.1, class_weight="balanced"))),
        ("svm:kernel=linear", {}, scaled(SVC(kernel="linear", tol=1e-5))),
        (
            "svm:kernel=poly,coef0=1",
            {"scale": "minmax"},
            scaled(SVC(kernel="poly", coef0=1, tol=1e-5), MinMaxScaler),
        ),
        ("svm:c=0.1/1/10,gamma=0.03/0.3", {}, tuned(SVC(), C=[0.1, 1, 10], gamma=[0.03, 0.3])),
        ("logistic", {}, scaled(logistic())),
        ("logistic:c=0.1", {"balance": "weights", "scale": "none"}, logistic(C=0.1, class_weight="balanced")),
        ("logistic:degree=2", {}, scaled(logistic(), after=powers(2))),
        ("lda", {}, scaled(LinearDiscriminantAnalysis())),
        ("qda", {}, scaled(QuadraticDiscriminantAnalysis())),
        ("qda:reg=0.3", {}, scaled(QuadraticDiscriminantAnalysis(reg_param=0.3))),
    ]


def regressors() -> list:
    return [
        ("tree:max_splits=5,min_leaf=4", {}, DecisionTreeRegressor(max_leaf_nodes=6, min_samples_leaf=4)),
        ("knn:weights=distance", {}, scaled(KNeighborsRegressor(weights="distance"))),
        ("svm:c=3", {}, scaled(SVR(C=3))),
        ("svm:kernel=linear,epsilon=0.5", {}, scaled(SVR(kernel="linear", epsilon=0.5, tol=1e-5))),
        ("linear", {}, scaled(LinearRegression())),
        (
            "linear",
            {"select": 2},
            scaled(LinearRegression(), before=[("select", SelectKBest(f_regression, k=2))]),
        ),
        ("ridge:alpha=8", {}, scaled(Ridge(8))),
        ("ridge:degree=3", {}, scaled(Ridge(), after=powers(3))),
        ("ridge:alpha=0.1/10/100", {}, tuned(Ridge(), alpha=[0.1, 10, 100])),
    ]


def cases() -> list:
    def filled(model, strategy):
        return scaled(model, before=[("fill", SimpleImputer(strategy=strategy))])

    def one_hot(model):
        return scaled(model, lambda: OneHotEncoder(sparse_output=False))

    plain = {"logistic": logistic(), "lda": LinearDiscriminantAnalysis()}
    others = {"svm": SVC(), "knn": KNeighborsClassifier(), "nb": GaussianNB()}
    lines = {"linear": LinearRegression(), "ridge": Ridge()}
    return [
        *[(table, *case) for table in ["two", "three"] for case in classifiers()],
        *[("numbers", *case) for case in regressors()],
        *[
            (table, spec, {}, scaled(model))
            for table in ["wide", "wider", "wider two", "wide with copies", "collinear"]
            for spec, model in plain.items()
        ],
        *[
            (table, spec, {}, scaled(model))
            for table in ["wide numbers", "wide numbers with copies", "collinear numbers"]
            for spec, model in lines.items()
        ],
        *[
            ("gaps", spec, {"impute": how}, filled(model, how))
            for how in ["mean", "median"]
            for spec, model in (plain | others).items()
        ],
        *[("levels", spec, {}, one_hot(model)) for spec, model in (plain | {"svm": SVC()}).items()],
        *[
            ("curve", f"linear:degree={degree}", {}, scaled(ByQR(), after=powers(degree)))
            for degree in [2, 5, 10]
        ],
        ("gaps", "tree:max_depth=2,min_leaf=5", {}, DecisionTreeClassifier(max_depth=2, min_samples_leaf=5)),
        *[(table, "svm", {}, scaled(SVC())) for table in ["wider", "wider two"]],
        (
            "wider",
            "logistic:c=0.1",
            {"balance": "weights", "scale": "none"},
            logistic(C=0.1, class_weight="balanced"),
        ),
        ("wide", "logistic:degree=2", {}, scaled(logistic(), after=powers(2))),
        ("wider two", "svm:kernel=linear", {}, scaled(SVC(kernel="linear", tol=1e-5))),
        ("levels", "nb", {}, CategoricalNB()),
        ("two", "nb:threshold=0.3", {}, FixedThresholdClassifier(scaled(GaussianNB()), threshold=0.3)),
    ]


def scores(model, x: np.ndarray) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(x)
    if not hasattr(model, "decision_function"):
        return np.empty(0)
    decisions = model.decision_function(x)
    return np.c_[-decisions, decisions] if decisions.ndim == 1 else decisions


def predict(model, x: np.ndarray, y: np.ndarray) -> dict:
    """The values on every test row, the scores on the first few, and each search's winner."""
    splits = list(FOLDS.split(x))
    fitted = [clone(model).fit(x[train], y[train]) for train, _ in splits]
    values = np.concatenate([model.predict(x[test]) for model, (_, test) in zip(fitted, splits, strict=True)])
    searches = [model for model in fitted if isinstance(model, GridSearchCV)]
    return {
        "values": values.round(9).tolist(),
        "scores": scores(fitted[0], x[splits[0][1][:SCORED_ROWS]]).round(9).ravel().tolist(),
        "chosen": [
            list(ParameterGrid(search.param_grid)[search.best_index_].values()) for search in searches
        ],
        "inner_scores": [abs(search.best_score_) for search in searches],
    }


def no_tie_decides(tree, x: np.ndarray, y: np.ndarray) -> bool:
    """scikit-learn breaks ties between cuts by its seed, so a tie shows as seeds that disagree."""
    runs = [predict(clone(tree).set_params(random_state=seed), x, y) for seed in range(20)]
    return all(run == runs[0] for run in runs)


def main() -> None:
    tables, lines = make_tables(), []
    for name, (x, y) in tables.items():
        columns = [[None if np.isnan(cell) else cell for cell in column] for column in x.T.tolist()]
        lines.append({"table": name, "columns": columns, "target": y.tolist()})
    for table, spec, settings, model in cases():
        if spec.startswith("tree") and not no_tie_decides(model, *tables[table]):
            print(f"left out, since a tie decides: {spec} on {table}")
            continue
        lines.append({"table": table, "spec": spec, **settings, **predict(model, *tables[table])})
    OUTPUT.write_text("[\n" + ",\n".join(json.dumps(line, separators=(",", ":")) for line in lines) + "\n]\n")


if __name__ == "__main__":
    main()
