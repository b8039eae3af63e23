"""The result of `compare`, as text, a report, a document and data frames."""

from __future__ import annotations

import html
import json
from collections.abc import Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from foldwise import _native
from foldwise._outside import Vocabulary
from foldwise._table import Table

if TYPE_CHECKING:
    import pandas
    import polars

Part = Literal["scores", "predictions"]


class Result:
    """What `compare` found. It prints as the command's table, and shows as the report in a notebook."""

    def __init__(self, evaluation: _native.Evaluation, table: Table) -> None:
        self._evaluation = evaluation
        self._vocabulary = Vocabulary(table, None)

    @property
    def best(self) -> str | None:
        """The model with the best score, which may tie with others; None if no model has one."""
        best = self.to_dict()["verdict"].get("best")
        return None if best is None else str(best)

    @property
    def verdict(self) -> str:
        """What the scores allow one to claim, one sentence to a line."""
        return "\n".join(self.to_dict()["verdict"]["sentences"])

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Each finding's `code`, `columns` and `message`, the gravest first."""
        return list(self.to_dict()["findings"])

    def to_dict(self) -> dict[str, Any]:
        """The document that `foldwise compare --json` prints."""
        return dict(json.loads(self._evaluation.json()))

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        return self._evaluation.html()

    def to_pandas(self, part: Part = "scores") -> pandas.DataFrame:
        """The scores, one row per model and scheme, or the out-of-fold predictions.

        The predictions have the columns of `predictions.csv`, so `split` and `row` count from 1.

        >>> import foldwise
        >>> result = foldwise.compare("sample:iris", models="knn", cv="loo")
        >>> result.to_pandas("predictions").loc[0, ["model", "row", "truth", "prediction"]].to_dict()
        {'model': 'knn', 'row': 1, 'truth': 'setosa', 'prediction': 'setosa'}
        """
        import pandas

        return pandas.DataFrame(self._columns(part))

    def to_polars(self, part: Part = "scores") -> polars.DataFrame:
        """As `to_pandas`, for polars."""
        import polars

        columns = self._columns(part).items()
        return polars.DataFrame({name: _for_polars(cells) for name, cells in columns}, nan_to_null=True)

    def save(self, folder: str | PathLike[str], *, png: bool = False, overwrite: bool = False) -> None:
        """Write the report, figures, tables and predictions, as `foldwise compare --out` does.

        Files that foldwise did not write are replaced only with `overwrite`.
        """
        self._evaluation.save(folder, png, overwrite)

    def _columns(self, part: Part) -> dict[str, Any]:
        document = self.to_dict()
        if part == "scores":
            rows = [_score_row(result) for result in document["results"]]
            return {name: [row.get(name, np.nan) for row in rows] for name in max(rows, key=len)}
        if part == "predictions":
            pieces = list(self._predictions(document))
            return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
        raise ValueError(f"part must be 'scores' or 'predictions', not {part!r}")

    def _predictions(self, document: dict[str, Any]) -> Iterator[dict[str, Any]]:
        classes = list(document["data"]["classes"] or [])
        labels = self._vocabulary.labels(document["data"]["target"], classes)
        tested = [self._evaluation.tested(scheme) for scheme in range(len(document["schemes"]))]
        for place, result in enumerate(document["results"]):
            if (predicted := self._evaluation.predicted(place)) is None:
                continue
            (splits, rows, truth), (values, scores) = tested[place % len(tested)], predicted
            piece: dict[str, Any] = {key: np.full(len(rows), result[key], object) for key in ("model", "cv")}
            piece |= {"split": splits, "row": rows, "truth": truth, "prediction": values}
            if classes:
                piece |= {"truth": labels[truth.astype(int)], "prediction": labels[values.astype(int)]}
                scores = scores if scores.size else np.full(len(rows) * len(classes), np.nan)
                piece |= {f"score:{name}": scores[at :: len(classes)] for at, name in enumerate(classes)}
            yield piece

    def __repr__(self) -> str:
        return self._evaluation.text().rstrip()

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        style = "width:100%;height:80vh;border:0;background:white"
        page = html.escape(self.to_html())
        return f'<iframe title="foldwise" sandbox style="{style}" srcdoc="{page}"></iframe>'


def _score_row(result: dict[str, Any]) -> dict[str, Any]:
    row = {key: result[key] for key in ("model", "cv", "best", "tied_with_best")}
    for metric, estimate in result["metrics"].items():
        row[metric] = np.nan if estimate["value"] is None else estimate["value"]
        row[f"{metric}_low"], row[f"{metric}_high"] = estimate["interval"] or (np.nan, np.nan)
    return row | {"seconds": result["seconds"], "error": result["error"]}


def _for_polars(cells: Any) -> Any:
    array = np.asarray(cells)
    return array.tolist() if array.dtype == object else array
