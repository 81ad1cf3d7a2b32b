"""The log that a teacher downloads from a Moodle course's reports."""

import html
from collections import Counter
from collections.abc import Container
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.logs.files.table import UNNAMED
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.moodle import automatic, meaning, people
from learnmap.pipelines.logs.sources.moodle.strings import Language, keys_by_name, languages
from learnmap.pipelines.logs.sources.source import (
    ECHO,
    IMPERSONATED,
    ITEM,
    STAFF_SIGN,
    SYSTEM,
    Source,
    cells,
    told_apart_by,
    with_columns,
)
from learnmap.pipelines.logs.values import (
    blank,
    coalesce,
    combine,
    holds,
    joined,
    matches,
    recode,
    sample,
    where,
)
from learnmap.pipelines.text.names import squash

NAME = "User full name"
STANDARD_ORDER = list(languages()["en"].headers)[:-1]  # without Course
MOST_COLUMNS = 20  # of a report whose columns are found by their contents
MODULE_ID = r"(?i:course ?module (?:with )?id|cmid):? '?(?P<id>\d+)"
CONTENTS = {
    "Description": r"^The user with (the )?id",
    "Time": r"\d.*\d:\d\d(:\d\d)?\D{0,8}$",
    "Origin": r"^(web|ws|cli|restore)$",
    "IP address": r"^(\d+\.){3}\d+$|^[0-9a-f]*:[0-9a-f:]+$",
    "Event context": r"^[^:]{2,30}[:：] ?\S",
}


def _language(table: pd.DataFrame) -> Language:
    return _language_of(tuple(table.columns))


@lru_cache(maxsize=8)
def _language_of(header: tuple[str, ...]) -> Language:
    return max(languages().values(), key=lambda language: len(language.standard_names(header)))


def _headerless(table: pd.DataFrame) -> bool:
    return all(name.startswith(UNNAMED) for name in table)


def _rename(table: pd.DataFrame) -> dict[str, str]:
    """By the header where its language is known; else by the columns' contents and their fixed order."""
    found = _language(table).standard_names(table.columns)
    if NAME in found.values() or len(table.columns) > MOST_COLUMNS:
        return found
    unsure = [name for name in table if found.get(name) in (None, "Description")]
    examples = {name: values for name in unsure if len(values := sample(table[name]))}
    described = any(holds(one, CONTENTS["Description"]).any() for one in examples.values())
    if not _headerless(table) and not described:
        return found

    def claim(header: str, shares: dict[str, float]) -> None:
        best = max((name for name in shares if name not in found), key=shares.__getitem__, default=None)
        if best and shares[best] > 0.3 and header not in found.values():
            found[best] = header

    for header, pattern in CONTENTS.items():
        claim(header, {name: holds(values, pattern).mean() for name, values in examples.items()})
    for header, kind in (("Component", "components"), ("Event name", "events")):
        known = keys_by_name(kind)
        claim(header, {name: _share_among(known, values) for name, values in examples.items()})
    if not {"Description", "Event name"} & set(found.values()):
        return {}
    # An empty column without a name is gone from the table, but the others keep their numbers.
    places = (
        [f"{UNNAMED}{number + 1}" for number in range(MOST_COLUMNS)] if _headerless(table) else table.columns
    )
    for layout in (STANDARD_ORDER, ["Course", *STANDARD_ORDER]):
        whole = dict(zip(places, layout, strict=False))
        if all(whole.get(name) == header for name, header in found.items()):
            return whole
    if "Description" not in _language(table).standard_names(table.columns).values():
        # Names come before the affected user, which is mostly "-".
        claim(NAME, {name: (one != "-").mean() * (one.nunique() > 1) for name, one in examples.items()})
    return found


def _share_among(known: Container[str], values: pd.Series) -> float:
    counts = Counter(values.tolist())
    return sum(count for value, count in counts.items() if squash(value) in known) / len(values)


def _recognise(table: pd.DataFrame) -> bool:
    renamed = table.rename(columns=_rename(table))
    described = sample(cells(renamed, "Description")).str.contains(r"(?i)user with (?:the )?id").any()
    named = NAME in renamed and bool({"Event name", "Component", "Event context"} & set(renamed))
    return "Time" in renamed and bool(described or named)


def _time_formats(table: pd.DataFrame) -> list[str]:
    """Moodle falls back on English where a language pack has no format."""
    if _headerless(table):
        return languages()["en"].time_formats
    if len(_language(table).standard_names(table.columns)) < 3 and "Description" in _rename(table).values():
        return []  # an unknown language, whose order of day and month may be any
    own = _language(table).time_formats
    english = [
        one for one in languages()["en"].time_formats if not any(("%S" in one) == ("%S" in x) for x in own)
    ]
    return own + english


