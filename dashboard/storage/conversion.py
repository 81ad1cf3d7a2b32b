"""The conversion of a project from storage format 1 to format 2.

Defaults are not stored, so a default that has changed since format 1 is written into the project as an
ordinary setting. The project then shows what it showed, and its pages offer the new defaults.

A place is a dotted path into project.json, such as `recipe.coding.level` or `choices.compare.split`. The
settings that are stored with the results of a task have the place `results.<task>`.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from learnmap.dashboard.storage.moved_choices import MOVED_CHOICES
from learnmap.pipelines.activity.robot import REVISED
from learnmap.pipelines.activity.rules import rules_text

Json = dict[str, Any]


@dataclass(frozen=True)
class OldDefault:
    """The `value` that makes the setting at `place` behave as it did in format 1."""

    place: str
    value: Any  # as JSON has it, so a list and not a tuple
    news: str = ""  # a sentence that tells a teacher what the new default does; none for `results.`
    only_with: tuple[str, Any] | None = None  # a place and the value without which the change is not felt


ROBOT_NEWS = "In robot and programming logs, activity states heed whether each run passed."
OLD_DEFAULTS: tuple[OldDefault, ...] = (
    OldDefault(
        "recipe.keep_automatic",
        True,
        "Rows that a platform writes by itself, such as a grade after a quiz, are left out.",
    ),
    OldDefault("recipe.staff_by", "editing", "Tutors, and people whose role the log states, count as staff."),
    OldDefault(
        "recipe.coding.merge_titles",
        True,
        "Items that share a title are told apart.",
        only_with=("recipe.coding.level", "resource"),
    ),
    OldDefault("choices.rules.used.robot", rules_text("robot-1"), ROBOT_NEWS),
    OldDefault(f"choices.robot actions.actions.{REVISED}", "BU", ROBOT_NEWS),
    OldDefault(
        "choices.map.navigation", "shown", "The map looks through navigation, such as the course page."
    ),
    OldDefault("choices.map.arrows", "probability", "The map's arrows are as wide as they are frequent."),
    OldDefault("choices.compare.unit", "learner", "Teams that were assigned as teams are tested as wholes."),
    OldDefault(
        "choices.compare.whole_test",
        "mean and maximum",
        "The test of whether two maps differ finds more on wide maps.",
    ),
    OldDefault("choices.clusters.kind", "chains", "Clusters sort sessions by what they are for."),
    OldDefault("results.clusters.kind", "chains"),
    OldDefault("choices.states.grow", False, "The search for hidden states is quicker."),
    OldDefault("results.states.grow", False),
    OldDefault("choices.states.anyway", True, "Hidden states that only repeat the actions are not shown."),
)

# Fields that were renamed or moved, as (old place, new place). They move before old defaults are written.
MOVED: tuple[tuple[str, str], ...] = (*MOVED_CHOICES,)


def converted(record: Json) -> Json:
    """Returns the content of a project.json in format 1 as it is in format 2."""
    record = deepcopy(record)
    # A demo's folder has a recipe only if its visitor changed it. Otherwise the demo's own applies.
    shelves = ("choices", "recipe") if record.get("log") or "recipe" in record else ("choices",)
    written = _bring_up_to_date(record, shelves)
    if "learners" in record:  # there was at most one table, and it won over any in the log's own files
        record["learners"] = [record["learners"]] if record["learners"] else []
        if record["learners"] and len((record.get("log") or {}).get("tables", ())) > 1:
            record.setdefault("recipe", {})["learners_overlap"] = "replace"
    return record | {"format": 2, "from_format": 1, "old_defaults": written}


def result_settings(task: str, settings: Json) -> Json:
    """Returns the settings that were stored with a result, as its task takes them now.

    A result stores all its settings, so those of a result in format 2 come back as they are.
    """
    holder = {"results": {task: deepcopy(settings)}}
    _bring_up_to_date(holder, (f"results.{task}",))
    settings = holder["results"][task]
    if task == "activity-hidden" and "seed" not in settings:  # as in format 1
        # It repeats the project's mapping, which has gained an old default.
        settings["mapping"] = sorted(({REVISED: "BU"} | dict(settings.get("mapping", ()))).items())
    return settings


def still_in_force(record: Json) -> list[OldDefault]:
    """Returns the old defaults that the conversion wrote, and that nobody has changed or accepted since."""
    written = record.get("old_defaults", ())
    return [one for one in OLD_DEFAULTS if one.place in written and _holds(record, one)]


def with_new_defaults(record: Json) -> Json:
    """Returns the record without the old defaults that are still in force."""
    record, given_up = deepcopy(record), still_in_force(record)
    for one in given_up:
        holder, name = _holder(record, one.place)
        del holder[name]
    return record | {"old_defaults": (), "defaults_given_up": tuple(one.place for one in given_up)}


def with_old_defaults(record: Json) -> Json:
    """Returns the record with the old defaults that it gave up, except where a setting was chosen since."""
    record = deepcopy(record)
    for one in OLD_DEFAULTS:
        if one.place in record["defaults_given_up"]:
            holder, name = _holder(record, one.place, making=True)
            holder.setdefault(name, deepcopy(one.value))
    return record | {"old_defaults": record["defaults_given_up"], "defaults_given_up": ()}


def recipe_in_format_1(recipe: Json) -> Json:
    """Returns a stored recipe as format 1 had it, when the settings in `OLD_DEFAULTS` were not stored."""
    record = {"recipe": deepcopy(recipe)}
    for one in OLD_DEFAULTS:
        if _holds(record, one):
            holder, name = _holder(record, one.place)
            del holder[name]
    for old, new in MOVED:
        _move(record, new, old)
    return {name: value for name, value in record["recipe"].items() if value != {}}


def _bring_up_to_date(plain: Json, within: tuple[str, ...]) -> list[str]:
    """Moves fields and writes old defaults below the places `within`. Returns the places that it wrote."""
    starts = tuple(f"{place}." for place in within)
    for old, new in MOVED:
        if old.startswith(starts):
            _move(plain, old, new)
    written = []
    for one in OLD_DEFAULTS:
        if one.place.startswith(starts) and (not one.only_with or _has(plain, *one.only_with)):
            holder, name = _holder(plain, one.place, making=True)
            if name not in holder:
                holder[name] = deepcopy(one.value)
                written.append(one.place)
    return written


def _move(plain: Json, old: str, new: str) -> None:
    holder, name = _holder(plain, old)
    if name in holder:
        value = holder.pop(name)
        holder, name = _holder(plain, new, making=True)
        holder[name] = value


def _holds(plain: Json, default: OldDefault) -> bool:
    return _has(plain, default.place, default.value)


def _has(plain: Json, place: str, value: Any) -> bool:
    holder, name = _holder(plain, place)
    return name in holder and holder[name] == value


def _holder(plain: Json, place: str, *, making: bool = False) -> tuple[Json, str]:
    """Returns the dictionary in which `place` lies, and its last name. Off the tree, it is an empty one."""
    *parents, name = place.split(".")
    for parent in parents:
        inner = plain.setdefault(parent, {}) if making else plain.get(parent)
        plain = inner if isinstance(inner, dict) else {}
    return plain, name
