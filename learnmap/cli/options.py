"""The arguments that every command takes, made from the fields of the recipe."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learnmap.cli.output import print_lines
from learnmap.pipelines.disk import check_output, is_same_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Coding, Recipe

if TYPE_CHECKING:
    from learnmap.pipelines.analyses.core.recipe_reuse import CarriedLog
    from learnmap.pipelines.logs.event_log import EventLog

Names = Annotated[
    bool, typer.Option("--names", help="Keep real names in saved files, which otherwise mask them.")
]
PANEL = "Reading the log"
SETTINGS = [setting for setting in fields(Recipe) if "help" in setting.metadata]

Split = Annotated[
    str | None,
    typer.Option(
        help="How to cut a number: median (the default), quartiles, P% at each end, a value, levels, "
        "or none for a trend."
    ),
]


def output_option(explanation: str) -> Any:
    return typer.Option("--output", "-o", help=explanation)


@dataclass(frozen=True)
class Inputs:
    """What the shared arguments said."""

    logs: list[Path]
    learners: list[Path]
    recipe: Recipe
    recipe_file: Path | None
    given_seed: int | None
    as_json: bool

    @property
    def seed(self) -> int:
        return self.given_seed or 0

    def check_outputs(self, *outputs: Path | None, also_read: Sequence[Path | None] = ()) -> None:
        """Before the work, which may take minutes."""
        read = [*self.logs, *self.learners, self.recipe_file, *also_read]
        taken = [path for path in read if path]
        for path in filter(None, outputs):
            if any(is_same_file(path, other) for other in taken):
                raise LearnmapError(
                    f"Writing {path} would replace another file of this run. Give another name."
                )
            check_output(path)
            if not path.resolve().parent.is_dir():
                raise LearnmapError(f"Cannot write {path}: there is no such folder. Choose another place.")
            taken.append(path)

    def read(self) -> "EventLog":
        reading = self.carried()
        if reading.notes:
            print_lines(reading.notes, to_stderr=True)
        return reading.log

    def carried(self) -> "CarriedLog":
        """Without those people and dates of the recipe's file that this log does not have."""
        from learnmap.pipelines.analyses.core.recipe_reuse import read_carried
        from learnmap.pipelines.logs.recipe_files import load

        saved = load(Recipe, self.recipe_file) if self.recipe_file else Recipe()
        return read_carried(self.logs, self.learners, self.recipe, saved)


def with_inputs(*, analysis: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Turn `command(inputs, ...)` into a command with the shared arguments beside its own.

    An analysis needs a log, and takes --seed and --json.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        def run(**given: Any) -> None:
            inputs = Inputs(
                logs=given.pop("logs") or [],
                learners=given.pop("learners") or [],
                recipe_file=given["recipe"],
                recipe=_recipe(given),
                given_seed=given.pop("seed", None),
                as_json=given.pop("as_json", False),
            )
            command(inputs, **given)

        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in own] + _shared(analysis)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        run.__doc__ = command.__doc__
        return run

    return decorate


def _shared(analysis: bool) -> list[inspect.Parameter]:
    logs = typer.Argument(metavar="LOG...", help="One or more log files.", show_default=False)
    shared = [
        _parameter("logs", list[Path] | None, logs, inspect.Parameter.empty if analysis else None),
        _option("learners", list[Path], "A table of grades and other attributes. Repeat it for several."),
        _option(
            "recipe",
            Path,
            "A TOML file of settings, as the Export page saves it. Options given here win over it.",
        ),
        _option("coding", Path, "A TOML file of action coding, as the Data page saves it."),
        _option("level", str, "How fine the actions are, such as category, component, event or resource."),
        _option("collapse_repeats", bool, "Count a run of one action once."),
    ]
    for setting in SETTINGS:
        kind = list[str] if setting.type == tuple[str, ...] else setting.type
        shared.append(_option(setting.name, kind, setting.metadata["help"]))
    if analysis:
        shared += [
            _parameter(
                "seed", int | None, typer.Option(min=0, help="Seeds every random step; 0 if left out."), None
            ),
            _parameter("as_json", bool, typer.Option("--json", help="Print one JSON object."), False),
        ]
    return shared


def _option(name: str, kind: Any, explanation: str) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    option = typer.Option(flag, help=explanation, rich_help_panel=PANEL, show_default=False)
    return _parameter(name, kind | None, option, None)


def _parameter(name: str, kind: Any, info: Any, default: Any) -> inspect.Parameter:
    annotation: Any = Annotated[kind, info]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _recipe(given: dict[str, Any]) -> Recipe:
    """Take the recipe's options out of `given`, and lay them over the files of settings."""
    from learnmap.pipelines.logs.recipe_files import load

    def take(*names: str) -> dict[str, Any]:
        values = {name: given.pop(name) for name in names}
        return {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in values.items()
            if value is not None
        }

    recipe = load(Recipe, path) if (path := given.pop("recipe")) else Recipe()
    coding = load(Coding, path) if (path := given.pop("coding")) else recipe.coding
    coding = replace(coding, **take("level", "collapse_repeats"))
    return replace(recipe, coding=coding, **take(*(setting.name for setting in SETTINGS)))
