"""Makes the reference values for the metrics, intervals and paired tests.

Needs scikit-learn, SciPy, statsmodels, mlxtend, baycomp and MLstatkit.
Usage: python scripts/scoring_reference.py
"""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from baycomp import CorrelatedTTest
from MLstatkit import Delong_test
from mlxtend.evaluate import combined_ftest_5x2cv, paired_ttest_5x2cv
from scipy import special, stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

OUT = Path(__file__).parents[1] / "crates/foldwise-core/tests/core/reference/scoring.json"
ROWS = 120
Array = np.ndarray
rng = np.random.default_rng(7)


def probabilities(truth: Array, classes: int, signal: float) -> Array:
    """Multiples of 1/32, so that there are ties and a row's sum is exactly one."""
    logits = signal * np.eye(classes)[truth] + rng.normal(size=(len(truth), classes))
    return np.array([rng.multinomial(32, shares) for shares in special.softmax(logits, axis=1)]) / 32


def classification(classes: int) -> dict:
    truth = rng.choice(classes, ROWS, p=special.softmax(-0.5 * np.arange(classes)))
    scores = probabilities(truth, classes, 1.3)
    guess = scores.argmax(axis=1)
    average = "binary" if classes == 2 else "macro"
    ranked = scores[:, 1] if classes == 2 else scores
    tables = metrics.multilabel_confusion_matrix(truth, guess)
    specificity = tables[:, 0, 0] / tables[:, 0].sum(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(truth, guess),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guess),
        "precision": metrics.precision_score(truth, guess, average=average),
        "recall": metrics.recall_score(truth, guess, average=average),
        "specificity": specificity[1] if classes == 2 else specificity.mean(),
        "f1": metrics.f1_score(truth, guess, average=average),
        **{
            f"{kind}_f1": metrics.f1_score(truth, guess, average=kind)
            for kind in ["macro", "micro", "weighted"]
        },
        "fbeta:beta=2": metrics.fbeta_score(truth, guess, beta=2, average=average),
        "fbeta:beta=0.5": metrics.fbeta_score(truth, guess, beta=0.5, average=average),
        "mcc": metrics.matthews_corrcoef(truth, guess),
        "kappa": metrics.cohen_kappa_score(truth, guess),
        "auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr"),
        "average_precision": metrics.average_precision_score(truth, ranked),
        "log_loss": metrics.log_loss(truth, scores),
        "brier": metrics.brier_score_loss(truth, scores),
        "error_rate": metrics.zero_one_loss(truth, guess),
    }
    return {"classes": classes, "truth": truth, "scores": scores.ravel(), "expected": expected}


def jackknife(statistic: Callable[[Array], float]) -> Array:
    """The infinitesimal jackknife, from nudging each of scikit-learn's sample weights in turn."""
    return np.array([(statistic(1 + nudge) - statistic(1 - nudge)) / 2e-5 for nudge in 1e-5 * np.eye(ROWS)])


def jackknife_error(statistic: Callable[[Array], float]) -> float:
    return float(np.linalg.norm(jackknife(statistic)))


def on_log_scale(value: float, pulls: Array) -> Array:
    """Normal below; above, with two more of the largest pull, and Student's t by the pulls' kurtosis."""
    low = value * np.exp(stats.norm.ppf(0.025) * np.linalg.norm(pulls) / value)
    critical = stats.t.ppf(0.975, ROWS / (1 + max(stats.kurtosis(pulls), 0)))
    raised = value + 2 * pulls.max()
    return np.array([low, raised * np.exp(critical * np.linalg.norm([*pulls, 2 * pulls.max()]) / raised)])


def regression() -> dict:
    truth = rng.normal(50, 10, ROWS).round(1)
    guess = (0.8 * truth + rng.normal(10, 6, ROWS)).round(1)
    expected = {
        "rmse": metrics.root_mean_squared_error(truth, guess),
        "mse": metrics.mean_squared_error(truth, guess),
        "mae": metrics.mean_absolute_error(truth, guess),
        "r2": metrics.r2_score(truth, guess),
    }
    mse = on_log_scale(expected["mse"], ((truth - guess) ** 2 - expected["mse"]) / ROWS)
    r2_pulls = jackknife(lambda weights: metrics.r2_score(truth, guess, sample_weight=weights))
    r2 = 1 - on_log_scale(1 - expected["r2"], -r2_pulls)[::-1]
    intervals = {"mse": mse, "rmse": np.sqrt(mse), "r2": r2}
    return {"classes": 0, "truth": truth, "values": guess, "expected": expected, "intervals": intervals}


