"""`compare`: built-in and outside models under every scheme, with the verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from foldwise import _native
from foldwise._cluster import dispatcher
from foldwise._options import CompareOptions, complete, scheme_specs
from foldwise._outside import entrants
from foldwise._result import Result
from foldwise._table import held_out_table, table_with_roles

if TYPE_CHECKING:
    from typing import Unpack


def compare(
    data: Any,
    y: Any = None,
    *,
    models: Sequence[Any] | Mapping[str, Any] | Any = None,
    cv: str | int | Sequence[str] | None = None,
    test: Any = None,
    **options: Unpack[CompareOptions],
) -> Result:
    """Evaluate models under resampling schemes, and say what the scores allow one to claim.

    Under `joblib.parallel_config`, the splits are fitted by that backend's workers.

    Parameters
    ----------
    data : path, "sample:NAME", pandas or polars frame, dict of columns, or array
    y : array, optional
        The target, when it is not a column of `data`.
    models : list, optional
        Specs such as "svm:c=10", scikit-learn-compatible estimators, and (name, estimator) pairs;
        or a dict of estimators by name. By default the usual five. The baseline is always added.
    cv : spec or list of specs, optional
        Such as "kfold:k=10" or "loo". By default the schemes that suit the data.
    test : path, frame or (X, y), optional
        A separate table on which the best model is scored once.
    target, features, drop : column name or list of names
        The target is the last column unless named.
    group, time : column name, or one value per row
        Every split keeps groups whole, and trains only on earlier rows.
    task, positive, metric, paired_test, seed, threads, lang
    scale, impute, balance, select, tune, inner, grid_sample
    refit, audit, importance, rules
    sheet, encoding, separator, header, decimal, date_order
        As the command's options of those names. The second line reaches built-in models only.

    Raises
    ------
    ValueError
        If the data or an option cannot be used. A model that fails keeps its row, with the error.

    Examples
    --------
    >>> import foldwise
    >>> from sklearn.dummy import DummyClassifier
    >>> result = foldwise.compare("sample:iris", models=["svm", DummyClassifier()], cv="kfold:k=5")
    >>> result.to_pandas().model.tolist()
    ['svm', 'DummyClassifier', 'baseline']
    """
    asked = complete(options, CompareOptions)
    table = table_with_roles(data, y, asked)
    tested = held_out_table(test)
    lineup = entrants(models, table, tested, asked["seed"])
    request = asked | {"models": lineup, "cv": scheme_specs(cv), "test": tested.native() if tested else None}
    return Result(_native.compare(table.native(), request, dispatcher(lineup, options)), table)
