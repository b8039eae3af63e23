"""`check`: how a table was read and what would bias an evaluation."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from foldwise import _native
from foldwise._options import DataOptions, complete
from foldwise._table import held_out_table, table_with_roles

if TYPE_CHECKING:
    from typing import Unpack


class Check:
    """What `check` found. It prints as the command's output."""

    def __init__(self, text: str, document: str) -> None:
        self._text, self._document = text, document

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Each finding's `code`, `columns` and `message`, the gravest first."""
        return list(self.to_dict()["findings"])

    def to_dict(self) -> dict[str, Any]:
        """The document that `foldwise check --json` prints."""
        return dict(json.loads(self._document))

    def __repr__(self) -> str:
        return self._text.rstrip()


def check(data: Any, y: Any = None, *, test: Any = None, **options: Unpack[DataOptions]) -> Check:
    """Find the leaks and faults in a table, and recommend a scheme. No model is fitted.

    Parameters
    ----------
    data, y, **options
        The table and the roles of its columns, as for `compare`.
    test : path, frame or (X, y), optional
        A test table. The two are then audited as a pair, for shared rows and groups.

    Examples
    --------
    >>> import foldwise
    >>> found = foldwise.check("sample:penguins", target="sex")
    >>> "missing_target" in [finding["code"] for finding in found.findings]
    True
    """
    asked = complete(options, DataOptions)
    table = table_with_roles(data, y, asked)
    tested = held_out_table(test)
    return Check(*_native.check(table.native(), tested.native() if tested else None, asked))
