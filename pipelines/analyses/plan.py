"""A whole recipe: how a log is read, and the plan of its analyses. As plain data, TOML and Python."""

from collections.abc import Mapping
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from pprint import pformat
from typing import Any, Literal, TypeAlias

import tomli_w
from pydantic import Field

from learnmap.pipelines.analyses.settings import (
    ClusterSearch,
    ClustersShown,
    Compared,
    FlowchartSearch,
    HiddenSearch,
    IntendedPath,
    Seed,
    StatesShown,
)
from learnmap.pipelines.checking import Written, checked
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.printing import FigureStyle
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.recipe_files import ANALYSES, from_plain, read_plain, to_plain
from learnmap.pipelines.patterns.settings import Settings as PatternSettings

MapName = Literal["class", "difference", "groups", "clusters", "states"]
GivenRecipe: TypeAlias = Recipe | Mapping[str, Any] | str | PathLike[str] | None

SCRIPT = '''"""Reruns an analysis from the learnmap dashboard. Set the names of the files, then run it."""

import learnmap as lm

LOG = {log}
LEARNERS = {learners!r}
RECIPE = {recipe}

analysis = lm.analyse(LOG, learners=LEARNERS, recipe=RECIPE)
print(analysis)
print(analysis.tables()["transition-probabilities"].round(3))

analysis.save_report("report.html")
analysis.save_tables("tables.xlsx")
analysis.save_maps("maps")
'''


class Named(Written):
    # By the name that learnmap proposes, which says what a thing holds. Its number may differ in another log.
    names: dict[str, str] = Field(default_factory=dict)


class ComparePlan(Compared):
    seed: Seed = 0


class ClusterPlan(Named, ClustersShown, ClusterSearch):
    skip: bool = False


class StatePlan(Named, StatesShown, HiddenSearch):
    skip: bool = False


class HiddenActivityPlan(Written):
    count: int | None = None
    # By the activity states proposed for a hidden state, early and late, after its number.
    names: dict[str, tuple[str, str]] = Field(default_factory=dict)


class ActivityPlan(Written):
    rules: str | None = None  # their TOML; None is the shipped set for robot logs
    mapping: dict[str, str] = Field(default_factory=dict)
    hidden: HiddenActivityPlan | None = None


class PatternPlan(Named):
    settings: PatternSettings = PatternSettings()


class Plan(Written):
    """The map, clusters and hidden states are always made, and the others when they have a table."""

    compare: ComparePlan | None = None
    clusters: ClusterPlan = ClusterPlan()
    states: StatePlan = StatePlan()
    activity: ActivityPlan | None = None
    patterns: PatternPlan | None = None
    intended: IntendedPath | None = None
    flowchart: FlowchartSearch | None = None
    figures: FigureStyle = FigureStyle()
    maps: dict[MapName, MapView] = Field(default_factory=dict)  # only the fields that were set count

    def seeded(self, seed: int) -> "Plan":
        plain = _plain_plan(self)
        for name in ("clusters", "states", *["compare"] * bool(self.compare)):
            plain.setdefault(name, {})["seed"] = seed
        if self.patterns:
            plain["patterns"].setdefault("settings", {})["seed"] = seed
        return checked(Plan, plain, "recipe")


def read_recipe(given: GivenRecipe) -> tuple[Recipe, Plan]:
    if isinstance(given, Recipe):
        return given, Plan()
    plain = read_plain(Path(given), "recipe") if isinstance(given, str | PathLike) else given or {}
    reading = from_plain(Recipe, {key: value for key, value in plain.items() if key not in ANALYSES})
    return reading, checked(Plan, {key: plain[key] for key in ANALYSES if key in plain}, "recipe")


def recipe_toml(recipe: Recipe, plan: Plan) -> str:
    head = f"# A recipe for learnmap {version('learnmap')}. What it leaves out has its default.\n"
    run = "# Run it with: learnmap report LOG --learners TABLE --recipe recipe.toml\n\n"
    return head + run + tomli_w.dumps(to_plain(recipe) | _plain_plan(plan))


def recipe_script(recipe: Recipe, plan: Plan, *, log: str, learners: str | None) -> str:
    """`log` is Python: a quoted name, or the call that makes a demo."""
    plain = pformat(to_plain(recipe) | _plain_plan(plan), width=100, sort_dicts=False, compact=True)
    return SCRIPT.format(
        log=log, learners=learners, recipe=plain.replace("\n", "\n" + " " * len("RECIPE = "))
    )


def _plain_plan(plan: Plan) -> dict[str, Any]:
    plain = plan.model_dump(mode="json", exclude_defaults=True, exclude={"maps"})
    views = {
        name: view.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        for name, view in plan.maps.items()
    }
    return plain | ({"maps": views} if views else {})
