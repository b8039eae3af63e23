"""Whatever the user passes as data, with the roles of its columns, as one table for the library."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

from foldwise._columns import Column, as_array, column, is_from, spell
from foldwise._options import listed

if TYPE_CHECKING:
    from foldwise._native import _Source


@dataclass
class Table:
    """A path, or columns in memory."""

    path: str | None
    columns: list[Column]
    is_array: bool = False

    @classmethod
    def of(cls, data: Any, y: Any = None) -> Table:
        """`data`, with `y` as its last column or columns."""
        if isinstance(data, str | os.PathLike):
            table = cls(os.fsdecode(data), [])
        elif (named := _named_columns(data)) is not None:
            table = cls(None, named)
        else:
            table = cls(None, _array_columns(data, "x"), is_array=True)
        for target in _target_columns(y):
            table.add(target, "y")
        return table

    def add(self, extra: Column, option: str) -> str:
        """Append a column that came as the argument `option`, and return its name."""
        if self.path is not None:
            raise TypeError(f"with a path, name a column of the file in place of passing {option} as values")
        if self.columns and len(extra) != len(self.columns[0]):
            raise ValueError(f"{option} has {len(extra)} rows, but the data has {len(self.columns[0])}")
        if any(extra.name == other.name for other in self.columns):
            remedy = "target" if option == "y" else option
            raise ValueError(
                f"the data already has a column {extra.name!r}; give {remedy}={extra.name!r} instead"
            )
        self.columns.append(extra)
        return extra.name

    def native(self) -> _Source:
        """The form that the native module reads."""
        return self.path if self.path is not None else [one.native() for one in self.columns]

    def name_of(self, wanted: Any) -> str:
        """A column's name. A whole number is refused unless it is a name, for 0 and 1 are both first."""
        if isinstance(wanted, Integral) and all(one.name != str(wanted) for one in self.columns):
            raise TypeError(
                f"give a column by its name, or by its number from 1 as a string, not as {wanted}"
            )
        return str(wanted)


def table_with_roles(data: Any, y: Any, options: dict[str, Any]) -> Table:
    """The table of `data` and `y`. The roles in `options` become names of its columns."""
    table, targets = Table.of(data), _target_columns(y)
    if targets and options["target"] is not None:
        raise TypeError("give either y or target, not both")
    options["target"] = [table.add(target, "y") for target in targets] or options["target"]
    for role in ("target", "features", "drop"):
        options[role] = [table.name_of(name) for name in listed(options[role])]
    for role in ("group", "time"):
        if isinstance(options[role], str | Integral):
            options[role] = table.name_of(options[role])
        elif options[role] is not None:
            options[role] = table.add(column(role, options[role]), role)
    if options["positive"] is not None:
        options["positive"] = spell(options["positive"])
    return table


def held_out_table(test: Any) -> Table | None:
    """A test table, given like the data or as a pair `(X, y)`."""
    if test is None:
        return None
    return Table.of(*test) if isinstance(test, tuple) and len(test) == 2 else Table.of(test)


def _named_columns(data: Any) -> list[Column] | None:
    if is_from("pandas", data, "DataFrame") or isinstance(data, Mapping):
        return [column(str(name).strip(), values) for name, values in data.items()]
    if is_from("polars", data, "DataFrame"):
        return [column(series.name.strip(), series) for series in data.get_columns()]
    if fields := getattr(getattr(data, "dtype", None), "names", None):
        return [column(name, data[name]) for name in fields]
    return None


def _array_columns(data: Any, prefix: str) -> list[Column]:
    array = as_array(data)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(
            "the data must be a path, a data frame, or an array of rows and columns, "
            f"but this {type(data).__name__} has the shape {array.shape}"
        )
    return [column(f"{prefix}{place}", array[:, place]) for place in range(array.shape[1])]


def _target_columns(y: Any) -> list[Column]:
    if y is None:
        return []
    if isinstance(y, str):
        raise TypeError(f"y takes values; to name a column, give target={y!r}")
    if (named := _named_columns(y)) is not None:
        return named
    if not hasattr(y, "name") and as_array(y).ndim == 2:
        return _array_columns(y, "y")
    name = getattr(y, "name", None)
    return [column(name.strip() if isinstance(name, str) and name.strip() else "y", y)]
