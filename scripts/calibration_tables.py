"""Sums up the calibration simulation's CSV as the Markdown tables of docs/methods.md.

Usage: python scripts/calibration_tables.py benchmarks/calibration.csv
"""

import sys

import pandas as pd
from scipy.stats import binom

LEAST_COVERAGE = 0.93
MOST_FALSE_ALARMS = 0.06
# A cell is named when a method that just met the target would do as badly less often than this.
SIMULATION_ERROR = 0.025
METRICS = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "f1": "F1", "auc": "AUC"}


def population(cell: pd.Series) -> str:
    groups = f" in {cell.rows // cell.group_size} groups" if cell.group_size > 1 else ""
    classes = "even" if cell.positive_share == 0.5 else f"{cell.positive_share:.0%} positive"
    return f"{cell.rows:,} rows{groups}, {classes}"


def figures(cells: pd.DataFrame) -> str:
    if cells.empty:
        return "none given"
    mean = cells[["coverage", "width", "false_alarms", "power"]].mean()
    coverage, false_alarms, power = 100 * mean[["coverage", "false_alarms", "power"]]
    return f"{coverage:.1f} / {mean.width:.2f} / {false_alarms:.1f} / {power:.0f}"


def print_table(cells: pd.DataFrame, by: str, title: str) -> None:
    print(f"| {title} | {' | '.join(METRICS.values())} |\n{'|---' * (1 + len(METRICS))}|")
    for name, part in cells.groupby(by, sort=False):
        columns = " | ".join(figures(part[part.metric == metric]) for metric in METRICS)
        print(f"| {name} | {columns} |")
    print()


def print_shortfalls(cells: pd.DataFrame) -> None:
    covered = (cells.coverage * cells.intervals).round()
    alarms = (cells.false_alarms * cells.tests).round()
    too_narrow = binom.cdf(covered, cells.intervals, LEAST_COVERAGE) < SIMULATION_ERROR
    too_eager = binom.sf(alarms - 1, cells.tests, MOST_FALSE_ALARMS) < SIMULATION_ERROR
    short = cells[too_narrow | too_eager]
    print(f"{len(short)} of {len(cells)} cells fall short by more than simulation error.\n")
    print("| Data | Scheme | Model | Metric | Coverage, % | False alarms, % | Tests |")
    print("|---" * 7 + "|")
    for cell in short.itertuples():
        where = f"{cell.data} | {cell.cv} | {cell.model} | {METRICS[cell.metric]}"
        print(f"| {where} | {100 * cell.coverage:.1f} | {100 * cell.false_alarms:.1f} | {cell.tests} |")


def main() -> None:
    cells = pd.read_csv(sys.argv[1])
    cells["data"] = cells.apply(population, axis=1)
    cells["cv"] = "`" + cells.cv + "`"
    for by, title in [("cv", "Scheme"), ("data", "Data"), ("model", "Model")]:
        print_table(cells, by, title)
    print_shortfalls(cells)


if __name__ == "__main__":
    main()
