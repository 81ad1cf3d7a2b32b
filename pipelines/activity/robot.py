"""The nine actions of a robot log, and how the actions of other logs map onto them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from os import PathLike
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import tomli_w

from learnmap.pipelines.activity.labelling import Labels, label
from learnmap.pipelines.activity.proposing import evident_runs, suggestions
from learnmap.pipelines.activity.rules import Rules, RuleSet, read_rules
from learnmap.pipelines.activity.settings_files import from_text, text_of
from learnmap.pipelines.checking import Written
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.renamed import actions_before_renaming
from learnmap.pipelines.logs.runs import with_runs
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
DIALOGUE = "D"
FAILED = "Submit (incorrect)"
REVISED = f"{FAILED}, code changed"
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
    | {"X-HintRequest": "D", "Intervention": "D"},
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


def logged_actions(log: EventLog, mapping: ActionMapping = None) -> pd.Series:
    """Returns the log's actions under the names that a mapping knows, which are those before renaming.

    A mapping may name REVISED, a failed ProgSnap2 submission whose code is not that of the event before.
    """
    events, actions = log.events, actions_before_renaming(log)
    code, problem = first_column(events, "CodeStateID"), first_column(events, "ProblemID")
    if REVISED not in read_mapping(mapping) or not (code and problem) or FAILED not in log.actions:
        return actions

    def as_before(column: str) -> pd.Series:
        return pd.Series(pd.factorize(events[column])[0], events.index).diff() == 0

    revised = (actions == FAILED) & as_before("learner") & as_before(problem) & ~as_before(code)
    return actions.cat.set_categories([*dict.fromkeys([*actions.cat.categories, REVISED])]).mask(
        revised, REVISED
    )


def robot_mapping(log: EventLog, mapping: ActionMapping = None) -> dict[str, str]:
    """Return the code of each of the log's actions: as given, else as shipped for its source, else by its
    name.

    Without a mapping, runs that pass or fail are found in any log. Renaming an action changes no code.
    """
    given = read_mapping(mapping)
    actions, new_names = logged_actions(log, given), {one.old: one.new for one in log.recipe.coding.rename}
    names = {name: new_names.get(name, name) for name in actions.cat.categories}
    named = {name: code for name, new in names.items() if (code := code_named(new) or code_named(name))}
    is_chosen = bool(given.keys() - {REVISED})
    known = SHIPPED.get(log.report.source, {})
    if not (known or is_chosen) and len(named) < len(names):
        known = dict.fromkeys(evident_runs(log, actions), "CR")
    # One action that happens to be called "D" does not make a robot log.
    if known or is_chosen or len(named) >= min(FEWEST_KNOWN_ACTIONS, len(names) / 2):
        known = named | known
    return {name: given.get(name, given.get(new, known.get(name, LEFT_OUT))) for name, new in names.items()}


def proposed_mapping(log: EventLog, mapping: ActionMapping = None) -> dict[str, str]:
    """Return the codes that their names suggest for the actions that nothing has mapped or left out yet.

    It is a guess, so check it before you pass it as `mapping=`.
    """
    given = read_mapping(mapping)
    codes, suggested = robot_mapping(log, given), suggestions(log, logged_actions(log))
    return {name: code for name, code in suggested.items() if not codes[name] and name not in given}


def robot_sessions(log: EventLog | Sequences, mapping: ActionMapping = None) -> Sequences:
    """Sessions of the nine actions. Other events are left out first, so they end no pause."""
    if isinstance(log, Sequences):
        return replace(robot_sessions(_as_log(log), mapping), cut=log.cut)
    logged, codes_of = logged_actions(log, mapping), robot_mapping(log, mapping)
    if not any(codes_of.values()):
        if proposed := proposed_mapping(log, mapping):
            raise LearnmapError(
                "Confirm what this log's actions are, on the Activity page or in a file (--mapping). "
                f"Their names suggest:\n\n{mapping_toml(proposed)}"
            )
        raise LearnmapError(
            f"This is not a robot log: its actions are {quoted(codes_of)}. Map them onto {', '.join(CODES)} "
            "on the Data page or with --mapping, or write rules over these actions and pass --rules."
        )
    positions = [CODES.index(code) if code else MISSING for code in codes_of.values()]
    codes = np.array([*positions, MISSING])[logged.cat.codes]
    kept = codes != MISSING
    if not kept.any():
        raise LearnmapError("None of these events is one of the nine robot actions. Widen the filters.")
    shown = log.events["action"] if log.recipe.coding.rename else logged
    events = with_runs(log.events, logged).assign(
        **{LOGGED: shown}, action=pd.Categorical.from_codes(codes, CODES)
    )
    return replace(
        log,
        events=events[kept].reset_index(drop=True),
        report=log.report.leaving_out(NOT_MAPPED, events["row"].to_numpy()[~kept]),
        # Rules count repeats, so they must see them.
        recipe=replace(log.recipe, coding=replace(log.recipe.coding, collapse_repeats=False, rename=())),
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


def is_about_robots(rules: RuleSet, logged: Collection[str] | None = None) -> bool:
    """Whether the rules name just the nine actions. Beside them, a name that the log lacks is a slip."""
    others = {action.casefold() for action in rules.actions if action.upper() not in ACTIONS}
    if logged is None or 2 * len(others) >= len(rules.actions):
        return bool(rules.actions) and not others
    return others.isdisjoint(map(str.casefold, logged))


def sessions_for(log: EventLog | Sequences, rules: RuleSet, mapping: ActionMapping) -> Sequences:
    if read_mapping(mapping).keys() - {REVISED} or is_about_robots(rules, log.actions):
        return robot_sessions(log, mapping)
    return log if isinstance(log, Sequences) else log.sessions()


def activity(log: EventLog | Sequences, *, rules: Rules = "robot", mapping: ActionMapping = None) -> Labels:
    """Return the activity state of each event of a robot log, with its reason.

    `mapping` says which of the nine actions each of the log's own is, where their names do not.
    Rules that name other actions than the nine are applied to the log as it is.
    """
    rules = read_rules(rules)
    return label(sessions_for(log, rules, mapping), rules)
