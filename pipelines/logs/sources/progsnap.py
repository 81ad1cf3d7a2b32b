"""The main table of a ProgSnap2 data set."""

import pandas as pd

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import Source, cells, has, with_columns
from learnmap.pipelines.logs.times.column import to_numbers
from learnmap.pipelines.logs.values import classify, coalesce, joined, recode

VERDICTS = {"(correct)": "^(true|1|yes)$", "(incorrect)": "^(false|0|no)$"}
JUDGED = r"submit|run\.|compile$"


def _verdicts(scores: pd.Series) -> pd.Series:
    """A score runs from 0 to 1, and only 1 is correct."""
    numbers = pd.Series(to_numbers(scores))
    return (numbers >= 1).map({True: "(correct)", False: "(incorrect)"}).where(numbers.notna())


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    kind = cells(table, "EventType")
    verdict = coalesce(classify(cells(table, "Correct"), VERDICTS), recode(cells(table, "Score"), _verdicts))
    # A hint request carries the verdict of the code at the time, which is not its own.
    verdict = verdict.where(classify(kind, {"judged": JUDGED}).notna())
    return with_columns(table, {"Event and result": joined(kind, verdict, " ")})


SOURCE = Source(
    name="progsnap2",
    title="a ProgSnap2 main table",
    recognise=has("SubjectID", "EventType", ("Order", "EventID", "CodeStateID")),
    derive=_derive,
    learner=("SubjectID",),
    levels={"result": "Event and result", "event": "EventType", "resource": "ProblemID"},
    time=("ServerTimestamp", "ClientTimestamp", "Order"),
    tiebreak=("Order",),
    tiebreak_leads=True,
    same_event=("EventID", "EventType"),
)
