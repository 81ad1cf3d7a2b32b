"""The nine actions of a robot log, and how the actions of other logs map onto them."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import tomli_w

from learnmap.pipelines.activity.labelling import Labels, label
from learnmap.pipelines.activity.rules import Rules, RuleSet, read_rules
from learnmap.pipelines.activity.settings_files import from_text, text_of
from learnmap.pipelines.checking import Written
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.text.names import first_column, quoted, squash


class RobotAction(NamedTuple):
    name: str
    category: str
    other_names: str


ACTIONS = {
    "SA": RobotAction("Sensor add", "Sensors", "sensor addition, sensor added, add sensor"),
    "SR": RobotAction("Sensor remove", "Sensors", "sensor removal, sensor removed, remove sensor"),
    "BA": RobotAction("Block add", "Blocks", "block addition, block added, add block"),
    "BU": RobotAction("Block update", "Blocks", "block updated, update block"),
    "BR": RobotAction("Block remove", "Blocks", "block removal, block removed, remove block"),
    "D": RobotAction("Dialogue", "Dialogue", "dialog"),
    "VS": RobotAction("Video start", "Video", "video started, start video"),
    "VE": RobotAction("Video end", "Video", "video ended, end video"),
    "CR": RobotAction("Code run", "Run", "run code"),
}
CODES = tuple(ACTIONS)
_BY_NAME = {
    squash(name): code
    for code, action in ACTIONS.items()
    for name in (code, action.name, *action.other_names.split(","))
}

LEFT_OUT = ""
NOT_MAPPED = "not one of the nine robot actions"
LOGGED = "logged action"  # the column of a mapped log that keeps each event's own action
REVISED = ", code changed"
FEWEST_KNOWN_ACTIONS = 3

_RUNS = [
    kind + verdict
    for kind in ("Submit", "Run.Program", "Run.Test", "Debug.Program", "Debug.Test", "Compile")
    for verdict in ("", " (correct)", " (incorrect)")
]
SHIPPED = {
    "justhink": {"adds": "BA", "removes": "BR", "loads": "BU", "submits": "CR", "robot says": "D"},
    "progsnap2": dict.fromkeys(_RUNS, "CR")
    | {"File.Create": "BA", "File.Copy": "BA", "File.Edit": "BU", "File.Rename": "BU", "File.Delete": "BR"}
    | {"Submit (incorrect)" + REVISED: "BU", "X-HintRequest": "D", "Intervention": "D"},
}

ActionMapping: TypeAlias = Mapping[str, str] | str | PathLike[str] | None


class _MappingFile(Written):
    actions: dict[str, str]


def code_named(name: str) -> str | None:
    """The code of a robot action that is given by its code or its name."""
    return _BY_NAME.get(squash(name))


def read_mapping(mapping: ActionMapping) -> dict[str, str]:
    """Logged actions and their codes, from a dictionary or a TOML file. LEFT_OUT leaves one out."""
    if isinstance(mapping, str | PathLike):
        return parse_mapping(text_of(mapping))
    given = mapping or {}
    if unknown := [target for target in given.values() if target and not code_named(target)]:
        raise LearnmapError(
            f'The mapping names {quoted(unknown)}. Choose from {quoted(CODES)}, or "" to leave an action out.'
        )
    return {action: code_named(target or "") or LEFT_OUT for action, target in given.items()}


def parse_mapping(text: str) -> dict[str, str]:
    return read_mapping(from_text(_MappingFile, text, "mapping").actions)


def mapping_toml(mapping: Mapping[str, str]) -> str:
    return tomli_w.dumps({"actions": mapping})


def logged_actions(log: EventLog) -> pd.Series:
    """The log's actions, as finely as a mapping may tell them apart.

    Many ProgSnap2 logs record no edits. A failed submission that follows another event on the
    same problem, with other code, is then the only trace of one.
    """
    events, failed = log.events, "Submit (incorrect)"
    code, problem = first_column(events, "CodeStateID"), first_column(events, "ProblemID")
    if log.report.source != "progsnap2" or not (code and problem) or failed not in log.actions:
        return events["action"]

    def as_before(column: str) -> pd.Series:
        return pd.Series(pd.factorize(events[column])[0], events.index).diff() == 0

    revised = (events["action"] == failed) & as_before("learner") & as_before(problem) & ~as_before(code)
    names = list(dict.fromkeys([*log.actions, failed + REVISED]))
    return events["action"].cat.set_categories(names).mask(revised, failed + REVISED)


def robot_mapping(log: EventLog, mapping: ActionMapping = None) -> dict[str, str]:
    """Return the code of each of the log's actions: as given, else as shipped for its source, else by its
    name.
    """
    names = list(logged_actions(log).cat.categories)
    named = {name: code for name in names if (code := code_named(name))}
    # One action that happens to be called "D" does not make a robot log.
    known = SHIPPED.get(log.report.source, {})
    if known or mapping or len(named) >= min(FEWEST_KNOWN_ACTIONS, len(names) / 2):
        known = named | known
    known = known | read_mapping(mapping)
    return {name: known.get(name, LEFT_OUT) for name in names}


def robot_sessions(log: EventLog | Sequences, mapping: ActionMapping = None) -> Sequences:
    """Sessions of the nine actions. Other events are left out first, so they end no pause."""
    if isinstance(log, Sequences):
        return replace(robot_sessions(_as_log(log), mapping), cut=log.cut)
    logged, codes_of = logged_actions(log), robot_mapping(log, mapping)
    if not any(codes_of.values()):
        raise LearnmapError(
            f"This is not a robot log: its actions are {quoted(codes_of)}. Map them onto {', '.join(CODES)} "
            "on the Data page or with --mapping, or write rules over these actions and pass --rules."
        )
    positions = [CODES.index(code) if code else MISSING for code in codes_of.values()]
    codes = np.array([*positions, MISSING])[logged.cat.codes]
    kept = codes != MISSING
    if not kept.any():
        raise LearnmapError("None of these events is one of the nine robot actions. Widen the filters.")
    events = log.events.assign(**{LOGGED: logged, "action": pd.Categorical.from_codes(codes, CODES)})
    return replace(
        log,
        events=events[kept].reset_index(drop=True),
        report=log.report.leaving_out(NOT_MAPPED, events["row"].to_numpy()[~kept]),
        # Rules count repeats, so they must see them.
        recipe=replace(log.recipe, coding=replace(log.recipe.coding, collapse_repeats=False)),
    ).sessions()


def _as_log(sessions: Sequences) -> EventLog:
    """A log that falls into just these sessions."""
    log, cases = sessions.log, np.repeat(np.arange(len(sessions)), sessions.lengths)
    return replace(
        log,
        events=log.events.iloc[sessions.rows].assign(case=cases).reset_index(drop=True),
        report=sessions.report,
        recipe=replace(log.recipe, gap="none", min_length=1, max_length=None),
    )


def is_about_robots(rules: RuleSet) -> bool:
    return bool(rules.actions) and all(action.upper() in ACTIONS for action in rules.actions)


def sessions_for(log: EventLog | Sequences, rules: RuleSet, mapping: ActionMapping) -> Sequences:
    if mapping or is_about_robots(rules):
        return robot_sessions(log, mapping)
    return log if isinstance(log, Sequences) else log.sessions()


def activity(log: EventLog | Sequences, *, rules: Rules = "robot", mapping: ActionMapping = None) -> Labels:
    """Return the activity state of each event of a robot log, with its reason.

    `mapping` says which of the nine actions each of the log's own is, where their names do not.
    Rules that name other actions than the nine are applied to the log as it is.
    """
    rules = read_rules(rules)
    return label(sessions_for(log, rules, mapping), rules)
