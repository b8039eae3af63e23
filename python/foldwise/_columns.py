"""One column of a frame or an array, as the numbers or the words that the library types like a file's."""

from __future__ import annotations

import datetime
import re
import sys
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from foldwise._native import _Column

# Whole numbers past this, such as long identifiers, would merge as floats.
_EXACT_INTEGERS = 2**53

_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")

_NUMBERS = {float, np.float64, int, type(None)}


@dataclass(frozen=True)
class Column:
    """Floats, or for each row an index into `distinct`, with -1 for a missing cell."""

    name: str
    cells: NDArray[Any]
    distinct: list[Any] | None = None
    is_categorical: bool = False
    # The categories from least to greatest, if they have an order.
    order: list[Any] | None = None

    def native(self) -> _Column:
        """The form that the native module reads."""
        if self.distinct is None:
            return self.name, np.require(self.cells, np.float64, ["C", "A", "E"])
        words = [spell(value) for value in self.distinct]
        return self.name, np.require(self.cells, np.int64, ["C", "A", "E"]), words, self.is_categorical

    @cached_property
    def originals(self) -> dict[str, Any]:
        """The user's own value for each word that the library knows it by."""
        words = {spell(value).strip(): value for value in self.distinct or []}
        # Text such as "01" is read as a number, and known by that number's spelling.
        numbers = {spell(float(word)): value for word, value in words.items() if _NUMBER.fullmatch(word)}
        return numbers | words

    def __len__(self) -> int:
        return len(self.cells)


def is_from(library: str, value: Any, kind: str) -> bool:
    """Whether `value` is a `kind` of `library`, which is not imported to find out."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def column(name: str, values: Any) -> Column:
    """The column that holds `values`: a series, an array or a list."""
    if is_from("pandas", values, "Series") or is_from("pandas", values, "Categorical"):
        return _from_pandas(name, sys.modules["pandas"].Series(values))
    if is_from("polars", values, "Series"):
        return _from_polars(name, values)
    array = as_array(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one value per row, but its shape is {array.shape}")
    if array.dtype.kind in "fiu" and _fits_floats(array):
        return Column(name, np.ma.filled(array.astype(np.float64), np.nan))
    if array.dtype.kind == "b" and not np.ma.isMaskedArray(array):
        is_later = array != array[:1]
        return Column(name, is_later.astype(np.int64), array[:1].tolist() + array[is_later][:1].tolist())
    if array.dtype.kind == "m":
        return Column(name, array / np.timedelta64(1, "s"))
    return _from_objects(name, (array.astype("M8[us]") if array.dtype.kind == "M" else array).tolist())


def as_array(values: Any) -> NDArray[Any]:
    """`values` as an array, in which numbers beside text stay numbers."""
    if hasattr(values, "toarray"):
        raise TypeError("sparse data is not supported; pass X.toarray()")
    if isinstance(values, np.ma.MaskedArray):
        return values
    array = np.asarray(values)
    was_made_text = array.dtype.kind in "US" and not isinstance(values, np.ndarray)
    return np.array(values, dtype=object) if was_made_text else array


def spell(value: Any) -> str:
    """`value` as a file would hold it."""
    if isinstance(value, datetime.datetime):
        moment = value.astimezone(datetime.timezone.utc).replace(tzinfo=None) if value.tzinfo else value
        return moment.isoformat(sep=" ")
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return value.decode() if isinstance(value, bytes) else str(value)


def _fits_floats(numbers: NDArray[Any]) -> bool:
    return numbers.dtype.kind == "f" or not ((numbers > _EXACT_INTEGERS) | (numbers < -_EXACT_INTEGERS)).any()


def _from_pandas(name: str, series: Any) -> Column:
    if getattr(series.dtype, "tz", None) is not None:
        series = series.dt.tz_convert(None)
    if isinstance(series.dtype, np.dtype):
        return column(name, series.to_numpy())
    if series.dtype.kind == "f" or (series.dtype.kind in "iu" and _fits_floats(series.dropna().to_numpy())):
        return Column(name, series.to_numpy(dtype=np.float64, na_value=np.nan))
    codes, distinct = series.factorize()
    order = list(series.cat.categories) if getattr(series.dtype, "ordered", False) else None
    return _checked(Column(name, codes, list(distinct), series.dtype.name == "category", order))


def _from_polars(name: str, series: Any) -> Column:
    polars = sys.modules["polars"]
    is_number = series.dtype.is_float() or series.dtype.is_integer() or series.dtype == polars.Duration
    is_truth = series.dtype == polars.Boolean and not series.has_nulls()
    if is_truth or (is_number and _fits_floats(series.drop_nulls().to_physical().to_numpy())):
        return column(name, series.to_numpy())
    is_categorical = series.dtype in (polars.Categorical, polars.Enum)
    order = series.dtype.categories.to_list() if series.dtype == polars.Enum else None
    return replace(_from_objects(name, series.to_list()), is_categorical=is_categorical, order=order)


def _from_objects(name: str, values: list[Any]) -> Column:
    kinds = set(map(type, values))
    if kinds <= _NUMBERS and all(abs(value) <= _EXACT_INTEGERS for value in values if type(value) is int):
        return Column(name, np.array(values, dtype=np.float64))
    if any(kind.__hash__ is None for kind in kinds):
        values = [value if isinstance(value, Hashable) else str(value) for value in values]
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    codes: dict[Any, int] = {}
    cells = [
        -1 if value is None or value is missing or value != value else codes.setdefault(value, len(codes))
        for value in values
    ]
    return _checked(Column(name, np.array(cells, dtype=np.int64), list(codes)))


def _checked(words: Column) -> Column:
    for value in words.distinct or []:
        if isinstance(value, complex | np.complexfloating):
            raise TypeError(f"column {words.name!r} holds complex numbers; give their parts as two columns")
    return words
