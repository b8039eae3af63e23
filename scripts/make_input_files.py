"""Write the binary files that the readers' tests open, each with another project's writer.

Needs odfpy, openpyxl, pandas, pyarrow, scipy and xlwt.
"""

import datetime as dt
import struct
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from scipy import io, sparse

FOLDER = Path(__file__).parent.parent / "crates" / "foldwise-io" / "tests" / "io" / "files"
NAMES = ["dose", "age", "outcome"]
ROWS = [[0.5, 31, "well"], [1.25, 45, "ill"], [2.0, 28, "well"], [0.0, 60, "ill"]]
FEATURES = np.array([row[:2] for row in ROWS])
LABELS = np.array([[row[2]] for row in ROWS], dtype=object)


def write_workbooks() -> None:
    """Write the table behind a description sheet, under a title, with notes and a total."""
    book = openpyxl.Workbook()
    book.active.title = "About"
    book.active.append(["A trial", "of four patients"])
    sheet = book.create_sheet("数据")
    for row in [
        ["Trial results"],
        [],
        NAMES,
        [*ROWS[0], None, "a note"],
        *ROWS[1:],
        ["Total", 164],
    ]:
        sheet.append([None, *row])
    sheet = book.create_sheet("Kinds")
    sheet.append(["day", "mixed", "flag"])
    sheet.append([dt.date(2024, 3, 5), "#DIV/0!", True])
    sheet.append([dt.datetime(2024, 3, 6, 12, 30), "1,200", False])
    book.save(FOLDER / "trial.xlsx")

    old_book = xlwt.Workbook()
    old_sheet = old_book.add_sheet("Data")
    for row, cells in enumerate([NAMES, *ROWS]):
        for column, cell in enumerate(cells):
            old_sheet.write(row, column, cell)
    old_book.save(FOLDER / "trial.xls")
    pd.DataFrame(ROWS, columns=NAMES).to_excel(FOLDER / "trial.ods", index=False)


def write_merged_cells() -> None:
    """Write the table under a header of two rows, with each ward and a note merged over their rows."""
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["ward", "measured", None, "outcome"], [None, *NAMES[:2], None]]:
        sheet.append(row)
    for ward, row in zip(["east", None, "west", None] * 3, ROWS * 3, strict=True):
        sheet.append([ward, *row])
    sheet["F1"] = "a note"
    wards = [f"A{top}:A{top + 1}" for top in range(1, 14, 2)]
    for cells in [*wards, "B1:C1", "D1:D2", "F1:F14"]:
        sheet.merge_cells(cells)
    book.save(FOLDER / "merged.xlsx")


def write_parquet() -> None:
    """Write the table with a pandas index, and one column of each awkward type."""
    pd.DataFrame(ROWS, columns=NAMES, index=[7, 3, 9, 4]).to_parquet(FOLDER / "indexed.parquet")
    coded = {"region": pd.Categorical(["01", "2"]), "grade": pd.Categorical([3, 1]), "dose": [1, 2]}
    pd.DataFrame(coded).to_parquet(FOLDER / "categories.parquet")
    kinds = {
        "decimal": pa.array([Decimal("-1.10"), None], pa.decimal128(38, 18)),
        "day": pa.array([dt.date(2024, 3, 5), None]),
        "moment": pa.array([1_709_641_800_250_000_000, None], pa.timestamp("ns")),
        "long": pa.array([2**63 + 1, 2**63 + 2], pa.uint64()),
        "half": pa.array(np.array([0.5, 2], np.float16)),
        "list": pa.array([[1], [2, 3]]),
        "flag": pa.array([None, True]),
    }
    pq.write_table(
        pa.table(kinds),
        FOLDER / "kinds.parquet",
        compression="zstd",
        store_schema=False,
    )


def element(kind: int, data: bytes) -> bytes:
    """Return one element of a MAT-file, padded to eight bytes."""
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def write_matlab() -> None:
    """Write the table in each way that MATLAB users keep one, and the stub of a table object."""
    files = {
        "plain": {"y": LABELS, "X": FEATURES, "seed": 1},
        "sparse": {
            "X": sparse.csc_matrix(FEATURES),
            "y": np.array(["well", "ill", "well", "ill"]),
        },
        "sideways": {"data": {"X": FEATURES.T, "y": LABELS.T}},
        "cells": {"raw": np.array([NAMES, *ROWS], dtype=object)},
        "two_sets": {
            "X": FEATURES,
            "y": LABELS,
            "Xtest": FEATURES + 1,
            "ytest": LABELS,
        },
    }
    for name, variables in files.items():
        io.savemat(FOLDER / f"{name}.mat", variables, do_compression=name == "plain")
    names = b"".join(element(1, name) for name in [b"T", b"MCOS", b"table"])
    header = (FOLDER / "plain.mat").read_bytes()[:128]
    (FOLDER / "object.mat").write_bytes(header + element(14, element(6, struct.pack("<II", 17, 0)) + names))


if __name__ == "__main__":
    write_workbooks()
    write_merged_cells()
    write_parquet()
    write_matlab()