def _event_keys(components: pd.Series, events: pd.Series) -> pd.Series:
    """`mod_quiz/attempt_started` where the names are known, and the names themselves for a plug-in."""

    def key(component: str, event: str) -> str:
        plugins = keys_by_name("components").get(squash(component), [])
        known = keys_by_name("events").get(squash(event), [])
        fitting = [one for one in known if one.partition("/")[0] in plugins]
        if fitting or (len(known) == 1 and not component):
            return (fitting or known)[0]
        return f"{plugins[0]}/" if plugins else f"{component} {event}"

    return pd.Series(list(map(key, components.fillna(""), events.fillna(""))), dtype="str")


def _unescaped(values: pd.Series) -> pd.Series:
    values = values.str.replace("\N{NO-BREAK SPACE}", " ", regex=False)
    return values.mask(escaped := values.str.contains("&", regex=False), values[escaped].map(html.unescape))


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    texts = [NAME, "Affected user", "Event context", "Component", "Event name", "Description"]
    table = table.assign(**{name: recode(table[name], _unescaped) for name in texts if name in table})
    description, component, event = (
        cells(table, name) for name in ("Description", "Component", "Event name")
    )
    ids = coalesce(
        people.extract_id(description, people.PASSIVE_ID), people.extract_id(description, people.OPENING_ID)
    )
    names = people.real_names(cells(table, NAME))
    learner, user_id = people.identify(names.mask(people.impersonating(names, ids)), ids)

    keys, described = combine(component, event, _event_keys), meaning.templates(description)
    affected = people.real_names(cells(table, "Affected user"))
    done_to_another = _differ(people.extract_id(description, people.OTHER_ID), ids) | _differ(affected, names)
    meant = meaning.interpreted(keys, described, learner, done_to_another, recipe.staff_by)
    context = cells(table, "Event context")
    # A row in the course's own context may name a module too, and the course is one item all the same.
    courses = context[meant["Category"] == "Course page"].unique()
    module = blank(people.extract_id(description, MODULE_ID), where(context, lambda one: one.isin(courses)))
    return with_columns(
        table,
        {
            "Learner": learner,
            "User id": coalesce(user_id, ids.where(where(ids, lambda one: one.isin(people.NOBODY)))),
            **meant,
            # "Course module viewed" means little without its component.
            "Event": coalesce(joined(component, event, ": "), event),
            ITEM: told_apart_by(context, module),
        },
    )


def _differ(first: pd.Series, second: pd.Series) -> pd.Series:
    return combine(first, second, lambda left, right: left.where((left != right) & right.notna())).notna()


def _by_the_system(table: pd.DataFrame) -> NDArray[np.bool_]:
    named = people.real_names(cells(table, NAME)).count() > 0
    return (
        matches(cells(table, "Origin"), "^(cli|restore)$")
        | where(cells(table, "User id"), lambda ids: ids.isin(people.NOBODY))
        | (named & matches(cells(table, NAME), "^-$"))
    )


def _items(table: pd.DataFrame) -> pd.Series:
    """Without the column of contexts, the module's id stands for its title."""
    return cells(table, ITEM) if ITEM in table else people.extract_id(cells(table, "Description"), MODULE_ID)


SOURCE = Source(
    name="moodle",
    title="a Moodle log report",
    recognise=_recognise,
    rename=_rename,
    time_formats=_time_formats,
    derive=_derive,
    learner=("Learner",),
    levels={"category": "Category", "component": "Component", "event": "Event", "resource": ITEM},
    titles="Event context",
    time=("Time",),
    row_order="newest-first",
    exclude={
        SYSTEM: _by_the_system,
        IMPERSONATED: lambda table: (
            people.real_names(cells(table, NAME)).notna() & cells(table, "Learner").isna()
        ).to_numpy(),
        people.GUEST: lambda table: (
            matches(cells(table, NAME), people.GUEST_NAMES)
            | people.guests(cells(table, "User id"), table["Category"])
        ),
    },
    automatic={
        automatic.REASON: lambda table, moments: automatic.automatic_rows(table, moments, _items(table))
    },
    staff_signs=lambda table: cells(table, STAFF_SIGN),
    same_event=("Description", "Category"),
    identities=("User id", NAME),
    has_attributes=True,
    fixed_columns=(*languages()["en"].headers, "Category", "Event", ITEM, STAFF_SIGN, ECHO),
)