def wilson(share: float, rows: float, critical: float = stats.norm.ppf(0.975)) -> list[float]:
    return list(proportion_confint(share * rows, rows, 2 * stats.norm.sf(critical), "wilson"))


def clustered(right: list[Array], clusters: Array, inflation: float) -> dict:
    """The interval of the first model and its test against the second, by cluster-robust least squares."""

    def error(values: Array) -> float:
        fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": clusters})
        return fit.bse[0] * np.sqrt(inflation)

    t, share, gain = stats.t(len(set(clusters)) - 1), right[0].mean(), right[0] - right[1]
    interval = wilson(share, share * (1 - share) / error(right[0]) ** 2, t.ppf(0.975))
    return {"interval": interval, "p": 2 * t.sf(abs(gain.mean()) / error(gain))}


def five_by_two(test: Callable, right: list[Array], halves: Array) -> float:
    """mlxtend draws its own splits, so it is handed each fold's accuracy in turn."""
    turns = iter([model[half == fold].mean() for half in halves for fold in (0, 1) for model in right[:2]])
    stub = DummyClassifier()
    return test(stub, stub, np.zeros((4, 1)), np.zeros(4), scoring=lambda *_: next(turns))[1]


def winners_score(right: Array) -> float:
    """Bootstrap bias correction as Tsamardinos et al. (2018) state it."""
    draws = rng.multinomial(ROWS, np.full(ROWS, 1 / ROWS), 20_000)
    winners = (draws @ right.T + rng.uniform(0, 0.1, (len(draws), len(right)))).argmax(axis=1)
    return float(
        np.mean([right[winner][draw == 0].mean() for winner, draw in zip(winners, draws, strict=True)])
    )


def statistics() -> dict:
    truth = (rng.random(ROWS) < 0.4).astype(int)
    scores = [probabilities(truth, 2, signal)[:, 1] for signal in (1.5, 0.6, 1.5)]
    guesses = [(score > 0.5).astype(int) for score in scores]
    right = [(guess == truth).astype(float) for guess in guesses]
    pairs = [(0, 1), (0, 2), (1, 2)]
    exact = [mcnemar(metrics.confusion_matrix(right[a], right[b]), exact=True).pvalue for a, b in pairs]
    rows = np.arange(ROWS)
    per_fold = [np.array([model[rows % 10 == fold].mean() for fold in range(10)]) for model in right[:2]]
    posterior = CorrelatedTTest(*per_fold)
    halves = np.array([rng.permutation(rows % 2) for _ in range(5)])

    def by_jackknife(metric: Callable, answers: list[Array]) -> float:
        def difference(weights: Array) -> float:
            first, second = (metric(truth, answer, sample_weight=weights) for answer in answers[:2])
            return first - second

        return jackknife_error(difference)

    statistic = Delong_test(truth, scores[0], scores[1])[0]
    auc_gain = metrics.roc_auc_score(truth, scores[0]) - metrics.roc_auc_score(truth, scores[1])
    return {
        "truth": truth,
        "scores": scores,
        "halves": halves,
        "wilson": wilson(right[0].mean(), ROWS),
        "wilson_recall": wilson(right[0][truth == 1].mean(), truth.sum()),
        "wilson_half": wilson(right[0].mean(), ROWS / 2),
        "mcnemar": exact,
        "holm": multipletests(exact, method="holm")[1],
        "doubled": 2 * stats.t.sf(abs(stats.ttest_rel(*right[:2]).statistic) / np.sqrt(2), ROWS - 1),
        "groups": clustered(right, rows // 4, 2),
        "time": clustered([model[20:] for model in right], rows[20:] // 20, 1 + (1 + 50 / 70) / 2),
        "corrected_t": 2 * stats.t.sf(abs(posterior.mean) / np.sqrt(posterior.var), posterior.df),
        "five_by_two": five_by_two(paired_ttest_5x2cv, right, halves),
        "five_by_two_f": five_by_two(combined_ftest_5x2cv, right, halves),
        "standard_errors": {
            "auc": abs(auc_gain / statistic),
            "average_precision": by_jackknife(metrics.average_precision_score, scores),
            "brier": by_jackknife(metrics.brier_score_loss, scores),
            "f1": by_jackknife(metrics.f1_score, guesses),
            "balanced_accuracy": by_jackknife(metrics.balanced_accuracy_score, guesses),
            "mcc": by_jackknife(metrics.matthews_corrcoef, guesses),
            "kappa": by_jackknife(metrics.cohen_kappa_score, guesses),
        },
        "winners_score": winners_score(np.array(right)),
    }


def main() -> None:
    reference = {"metrics": [classification(2), classification(4), regression()], "statistics": statistics()}
    OUT.write_text(json.dumps(reference, default=lambda array: array.tolist(), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
