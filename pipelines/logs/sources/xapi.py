"""xAPI statements, as an array, as JSON lines or as a store's answer."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import Source, cells, has, last_word, with_columns
from learnmap.pipelines.logs.values import joined, matches, recode, where

ACTOR = ("actor.account.name", "actor.mbox", "actor.mbox_sha1sum", "actor.openid", "actor.name")


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    # From the verb's id, since its display name may be missing or differ by language.
    verb = recode(cells(table, "verb.id"), last_word)
    kind = recode(cells(table, "object.definition.type"), last_word)
    return with_columns(
        table,
        {
            "Learner": recode(cells(table, *ACTOR), lambda actors: actors.str.removeprefix("mailto:")),
            "Time": cells(table, "timestamp", "stored"),
            "Verb": verb,
            "Verb and type": joined(verb, kind, " "),
            "Activity type": kind,
            "Activity": cells(table, "object.definition.name", "object.id"),
        },
    )


def _voiding(table: pd.DataFrame) -> NDArray[np.bool_]:
    return matches(cells(table, "verb.id"), "/voided$")


def _voided(table: pd.DataFrame) -> NDArray[np.bool_]:
    withdrawn = cells(table, "object.id")[_voiding(table)].dropna().astype("str")
    return where(cells(table, "id"), lambda ids: ids.isin(withdrawn))


SOURCE = Source(
    name="xapi",
    title="xAPI statements",
    recognise=has("verb.id", ACTOR),
    derive=_derive,
    learner=("Learner",),
    levels={"event": "Verb and type", "verb": "Verb", "component": "Activity type", "resource": "Activity"},
    time=("Time",),
    exclude={"voids another statement": _voiding, "voided by a later statement": _voided},
    same_event=("id", "verb.id"),
    identities=("actor.name",),
)
