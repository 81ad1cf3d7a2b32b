"""The commands that show the dashboard's default models, save them and apply saved ones."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from learnmap.cli.analysing import show
from learnmap.cli.options import Inputs, Names, with_inputs
from learnmap.pipelines.disk import opening

Earlier = Annotated[
    Path | None, Option(metavar="FILE", help="Apply a saved model, such as last year's, and fit nothing.")
]
Save = Annotated[Path | None, Option("--save", "-o", metavar="FILE", help="Save the model with its names.")]


@with_inputs()
def tactics(
    inputs: Inputs,
    clusters: Annotated[int | None, Option(help="Show this many, in place of the proposed number.")] = None,
    strategies: Annotated[int | None, Option(help="Cut the learners into this many strategies.")] = None,
    chains: Annotated[bool, Option("--chains", help="Fit a mixture of Markov chains instead.")] = False,
    model: Earlier = None,
    save: Save = None,
    names: Names = False,
) -> None:
    """Sort the sessions into tactics by what they are for, how long they are and their order."""
    fixed = {"fewest": clusters, "most": clusters, "count": clusters}
    kind = "chains" if chains else None
    _show(inputs, "clusters", model, save, names, **fixed, strategies=strategies, kind=kind)


@with_inputs()
def states(
    inputs: Inputs,
    anyway: Annotated[bool, Option("--anyway", help="Show states that add nothing to the map too.")] = False,
    model: Earlier = None,
    save: Save = None,
    names: Names = False,
) -> None:
    """Find the hidden states within sessions, or say that the plain map does as well."""
    _show(inputs, "states", model, save, names, anyway=anyway)


@with_inputs()
def weeks(inputs: Inputs, model: Earlier = None, save: Save = None, names: Names = False) -> None:
    """Give every learner a state in every week, from away to very active."""
    _show(inputs, "weeks", model, save, names)


def _show(
    inputs: Inputs, name: str, model: Path | None, save: Path | None, names: bool, **options: Any
) -> None:
    from learnmap.pipelines.analyses.core.definition import definition
    from learnmap.pipelines.analyses.core.fits import model_text
    from learnmap.pipelines.analyses.core.settings import LARGEST_SAVED_MODEL

    one: Any = definition(name)
    inputs.check_outputs(save, also_read=[model])
    if model:
        with opening(), model.open("rb") as file:
            options["model"] = model_text(file.read(LARGEST_SAVED_MODEL + 1))
        one.saved_model(options["model"])  # before the log is read
    analysis = show(inputs, name, **options)
    if save:
        one.model_to_save(analysis.require(one)).save(save, names=names)
