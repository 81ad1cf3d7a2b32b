"""A result's tables as plain data, for a job's `save` and `load`."""

from typing import Any

import pandas as pd

PlainTable = list[dict[str, Any]]  # the name, type and values of each column


def to_plain_table(table: pd.DataFrame) -> PlainTable:
    return [
        {"name": name, "type": str(cells.dtype), "values": cells.tolist()} for name, cells in table.items()
    ]


def from_plain_table(columns: PlainTable) -> pd.DataFrame:
    """Return the table again. JSON has made lists of the tuples in its cells, and those are changed back."""

    def cells(column: dict[str, Any]) -> pd.Series:
        values = [tuple(value) if isinstance(value, list) else value for value in column["values"]]
        return pd.Series(values, dtype=column["type"])

    return pd.DataFrame({column["name"]: cells(column) for column in columns})
