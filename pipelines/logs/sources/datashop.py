"""A DataShop transaction export."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import FILE, Source, cells, has, with_columns
from learnmap.pipelines.logs.values import coalesce, recode


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    # Some published data sets fill the column with a mark for no value.
    action = recode(cells(table, "Action"), lambda names: names.mask(names.isin(["NA", "N/A", "NULL", "."])))
    return with_columns(table, {"Action or outcome": coalesce(action, cells(table, "Outcome"))})


def _in_another_sample(table: pd.DataFrame) -> NDArray[np.bool_]:
    """An export of several samples lists a transaction once for each sample that holds it."""
    transaction = cells(table, "Transaction Id")
    keys = pd.DataFrame({"file": cells(table, FILE), "id": transaction})
    return (
        keys.duplicated()
        & ~keys.assign(sample=cells(table, "Sample Name")).duplicated()
        & transaction.notna()
    ).to_numpy()


SOURCE = Source(
    name="datashop",
    title="a DataShop transaction export",
    recognise=has("Anon Student Id", "Time", ("Action", "Outcome")),
    derive=_derive,
    learner=("Anon Student Id",),
    levels={"event": "Action or outcome", "result": "Outcome", "resource": "Problem Name"},
    time=("Time",),
    exclude={"listed again under another sample": _in_another_sample},
    same_event=("Transaction Id", "Action or outcome"),
)
