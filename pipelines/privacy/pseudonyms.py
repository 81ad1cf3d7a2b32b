"""Pseudonyms, and the parts of a log's recipe and import report that name nobody."""

import hmac
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.recipe import Coding, Recipe
from learnmap.pipelines.logs.report import ImportReport, LearnerMatch


def pseudonyms(names: Iterable[str], secret: str) -> dict[str, str]:
    """“Learner P01” and so on, in an order that cannot be worked out without the secret."""
    shuffled = sorted(names, key=lambda name: hmac.digest(secret.encode(), name.encode(), "sha256"))
    width = len(str(len(shuffled)))
    return {name: f"Learner P{number:0{width}}" for number, name in enumerate(shuffled, start=1)}


def session_settings(recipe: Recipe) -> Recipe:
    """The part of a recipe that cuts a log into sessions. The rest may name people."""
    return Recipe(
        gap=recipe.gap,
        min_length=recipe.min_length,
        max_length=recipe.max_length,
        coding=Coding(collapse_repeats=recipe.coding.collapse_repeats),
    )


def report_without_names(report: ImportReport, events: pd.DataFrame, names: dict[str, str]) -> ImportReport:
    """Rows that were left out are still counted, but are empty."""
    ends = len(events) + np.cumsum([0, *report.dropped.values()])
    return ImportReport(
        source=report.source,
        title=report.title,
        files=("the log",) * len(report.files),
        table=events.drop(columns=["case", "row"]).reindex(range(max(ends[-1], len(report.table)))),
        wide_rows=report.wide_rows,
        left_out={reason: np.arange(*ends[at : at + 2]) for at, reason in enumerate(report.left_out)},
        columns={role: role for role in ("learner", "action", "time") if role in report.columns},
        levels={level: name for level, name in report.levels.items() if name in events},
        time_format=report.time_format.partition(", such as")[0],
        row_order=report.row_order,
        tied_events=report.tied_events,
        staff=tuple(replace(one, person=f"Staff {at}") for at, one in enumerate(report.staff, start=1)),
        match=report.match and _match(report.match, names),
    )


def _match(match: LearnerMatch, names: dict[str, str]) -> LearnerMatch:
    return LearnerMatch(
        file="the table of learners",
        key="a hidden column",
        key_choices=(),
        matched=tuple(sorted(names[one] for one in match.matched)),
        only_in_log=tuple(sorted(names[one] for one in match.only_in_log)),
        only_in_table=tuple(f"Person {at + 1}" for at in range(len(match.only_in_table))),
    )
