"""Activity states in plain words, for the terminal and the page alike."""

import numpy as np

from learnmap.pipelines.activity.hidden import HiddenActivity, fit_options
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.renaming import renamed_states
from learnmap.pipelines.activity.robot import ACTIONS, NOT_MAPPED
from learnmap.pipelines.activity.rules import RuleSet, shipped_rules
from learnmap.pipelines.logs.report import Clock
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted

STUCK = "Wheel Spinning"
MOST_NAMED = 4
MEANINGS = {
    "Forethought": "Early on, trying several parts before settling on one",
    "Engaged Concentration": "A quick, sustained run of building, or of solving exercises",
    "Monitoring and Testing": "Running the code to see what it does",
    "Reflect and Repair": "Changing something right after a run, or trying again after a failed one",
    "Wheel Spinning": "Stuck: undoing and redoing, or failing one exercise again and again",
    "Mind Wandering": "Scattered actions between long pauses",
    "Acting": "Any other work",
}


def about_states(labels: Labels) -> str:
    learners, top = len(np.unique(labels.sessions.learner)), labels.shares.nlargest(2)
    most = " and ".join(f"{share:.0%} are {state}" for state, share in top.items() if share)
    sentence = f"Of {counted(len(labels.codes), 'event')} by {counted(learners, 'learner')}, {most}."
    name = renamed_states(shipped_rules("robot"), labels.rules).get(STUCK, STUCK)
    if labels.shares.get(name):
        stuck = int((labels.learner_shares[name] > 0).sum())
        sentence += f" {counted(stuck, 'learner')} seemed stuck at some point ({name})."
    return sentence


def meanings(rules: RuleSet) -> dict[str, str]:
    """Returns what the shipped states mean, under the names that these rules give them."""
    names = renamed_states(shipped_rules("robot"), rules)
    return {names.get(state, state): meaning for state, meaning in MEANINGS.items()}


def cautions(labels: Labels) -> list[str]:
    left_out = labels.sessions.report.dropped.get(NOT_MAPPED)
    return [
        *labels.notes,
        *([f"Left out as {NOT_MAPPED}: {counted(left_out, 'event')}."] if left_out else []),
    ]


def about_hidden(hidden: HiddenActivity) -> str:
    agreement = hidden.agreement
    kappa = "undefined" if np.isnan(agreement.kappa) else f"{agreement.kappa:.2f}"
    return (
        f"A model with {counted(len(hidden.names), 'hidden state')}, found without the rules, "
        f"agrees with them on {agreement.overall:.0%} of events. "
        f"Kappa, which is 0 for chance and 1 for full agreement, is {kappa}."
    )


def about_hidden_state(hidden: HiddenActivity, state: str) -> str:
    """Its share of the events, and its likeliest actions and paces."""
    model = hidden.fit.model
    parts = [f"{np.mean(hidden.path == model.states().index(state)):.0%} of events"]
    for channel in model.channels:
        top = model.emissions(channel=channel.name).loc[state].nlargest(3)
        likely = top[top >= min(0.1, top.max())]
        parts.append(", ".join(f"{action_name(name)} {chance:.0%}" for name, chance in likely.items()))
    return ". ".join(parts) + "."


def about_choice(hidden: HiddenActivity) -> str:
    usual = fit_options(hidden.labels.sessions, hidden.labels.rules.pace)["folds"]
    folds = hidden.fit.request.folds if hidden.fit.request else usual
    ways: dict[object, str] = {
        None: "No learner was left out." if usual else "With one learner, none can be left out.",
        "leave-one-out": "Each learner was left out in turn.",
    }
    way = ways.get(folds, f"Learners were left out in {folds} groups.")
    return (
        f"{hidden.best_count} has the best mean rank by the likelihood of held-out learners (higher is "
        f"better), AIC and BIC (lower is better). {way}"
        + " It is the largest tried, so a larger one might rank higher."
        * (hidden.best_count == int(hidden.table.index.max()))
    )


def about_combined(hidden: HiddenActivity) -> str:
    unnamed = f" The model has no name for {quoted(hidden.unnamed)}, so the rules decide those."
    return (
        "The combined estimate follows the model as a session opens and trusts the rules more with each "
        f"event; after {hidden.even_trust} they always win.{unnamed * bool(hidden.unnamed)}"
    )


def action_name(code: str) -> str:
    return ACTIONS[code].name if code in ACTIONS else code


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.0f} h"


def moment_text(moment: float, clock: Clock, *, date: bool = False) -> str:
    """`moment` is as in `board.clock_of`."""
    if clock == "steps":
        return f"step {moment:,.0f}"
    if clock == "elapsed":
        return f"{int(moment // 3600)}:{int(moment // 60 % 60):02}:{int(moment % 60):02}"
    time = np.datetime64(int(moment), "s").item()
    return f"{time.day} {time:%b %Y, %H:%M}" if date else f"{time:%H:%M:%S}"
