"""Which columns say who acted, what they did and when."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from learnmap.pipelines.errors import AmbiguityError, LearnmapError, NotALogError
from learnmap.pipelines.logs.importing.identity import check_ids_are_whole, check_not_rounded
from learnmap.pipelines.logs.limits import MAX_ACTIONS
from learnmap.pipelines.logs.recipe import Coding, Recipe
from learnmap.pipelines.logs.sources.source import FILE, Source
from learnmap.pipelines.logs.times.column import NUMBER, STEP_NAME
from learnmap.pipelines.logs.values import holds, joined, sample, some_rows
from learnmap.pipelines.text.names import find_column, first_column, quoted, squash

# Patterns for squashed names, the most telling first.
_ID = "(id|name|no|nr|number|code|key|email|login|fullname)?"
LEARNER_NAMES = (
    "(anon|anonymous|id)?(learner|student|user|actor|person|pupil|participant|child|player|alumno|estudiante|usuario"
    f"|étudiant|élève|utilisateur|schüler|nutzer|benutzer|aluno|studente|utente|leerling|gebruiker){_ID}|subjectid|[us]id",
    "(full)?name|email(address)?|login|who|author",
    f"case{_ID}",
    f"(team|group|pair){_ID}",
    "id",
)
ACTION_NAMES = (
    "(action|acción|aktion|azione|ação|actie)(name|type|label|code)?",
    "(activity|actividad|activité|aktivität|attività|atividade|activiteit)(name|type|label|code)?",
    "(event|evento|événement|ereignis)(name|type|label|code)?|verb|behaviou?r",
    "type|state|code|category|what|command|operation",
)
TIME_NAMES = (
    "(event|action|log|server|created|start)?(timestamp|datetime|dateandtime)(utc|ms|s)?|timecreated|createdat|ts|when",
    "(event|action|log|start|elapsed)?(time|zeit|zeitstempel|hora|heure|tiempo|ora|tijd)(utc|elapsed)?"
    "(in)?(s|secs?|seconds|ms|millis(econds)?|min|minutes)?|t|start(ed)?|(elapsed)?(secs?|seconds|ms|milliseconds)|elapsed"
    "|(seconds|time)(from|since)start",
    "(event|action|log|start)?(date|day|datum|fecha|data)",
    STEP_NAME,
)
EVENT_IDS = "(event|action|log|record|row|entry|line)?(id|n|no|nr|num|number)?"  # “#” is squashed to nothing
ITEM_IDS = (
    "(action|activity|event|verb|resource|item|page|module|content|object|task|problem|exercise)(type)?id"
)
SESSION_NAMES = (
    f"(session|sitting|meeting|sequence|trial|run){_ID.rstrip('?')}|session|sitting|meeting|trial",
)
DATE_LIKE = r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d.*\d:\d\d|^1\d{9}(?:\d{3})?(?:[.,]\d+)?$"
CLOCK_ALONE = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
BOTH = "Date and time"


@dataclass(frozen=True)
class Columns:
    learner: str
    action: str
    time: str | None  # without one, the order of the rows is the order of the events
    tiebreak: str | None
    session: str | None


def named(table: pd.DataFrame, tiers: Sequence[str]) -> list[str]:
    """The columns, not empty, whose names are in the first tier that has any."""
    names = table.columns.tolist()
    for tier in map(re.compile, tiers):
        if found := [name for name in names if tier.fullmatch(squash(name)) and table[name].count()]:
            return found
    return []


def join_date_and_time(table: pd.DataFrame) -> pd.DataFrame:
    """A date in one column and the time of day in another are one time."""
    clocks = [
        name for name in named(table, TIME_NAMES[:2]) if _share(table[name], CLOCK_ALONE, whole=True) > 0.9
    ]
    days = named(table, TIME_NAMES[2:3]) if clocks else []
    if not days or _share(table[days[0]], r"\d\D+\d") < 0.9:
        return table
    day = table[days[0]].astype("str").str.removesuffix(" 00:00:00")
    return table.assign(**{BOTH: joined(day, table[clocks[0]], " ")})


def locate(source: Source, table: pd.DataFrame, recipe: Recipe, renamed: Mapping[str, str]) -> Columns:
    """What the user named, else what the source declares, else what the table suggests."""

    def chosen(name: str | None, declared: Sequence[str]) -> str | None:
        if not name:
            return first_column(table.columns, *declared)
        local = None if name in table else first_column(renamed, name)
        return find_column(table.columns, renamed[local] if local else name)

    learner = chosen(None if source.is_wide else recipe.learner, source.learner)
    theirs = f"{FILE} (in the file)"  # as an action, it is never the name of the log's file
    action = chosen(
        theirs if recipe.action == FILE and theirs in table else recipe.action,
        _levels(source, table, recipe.coding),
    )
    time = chosen(recipe.time, source.time)
    session = chosen(recipe.session, source.session)
    tiebreak = chosen(None, source.tiebreak)
    if source.time:
        if not learner or not action:
            raise LearnmapError(
                "Export it again with all its columns, or name the column "
                f"({'--action' if learner else '--learner'}). This looks like {source.title}, but nothing in "
                f"it says {'what was done' if learner else 'who acted'}. It has {quoted(table.columns)}."
            )
        check_not_rounded(table, [learner], time)
        return Columns(learner, action, time, tiebreak, session)

    def free() -> pd.DataFrame:
        return table.drop(columns=[name for name in {learner, action, time, session, FILE} if name in table])

    time = time or _time(free(), recipe)
    understood = bool(action or named(free(), ACTION_NAMES))
    learner = learner or _learner(free(), understood and table[FILE].nunique() > 1, understood)
    check_not_rounded(table, [learner, *filter(None, [session])], time)
    if len(table) > 1 and table[learner].nunique() == table[learner].count():
        raise NotALogError(
            "Open a log first, and add this file as its table of learners (--learners). Each value of "
            f"“{learner}” has just one row, so this is a list of people or results, not a log. A log has one "
            "row per event."
        )
    action = action or _action(free(), table[learner])
    if not recipe.learner:
        check_ids_are_whole(table.drop(columns=action), learner)
    return Columns(learner, action, time, _event_number(free(), table[learner]), session)


def _event_number(table: pd.DataFrame, learner: pd.Series) -> str | None:
    """An id orders events only if it is a number that a learner has once, and not the code of an action."""
    if steps := named(table, [STEP_NAME]):
        return steps[0]
    for name in named(table, [EVENT_IDS]):
        some = some_rows(pd.DataFrame({"learner": learner, "id": table[name]}))
        if _share(table[name], r"\d+(\.0+)?", whole=True) == 1 and some.duplicated().mean() < 0.1:
            return name
    return None


def available_levels(source: Source, table: pd.DataFrame) -> dict[str, str]:
    found = {level: first_column(table.columns, name) for level, name in source.levels.items()}
    return {level: name for level, name in found.items() if name}


def _levels(source: Source, table: pd.DataFrame, coding: Coding) -> list[str]:
    level, levels = coding.level, available_levels(source, table)
    if level == "resource" and coding.merge_titles and source.titles:
        return [source.titles]
    if level and level not in levels:
        remedy = f"Choose from {quoted(levels)}." if len(levels) > 1 else "Choose a column with --action."
        raise LearnmapError(f"This log has no level “{level}”. {remedy}")
    return [levels[level]] if level else list(levels.values())


def _share(column: pd.Series, pattern: str, *, whole: bool = False) -> float:
    values = sample(column)
    return float(holds(values, f"^(?:{pattern})$" if whole else pattern).mean()) if len(values) else 0


def _time(table: pd.DataFrame, recipe: Recipe) -> str | None:
    if BOTH in table:
        return BOTH

    def with_digits(*tiers: str) -> list[str]:
        found = ([one for one in named(table, [tier]) if _share(table[one], r"\d") > 0.5] for tier in tiers)
        return next(filter(None, found), [])

    found = (
        with_digits(*TIME_NAMES[:3])
        or [name for name in table if not _is_id(name) and _share(table[name], DATE_LIKE) > 0.8]
        or with_digits(*TIME_NAMES[3:])
    )
    if not found and not recipe.row_order:
        raise NotALogError(
            "Name the time column (--time), or, if the rows are events in order, say so (--row-order "
            "oldest-first). If these are grades, add them to a log (--learners). As it stands this table is "
            f"not a log: none of its columns ({quoted(table.columns)}) holds times or step numbers."
        )
    return _one_of(found, table, "time", "Which column says when each event happened?") if found else None


def _learner(table: pd.DataFrame, one_file_each: bool, understood: bool) -> str:
    found = named(table, LEARNER_NAMES)
    if found == named(table, LEARNER_NAMES[-1:]) and understood:
        found = [name for name in found if table[name].nunique() < table[name].count()]  # not an event's id
    if not found:
        actions = named(table, ACTION_NAMES)
        others = [name for name in table if name not in actions and 1 < table[name].nunique() < len(table)]
        empty = [name for name in table if re.fullmatch(LEARNER_NAMES[0], squash(name))]
        if one_file_each or not (others or empty):
            return FILE
        if not empty and len(ids := [name for name in others if _is_person_id(name)]) == 1:
            return ids[0]
        choices = _described(table, others) | {FILE: "The name of the file: it holds one learner"}
        note = f"“{empty[0]}” is empty. " if empty else ""
        raise AmbiguityError(f"{note}Which column says who acted?", "learner", choices)
    # An id and a name for the same people are no ambiguity; the id also tells namesakes apart.
    finest = max(found, key=lambda name: (table[name].nunique(), _is_id(name)))
    people = len(table[found].dropna().drop_duplicates()) if len(found) > 1 else 0
    if people <= table[finest].nunique() and all(table[name].nunique() >= 0.8 * people for name in found):
        return finest
    return _one_of(found, table, "learner", "Which column says who acted?")


def _action(table: pd.DataFrame, learner: pd.Series) -> str:
    found = named(table, ACTION_NAMES)
    if words := [name for name in found if _share(table[name], NUMBER, whole=True) < 0.5]:
        found = words
    found = found or [
        name
        for name in table
        if not _is_id(name)
        and _share(table[name], NUMBER, whole=True) < 0.5
        and _share(table[name], DATE_LIKE) < 0.5
        and 1 < table[name].nunique() <= MAX_ACTIONS
        and table[name].groupby(learner, observed=True).nunique().max() > 1
    ]
    found = found or [name for name in named(table, [ITEM_IDS]) if 1 < table[name].nunique() < len(table)]
    if not found:
        raise NotALogError(
            "Name the action column (--action), or add the table to a log (--learners). As it stands this "
            f"table is not a log: none of its other columns ({quoted(table.columns)}) names an action; they "
            "look like totals or attributes."
        )
    return _one_of(found, table, "action", "Which column says what was done?")


def _is_id(name: str) -> bool:
    return bool(re.search(r"(?i:(^|[\W_])id)$|[a-z](Id|ID)$|(?i:(user|student|course|session)id)$", name))


def _is_person_id(name: str) -> bool:
    of_things = (
        f"{ITEM_IDS}|{SESSION_NAMES[0]}|.*(course|class|quiz|lesson|video|question|unit|context|attempt).*"
    )
    return _is_id(name) and not re.fullmatch(of_things, squash(name))


def _one_of(found: list[str], table: pd.DataFrame, setting: str, question: str) -> str:
    if len(found) > 1:
        raise AmbiguityError(question, setting, _described(table, found))
    return found[0]


def _described(table: pd.DataFrame, names: list[str]) -> dict[str, str]:
    return {
        name: (
            f"{name}: {table[name].nunique():,} different values, "
            f"such as {quoted(sample(table[name]).unique()[:2])}"
        )
        for name in names
    }
