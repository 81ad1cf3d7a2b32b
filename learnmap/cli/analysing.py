"""Running an analysis of the catalogue from a command, with its options laid over the recipe."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from learnmap.cli.options import Inputs
from learnmap.cli.output import print_json, print_lines

if TYPE_CHECKING:
    from learnmap.pipelines.analyses.core.analysis import Analysis
    from learnmap.pipelines.analyses.core.definition import Reporter
    from learnmap.pipelines.analyses.core.plan import Plan
    from learnmap.pipelines.analyses.labels import LabelMaps

Of = Annotated[
    Literal["tactics", "weeks", "states", "activity", "patterns"] | None,
    Option(help="Map these in place of the actions."),
]


def show(inputs: Inputs, name: str, **options: Any) -> "Analysis":
    """Run an analysis and print its result. `options` are its settings, of which None is not given."""
    from learnmap.pipelines.analyses.core.definition import definition
    from learnmap.pipelines.analyses.core.running import notes_on

    one = definition(name)
    with progress_bar() as reporter:
        analysis = replace(
            analysis_for(inputs, plan_of(inputs).asking(one, **given(**options))), reporter=reporter
        )
        notes = list(notes_on(one, analysis))
    if notes:
        print_lines(notes, to_stderr=True)
    if inputs.as_json:
        print_json(one.as_json(analysis.require(one), analysis))
    else:
        print_lines(one.as_text(analysis.require(one), analysis))
    return analysis


def labelled(analysis: "Analysis", of: str, *, compared: bool) -> "LabelMaps":
    """Find tactics, states or patterns, and return their map. It is `compared` between the plan's groups."""
    from learnmap.pipelines.analyses.compare import COMPARE
    from learnmap.pipelines.analyses.labels import LABELS

    plan = analysis.plan.asking(LABELS, of=of)
    plan = plan.asking(plan.of(LABELS).source)
    if not compared:
        plan = replace(plan, tables={name: one for name, one in plan.tables.items() if name != COMPARE.name})
    attempts = {name: one for name, one in analysis.attempts.items() if compared or name != COMPARE.name}
    with progress_bar() as reporter:
        return replace(analysis, plan=plan, attempts=attempts, reporter=reporter).require(LABELS)


def given(**options: Any) -> dict[str, Any]:
    """Return the options that the user gave, which leaves out those that are None and flags that are off."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


def plan_of(inputs: Inputs) -> "Plan":
    from learnmap.pipelines.analyses.core.plan import read_recipe

    return read_recipe(inputs.recipe_file)[1]


def analysis_for(inputs: Inputs, plan: "Plan") -> "Analysis":
    """Read the log, and say what of the recipe does not apply to it. Nothing is run yet."""
    from learnmap.pipelines.analyses.core.analysis import Analysis
    from learnmap.pipelines.analyses.core.running import prepared

    plan = plan if inputs.given_seed is None else plan.seeded(inputs.given_seed)
    analysis = prepared(inputs.carried(), plan, Analysis)
    if analysis.notes:
        print_lines(analysis.notes, to_stderr=True)
    return analysis


@contextmanager
def progress_bar() -> Iterator["Reporter"]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Working", total=1)

        class Bar:
            def progress(self, fraction: float, message: str, payload: Any = None) -> None:
                from learnmap.pipelines.models.search.compiling import COMPILING

                if message == COMPILING:
                    console.print(COMPILING)
                else:
                    bar.update(task, completed=fraction, description=message)

            def cancelled(self) -> bool:
                return False

        yield Bar()
