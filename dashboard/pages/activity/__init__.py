"""The Activity page: what each learner of a robot class is doing, and what to say to them."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.activity import board, coders, diagram, hidden, prompts, rules, states
from learnmap.dashboard.pages.activity.labelled import for_robot_logs

PAGE = Page(
    "activity",
    "Activity",
    "robot",
    tuple(
        Section(slug, title, for_robot_logs(module.render))
        for slug, title, module in (
            ("", "States", states),
            ("board", "Class board", board),
            ("diagram", "Diagram", diagram),
            ("hidden", "Hidden states", hidden),
            ("coders", "Coders", coders),
            ("rules", "Rules", rules),
            ("prompts", "Prompts", prompts),
        )
    ),
)
