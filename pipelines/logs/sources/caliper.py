"""IMS Caliper events, bare or in envelopes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.source import (
    ITEM,
    NOT_AN_EVENT,
    SYSTEM,
    Source,
    cells,
    has,
    last_word,
    stated_role,
    told_apart_by,
    with_columns,
)
from learnmap.pipelines.logs.values import joined, matches, recode, where

ACTOR = ("actor.id", "actor")
ROLES = "membership.roles"
SOFTWARE = "SoftwareApplication$"


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    verb = recode(cells(table, "action"), last_word)
    kind = recode(
        cells(table, "type"), lambda types: last_word(types).str.removesuffix("Event").replace("", None)
    )
    resource = cells(table, "object.name", "object.id", "object")
    return with_columns(
        table,
        {
            "Learner": cells(table, *ACTOR),
            "Verb": verb,
            "Verb and type": joined(verb, kind, " "),
            "Resource": resource,
            ITEM: told_apart_by(resource, cells(table, "object.id")),
        },
    )


def _by_software(table: pd.DataFrame) -> NDArray[np.bool_]:
    """An actor given as a bare id is described elsewhere in the envelope."""
    programs = pd.concat(
        [
            cells(table, "id")[matches(cells(table, "type"), SOFTWARE)].astype("str"),
            cells(table, "actor.id")[matches(cells(table, "actor.type"), SOFTWARE)].astype("str"),
            cells(table, "edApp.id", "edApp").astype("str"),
        ]
    )
    return where(cells(table, "Learner"), lambda actors: actors.isin(programs))


SOURCE = Source(
    name="caliper",
    title="Caliper events",
    recognise=lambda table: (
        has(ACTOR, "action", "eventTime")(table) and matches(cells(table, "type"), "Event$").any()
    ),
    derive=_derive,
    learner=("Learner",),
    levels={"verb": "Verb", "event": "Verb and type", "resource": ITEM},
    titles="Resource",
    time=("eventTime",),
    exclude={NOT_AN_EVENT: lambda table: ~matches(cells(table, "type"), "Event$"), SYSTEM: _by_software},
    role_signs=lambda table: stated_role(table[ROLES]) if ROLES in table else None,
    same_event=("id", "Verb"),
    identities=("actor.name",),
)
