"""Moodle's table logstore_standard_log, as an administrator dumps it."""

import pandas as pd

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.moodle import automatic, meaning, people
from learnmap.pipelines.logs.sources.source import (
    IMPERSONATED,
    STAFF_SIGN,
    SYSTEM,
    Source,
    cells,
    has,
    with_columns,
)
from learnmap.pipelines.logs.values import combine, constant, matches, recode


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    # \mod_quiz\event\attempt_started, whose backslashes some dumps double
    keys = recode(
        cells(table, "eventname"),
        lambda names: names.str.strip("\\").str.replace(r"\\+event\\+", "/", regex=True),
    )
    undescribed = constant(None, len(table))
    affected = combine(
        cells(table, "relateduserid"), cells(table, "userid"), lambda other, own: other.mask(other == own)
    )
    meant = meaning.interpreted(
        keys, undescribed, cells(table, "userid"), pd.Series(matches(affected, r"^\d+$")), recipe.staff_by
    )
    return with_columns(table, meant | {"Event": keys})


SOURCE = Source(
    name="moodle-logstore",
    title="Moodle's logstore table",
    recognise=lambda table: (
        has("userid", "eventname", "timecreated")(table)
        and matches(cells(table, "eventname"), r"\\event\\").any()
    ),
    derive=_derive,
    learner=("userid",),
    levels={"category": "Category", "component": "component", "event": "Event", "resource": "contextid"},
    time=("timecreated",),
    tiebreak=("id",),
    exclude={
        SYSTEM: lambda table: (
            matches(cells(table, "userid"), f"^({'|'.join(people.NOBODY)})$")
            | matches(cells(table, "origin"), "^(cli|restore)$")
        ),
        IMPERSONATED: lambda table: matches(cells(table, "realuserid"), r"^[1-9]\d*$"),
        people.GUEST: lambda table: people.guests(cells(table, "userid"), table["Category"]),
        # Such as an answer to an anonymous survey. Moodle's own report hides these from teachers.
        "marked as anonymous by Moodle": lambda table: matches(cells(table, "anonymous"), "^1$"),
    },
    automatic={
        automatic.REASON: lambda table, moments: automatic.automatic_rows(
            table, moments, cells(table, "contextid")
        )
    },
    staff_signs=lambda table: cells(table, STAFF_SIGN),
    same_event=("id", "Event"),
)
