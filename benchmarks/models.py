"""Time `foldwise compare` beside the fastest peer of each model, on the same splits and cores.

    python benchmarks/models.py cells [FILE.csv | ROWSxFEATURESxCLASSES ...]
    python benchmarks/models.py reference [FILE.csv]
    python benchmarks/models.py tuning [FILE.csv]
    python benchmarks/models.py predict [FILE.csv]

Build first with `cargo build --release --bins --examples`. Needs Linux, pandas, scikit-learn and
scikit-learn-intelex.
A table such as 1500x5x2 is generated; 0 classes make a regression. The command is timed as a whole
process, reading included. `cells` also times the Rust library and, if installed, the Python package.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from sklearn.datasets import make_classification, make_regression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

REFERENCE_MODELS = ["tree", "knn", "nb", "svm", "forest"]
REFERENCE_SCHEMES = ["holdout:test=0.2,repeats=5", "kfold:k=10", "loo"]
SAMPLED_ROWS = 100
HEADINGS = ["Data", "Model", "Scheme", "Command, s", "Learner alone, s", "Rust, s", "Python, s"]
HEADINGS += ["Fastest peer, s", "Times faster", "Score", "Peer's score"]


class Bench:
    """One table, and the ways to run it."""

    def __init__(self, name: str, arguments: argparse.Namespace, folder: Path) -> None:
        self.name, self.arguments = Path(name).stem, arguments
        self.path = name if Path(name).exists() else generate(name, folder)
        self.roles = ["--group", arguments.group] if arguments.group else []
        self.problem = peers.Problem.read(self.path, json.loads(self.run("check", "--json"))["data"])
        self.problem.select, self.problem.balanced = arguments.select, arguments.balance == "weights"
        self.options = ["--balance", arguments.balance]
        self.options += ["--select", str(arguments.select)] if arguments.select else []

    def command(self, *words: str) -> list[str]:
        """The command line for a subcommand and its options."""
        threads = str(self.arguments.threads)
        return [self.arguments.command, words[0], self.path, *self.roles, "--threads", threads, *words[1:]]

    def run(self, *words: str) -> bytes:
        """Run the command and return what it printed."""
        return subprocess.run(self.command(*words), capture_output=True, check=True).stdout

    def peer(self, model: str, scheme: str) -> peers.Timing:
        """The fastest peer on the splits that foldwise makes."""
        rows = np.arange(len(self.problem.y))
        if scheme == "loo" and not self.roles:
            sample = np.random.default_rng(0).permutation(rows)[:SAMPLED_ROWS]
            splits, count = [(np.delete(rows, row), np.array([row])) for row in sample], len(rows)
        else:
            listed = json.loads(self.run("split", "--cv", scheme, "--json"))["splits"]
            splits = [(np.array(split["train"]) - 1, np.array(split["test"]) - 1) for split in listed]
            count = len(splits)
        return peers.fastest(
            model, self.problem, splits, count, self.arguments.threads, self.arguments.patience
        )


def generate(shape: str, folder: Path) -> str:
    """Write a table of ROWSxFEATURESxCLASSES."""
    rows, features, classes = map(int, shape.split("x"))
    useful = max(features // 2, min(features, 4))
    if classes:
        x, y = make_classification(
            rows,
            features,
            n_informative=useful,
            n_redundant=0,
            n_classes=classes,
            flip_y=0.05,
            random_state=0,
        )
    else:
        x, y = make_regression(rows, features, n_informative=useful, noise=30, random_state=0)
    pd.DataFrame(x.round(5)).add_prefix("x").assign(y=y).to_csv(folder / f"{shape}.csv", index=False)
    return str(folder / f"{shape}.csv")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The median seconds of as many runs as fit in half a second, and the last result."""
    seconds: list[float] = []
    while sum(seconds) < 0.5 and len(seconds) < 21:
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def rust_seconds(bench: Bench, model: str, scheme: str) -> str:
    """What the same cell takes through the Rust library."""
    example = Path(bench.arguments.command).parent / "examples" / "time"
    words = [str(example), bench.path, model, scheme, str(bench.arguments.threads), *bench.roles[1:]]
    return f"{float(subprocess.run(words, capture_output=True, check=True).stdout):.3g}"


def python_seconds(bench: Bench, model: str, scheme: str) -> str:
    """What the same cell takes through the Python package, if that is installed."""
    if importlib.util.find_spec("foldwise") is None:
        return ""
    import foldwise

    keys = {"group": bench.arguments.group, "threads": bench.arguments.threads, "audit": False}
    return f"{timed(lambda: foldwise.compare(bench.path, models=[model], cv=[scheme], **keys))[0]:.3g}"


