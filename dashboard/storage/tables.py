"""Opened tables as Parquet, without the columns that no analysis needs."""

import ipaddress
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from learnmap.pipelines.logs import limits
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.values import constant, sample
from learnmap.pipelines.text.names import first_column, is_private

REPEATING = pa.dictionary(pa.int32(), pa.large_string())
TEXT, TIME = pa.large_string(), pa.timestamp("us")
VALUES_TRIED = 40


def without_private(opened: Tables, *, needed: Collection[str] = ()) -> Tables:
    """Addresses are also known by their look, since Moodle's header may be in any language, or absent."""

    def kept(cells: pd.DataFrame) -> list[str]:
        return [
            name
            for name in cells
            if first_column(needed, name)
            or not (is_private(name) or is_private(name.rpartition(".")[2]) or _holds_addresses(cells[name]))
        ]

    return replace(
        opened, tables=tuple(replace(one, cells=one.cells[kept(one.cells)]) for one in opened.tables)
    )


def _holds_addresses(column: pd.Series) -> bool:
    values = [one for one in sample(column).unique()[:VALUES_TRIED] if len(one) > 1]
    return 2 * sum(map(_is_address, values)) > len(values)


def _is_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return address.version == 6 or max(address.packed) > 30 or address.is_private  # 1.2.3.4 is a section


def write_cells(cells: pd.DataFrame, file: IO[bytes]) -> None:
    columns = {name: pa.array(column).cast(_type_of(column)) for name, column in cells.items()}
    parquet.write_table(pa.table(columns), file, compression="zstd", row_group_size=max(len(cells), 1))


def _type_of(column: pd.Series) -> pa.DataType:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return REPEATING
    return TIME if pd.api.types.is_datetime64_any_dtype(column) else TEXT


def read_cells(path: Path) -> pd.DataFrame:
    """Raises `ValueError` for anything but text and times. No pandas metadata is read."""
    with parquet.ParquetFile(path) as file:
        limits.check_shape("A table of the project", file.metadata.num_rows, file.metadata.num_columns)
        schema = file.schema_arrow
        kinds = {one.value_type if pa.types.is_dictionary(one) else one for one in schema.types}
        if not kinds <= {TEXT, TIME, pa.string()} or len(set(schema.names)) < len(schema):
            raise ValueError("not a table of text and times")
        cells = file.read().replace_schema_metadata().to_pandas()
    # With no value to go by, pandas would not take a column's categories for text.
    empty = [name for name in cells.select_dtypes("category") if cells[name].cat.categories.empty]
    return cells.assign(**{name: constant(None, len(cells)) for name in empty})
