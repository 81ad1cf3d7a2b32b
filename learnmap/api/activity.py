"""Rules, activity states and interventions."""

from collections.abc import Iterable
from os import PathLike

from learnmap.pipelines.activity.agreement import Agreement, krippendorff_alpha
from learnmap.pipelines.activity.board import class_board
from learnmap.pipelines.activity.hidden import HiddenActivity, hidden_activity
from learnmap.pipelines.activity.human_codes import (
    HumanCode,
    coder_agreement,
    codes_table,
    human_code,
    read_codes,
)
from learnmap.pipelines.activity.interventions import Prompts, prompts_for
from learnmap.pipelines.activity.labelling import Labels, label
from learnmap.pipelines.activity.robot import activity, proposed_mapping, robot_mapping
from learnmap.pipelines.activity.rules import RuleSet, parse_rules, read_rules, rules_text
from learnmap.pipelines.activity.tracker import Tracker, Update
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.figures.timelines.sequence_diagram import sequence_diagram
from learnmap.pipelines.logs.demo.camp import demo_camp
from learnmap.pipelines.reports.tables import csv_bytes

__all__ = [
    "Agreement",
    "HiddenActivity",
    "HumanCode",
    "Labels",
    "Prompts",
    "RuleSet",
    "Tracker",
    "Update",
    "activity",
    "class_board",
    "coder_agreement",
    "demo_camp",
    "hidden_activity",
    "human_code",
    "krippendorff_alpha",
    "label",
    "parse_rules",
    "prompts_for",
    "proposed_mapping",
    "read_codes",
    "read_rules",
    "robot_mapping",
    "rules_text",
    "save_codes",
    "sequence_diagram",
]


def save_codes(codes: Iterable[HumanCode], path: str | PathLike[str]) -> None:
    """Write the codes as the CSV that `read_codes` and the Activity page read."""
    write_file(path, csv_bytes(codes_table(codes)))