def cells(benches: list[Bench], arguments: argparse.Namespace) -> None:
    """Print a row for each table, model and scheme, then each scheme's summary."""
    ratios = defaultdict(list)
    print("| " + " | ".join(HEADINGS) + " |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for bench, scheme, model in ((b, s, m) for b in benches for s in arguments.cv for m in arguments.models):
        if not peers.suits(model, bench.problem):
            continue
        words = ["compare", "--no-audit", "--json", "--model", model, "--cv", scheme, *bench.options]
        try:
            seconds, printed = timed(lambda bench=bench, words=words: bench.run(*words))
        except subprocess.CalledProcessError:
            print(f"| {bench.name} | {model} | {scheme} | fails | | | | | | | |")
            continue
        result, peer = json.loads(printed)["results"][0], bench.peer(model, scheme)
        score = result["metrics"]["accuracy" if bench.problem.classes else "rmse"]["value"]
        ratios[scheme].append(peer.seconds / seconds)
        row = [bench.name, model, scheme, f"{seconds:.3g}", f"{result['seconds']:.2g}"]
        is_timed = seconds < 1 and not (arguments.select or bench.problem.balanced)
        row += [timer(bench, model, scheme) if is_timed else "" for timer in (rust_seconds, python_seconds)]
        row += [
            f"{peer.seconds:.3g} ({peer.peer})",
            f"{ratios[scheme][-1]:.1f}",
            f"{score:.3f}",
            "" if peer.score is None else f"{peer.score:.3f}",
        ]
        print("| " + " | ".join(row) + " |", flush=True)
    for scheme, own in ratios.items():
        print(f"\n{scheme}: geometric mean {statistics.geometric_mean(own):.1f}, least {min(own):.1f}")


def reference(benches: list[Bench], _: argparse.Namespace) -> None:
    """Print the default command's time and memory beside the sum of each model's fastest peer."""
    for bench in benches:
        seconds = statistics.median(timed(lambda bench=bench: bench.run("compare"))[0] for _ in range(5))
        peer = sum(
            bench.peer(model, scheme).seconds for model in REFERENCE_MODELS for scheme in REFERENCE_SCHEMES
        )
        # GNU time is a small parent, and a child's peak memory is never below its parent's.
        weighed = subprocess.run(
            ["/usr/bin/time", "-f", "%M", *bench.command("compare")], capture_output=True, check=True
        )
        megabytes = int(weighed.stderr.split()[-1]) * 1024 / 1e6
        print(
            f"{bench.name}: {seconds:.3f} s and {megabytes:.0f} MB; "
            f"peers {peer:.1f} s; {peer / seconds:.0f} times faster"
        )


def tuning(benches: list[Bench], arguments: argparse.Namespace) -> None:
    """Print nested 10 x 5 tuning beside GridSearchCV inside cross_val_score."""
    grids = {
        "svm": {"C": [0.01, 0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1, 1]},
        "knn": {"n_neighbors": list(range(1, 30, 2))},
    }
    folds = [StratifiedKFold(k, shuffle=True, random_state=42) for k in (5, 10)]
    for bench, (model, grid) in ((bench, entry) for bench in benches for entry in grids.items()):
        keys = (
            f"{key.replace('n_neighbors', 'k')}={'/'.join(map(str, values))}" for key, values in grid.items()
        )
        words = [
            "compare",
            "--no-audit",
            "--json",
            "--metric",
            "accuracy",
            "--cv",
            "kfold",
            "--model",
            f"{model}:{','.join(keys)}",
        ]
        seconds, printed = timed(lambda bench=bench, words=words: bench.run(*words))
        pipeline = make_pipeline(StandardScaler(), next(peers.makers(model, bench.problem, 1))[1]())
        search = GridSearchCV(
            pipeline, {f"{pipeline.steps[1][0]}__{key}": own for key, own in grid.items()}, cv=folds[0]
        )
        start = time.perf_counter()
        scores = cross_val_score(
            search, bench.problem.x, bench.problem.y, cv=folds[1], n_jobs=arguments.threads
        )
        peer, accuracy = (
            time.perf_counter() - start,
            json.loads(printed)["results"][0]["metrics"]["accuracy"]["value"],
        )
        print(
            f"{bench.name}, {model}: {seconds:.3g} s, accuracy {accuracy:.4f}; "
            f"scikit-learn {peer:.3g} s, {scores.mean():.4f}; {peer / seconds:.0f} times faster"
        )


def predict(benches: list[Bench], arguments: argparse.Namespace) -> None:
    """Print `foldwise predict` on the training file beside a peer that reads it, predicts and writes CSV."""
    for bench, model in ((b, m) for b in benches for m in arguments.models if peers.suits(m, b.problem)):
        with tempfile.TemporaryDirectory() as folder:
            saved = f"{folder}/model"
            bench.run("fit", "--model", model, "--out", saved)
            words = [arguments.command, "predict", saved, bench.path, "--threads", str(arguments.threads)]
            seconds = timed(partial(subprocess.run, words, capture_output=True, check=True))[0]
        ways = peers.predictors(model, bench.problem, bench.path, arguments.threads)
        peer = min(timed(way)[0] for way in ways)
        print(f"{bench.name}, {model}: {seconds:.3g} s; peer {peer:.3g} s; {peer / seconds:.1f} times faster")


def main() -> None:
    """Run the benchmark that the arguments name."""
    jobs = {job.__name__: job for job in (cells, reference, tuning, predict)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("tables", nargs="*", default=["1500x5x2"])
    parser.add_argument("--models", nargs="+", default=list(peers.ESTIMATORS), choices=peers.ESTIMATORS)
    parser.add_argument("--cv", nargs="+", default=["kfold:k=10", "loo"])
    parser.add_argument("--group", help="a column of groups, in every table")
    parser.add_argument("--select", type=int, help="how many features each split keeps, in `cells`")
    parser.add_argument("--balance", default="none", choices=["none", "weights"], help="in `cells`")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--patience", type=float, default=2, help="seconds that a peer runs in each cell")
    parser.add_argument("--command", default=str(Path(__file__).parent.parent / "target/release/foldwise"))
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(arguments.threads):
        jobs[arguments.job]([Bench(name, arguments, Path(folder)) for name in arguments.tables], arguments)


if __name__ == "__main__":
    main()
