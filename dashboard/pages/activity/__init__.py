"""The Activity page: what each learner of a robot class is doing, and what to say to them."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.activity import board, coders, diagram, hidden, live, prompts, rules, states
from learnmap.dashboard.pages.activity.labelled import for_robot_logs
from learnmap.dashboard.pages.data.robot import mapping_of, proposal_of
from learnmap.dashboard.scope import Scope


def is_robot_log(scope: Scope) -> bool:
    return any(mapping_of(scope).values()) or bool(proposal_of(scope))


PAGE = Page(
    "activity",
    "Activity",
    "robot",
    (
        Section("", "States", for_robot_logs(states.render)),
        Section("board", "Class board", for_robot_logs(board.render)),
        Section("live", "Live", live.render, needs_log=False, needs_order=False, applies=live.applies),
        Section("diagram", "Diagram", for_robot_logs(diagram.render)),
        Section("hidden", "Hidden states", for_robot_logs(hidden.render)),
        Section("coders", "Coders", for_robot_logs(coders.render)),
        Section("rules", "Rules", for_robot_logs(rules.render)),
        Section("prompts", "Prompts", for_robot_logs(prompts.render)),
    ),
    applies=is_robot_log,
)
