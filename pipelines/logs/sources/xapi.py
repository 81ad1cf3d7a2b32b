"""xAPI statements, as an array, as JSON lines or as a store's answer."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.moments import Mask, Moments
from learnmap.pipelines.logs.sources.source import (
    ITEM,
    Source,
    cells,
    has,
    last_word,
    stated_role,
    told_apart_by,
    with_columns,
)
from learnmap.pipelines.logs.values import blank, coalesce, constant, joined, matches, recode, where

IDENTIFIERS = ("account.name", "mbox", "mbox_sha1sum", "openid", "name")
ACTOR = tuple(f"actor.{name}" for name in IDENTIFIERS)
INSTRUCTOR = tuple(f"context.instructor.{name}" for name in IDENTIFIERS)
ROLE = ("context.role", "actor.role")


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    # From the verb's id, since its display name may be missing or differ by language.
    verb = recode(cells(table, "verb.id"), last_word)
    kind = recode(cells(table, "object.definition.type"), last_word)
    actor = recode(cells(table, *ACTOR), lambda actors: actors.str.removeprefix("mailto:"))
    # An account is a name on a site, so two sites may each have a user 7.
    site = recode(
        cells(table, "actor.account.homePage"), lambda pages: pages.str.replace(r"^\w+://|/$", "", regex=True)
    )
    activity = cells(table, "object.definition.name", "object.id")
    return with_columns(
        table,
        {
            "Learner": told_apart_by(actor, site),
            "Time": cells(table, "timestamp", "stored"),
            "Verb": verb,
            "Verb and type": joined(verb, kind, " "),
            "Activity type": kind,
            "Activity": activity,
            ITEM: told_apart_by(activity, blank(cells(table, "object.id"), _voiding(table))),
        },
    )


def _voiding(table: pd.DataFrame) -> NDArray[np.bool_]:
    return matches(cells(table, "verb.id"), "/voided$")


def _voided(table: pd.DataFrame) -> NDArray[np.bool_]:
    withdrawn = cells(table, "object.id")[_voiding(table)].dropna().astype("str")
    return where(cells(table, "id"), lambda ids: ids.isin(withdrawn))


def _sent_again(table: pd.DataFrame, moments: Moments) -> Mask:
    """A statement's id is unique, so a second one with that id is a copy."""
    ids = recode(cells(table, "id"), lambda ids: ids.str.lower())  # a UUID has no letter case
    statements = pd.DataFrame({"id": ids, "actor": moments.learner, "verb": table["Verb"]})
    candidates = moments.kept & statements["id"].notna().to_numpy()
    return statements[candidates].duplicated().reindex(table.index, fill_value=False).to_numpy()


def _role_signs(table: pd.DataFrame) -> pd.Series | None:
    if not has((*ROLE, *INSTRUCTOR))(table):
        return None
    actor, instructor = cells(table, *ACTOR), cells(table, *INSTRUCTOR)
    # Where Moodle marks a quiz by itself, it names the learner as their own instructor.
    instructors = instructor[instructor.astype("str") != actor.astype("str")].unique()
    named = constant("is named as the instructor of others", len(table))
    return coalesce(
        stated_role(cells(table, *ROLE)), blank(named, ~where(actor, lambda names: names.isin(instructors)))
    )


SOURCE = Source(
    name="xapi",
    title="xAPI statements",
    recognise=has("verb.id", ACTOR),
    derive=_derive,
    learner=("Learner",),
    levels={"event": "Verb and type", "verb": "Verb", "component": "Activity type", "resource": ITEM},
    titles="Activity",
    time=("Time",),
    tiebreak=("stored",),
    exclude={"voids another statement": _voiding, "voided by a later statement": _voided},
    automatic={"an automatic copy of a statement, with the same id": _sent_again},
    role_signs=_role_signs,
    same_event=("id", "verb.id"),
    identities=("actor.name",),
)
