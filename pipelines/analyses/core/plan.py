"""A whole recipe: how a log is read, and the plan of its analyses. As plain data, TOML and Python."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from pprint import pformat
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import tomli_w
from pydantic import Field

from learnmap.pipelines.analyses.core.definition import Definition, Given, definition, definitions
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.catalogue import PLAN_KEYS, RECIPE_TABLES
from learnmap.pipelines.checking import Written, checked
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.figures.output.printing import FigureStyle
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.recipe_files import from_plain, read_plain, to_plain
from learnmap.pipelines.privacy.disclosure import Disclosure
from learnmap.pipelines.version import __version__

if TYPE_CHECKING:
    from learnmap.pipelines.figures.maps.scene import Scene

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


class _Looks(Written):
    figures: FigureStyle = FigureStyle()
    maps: dict[MapName, MapView] = Field(default_factory=dict)
    shown: Disclosure | None = None


@dataclass(frozen=True)
class Plan:
    """Which analyses are asked for, with their settings, and how their figures look."""

    tables: Mapping[str, Settings] = field(default_factory=dict)  # by the name of the analysis
    figures: FigureStyle = field(default_factory=FigureStyle)
    maps: Mapping[MapName, MapView] = field(default_factory=dict)  # only the fields that were set count
    shown: Disclosure | None = None  # the attributes that saved files hold; None is those being compared

    def of(self, one: Definition[Given, Any]) -> Given:
        return cast(Given, self.tables.get(one.name) or one.settings())

    def asking(self, one: Definition[Given, Any], **changes: Any) -> "Plan":
        """Return a plan that asks for this analysis, with these changes to its settings."""
        return replace(self, tables={**self.tables, one.name: self.of(one).changed(skip=False, **changes)})

    def seeded(self, seed: int) -> "Plan":
        """Return a plan in which every analysis has this seed."""
        seeded = {one.name: self.of(one).seeded(seed) for one in definitions() if one.always}
        changed = {name: one for name, one in seeded.items() if one != definition(name).settings()}
        return replace(self, tables=changed | {name: one.seeded(seed) for name, one in self.tables.items()})

    def view_changes(self, name: MapName, scene: "Scene") -> dict[str, Any]:
        """Return what the plan sets for maps of this kind, as far as it applies to this one."""
        changes = self.maps[name].model_dump(exclude_unset=True) if name in self.maps else {}
        if changes.get("measure") not in scene.measures:
            changes.pop("measure", None)
        if positions := changes.get("positions"):
            changes["positions"] = {node: at for node, at in positions.items() if node in scene.places}
        return changes

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Plan":
        looks = checked(_Looks, {key: plain[key] for key in _Looks.model_fields if key in plain}, "recipe")
        rest = {key: dict(table) if isinstance(table, Mapping) else table for key, table in plain.items()}
        tables = {}
        for name, place in reversed(RECIPE_TABLES.items()):  # an inner table is taken before its outer one
            outer, _, key = place.rpartition(".")
            holder = rest.get(outer) if outer else rest
            if isinstance(holder, dict) and (table := holder.pop(key, None)) is not None:
                tables[name] = checked(definition(name).settings, table, f"recipe, {place}")
        return cls(tables, looks.figures, looks.maps, looks.shown)

    def to_plain(self) -> dict[str, Any]:
        """Return the tables of a recipe, without what has its default."""
        plain: dict[str, Any] = {}
        for name, place in RECIPE_TABLES.items():
            if name in self.tables:
                table = self.tables[name].model_dump(mode="json", exclude_defaults=True)
                outer, _, key = place.rpartition(".")
                if table or not definition(name).always:
                    (plain.setdefault(outer, {}) if outer else plain)[key] = table
        looks = {
            "figures": self.figures.model_dump(mode="json", exclude_defaults=True),
            "maps": {
                name: view.model_dump(mode="json", exclude_unset=True, exclude_none=True)
                for name, view in self.maps.items()
            },
        }
        if self.shown is not None:
            plain["shown"] = self.shown.model_dump(mode="json", exclude_defaults=True)
        return plain | {key: table for key, table in looks.items() if table}


def read_recipe(given: GivenRecipe) -> tuple[Recipe, Plan]:
    if isinstance(given, Recipe):
        return given, Plan()
    plain = read_plain(Path(given), "recipe") if isinstance(given, str | PathLike) else given or {}
    reading = from_plain(Recipe, {key: value for key, value in plain.items() if key not in PLAN_KEYS})
    return reading, Plan.from_plain({key: value for key, value in plain.items() if key in PLAN_KEYS})


def recipe_toml(recipe: Recipe, plan: Plan) -> str:
    head = f"# A recipe for learnmap {__version__}. What it leaves out has its default.\n"
    run = "# Run it with: learnmap report LOG --learners TABLE --recipe recipe.toml\n\n"
    return head + run + tomli_w.dumps(to_plain(recipe) | plan.to_plain())


def recipe_script(recipe: Recipe, plan: Plan, *, log: str, learners: list[str] | None) -> str:
    """`log` is Python: a quoted name, or the call that makes a demo."""
    plain = pformat(to_plain(recipe) | plan.to_plain(), width=100, sort_dicts=False, compact=True)
    return SCRIPT.format(
        log=log, learners=learners, recipe=plain.replace("\n", "\n" + " " * len("RECIPE = "))
    )
