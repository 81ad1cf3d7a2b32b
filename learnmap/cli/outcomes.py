"""`learnmap outcomes`: what goes with grades."""

from typing import Annotated

import typer

from learnmap.cli.analysing import show
from learnmap.cli.design_options import Adjust, Unit, Within
from learnmap.cli.options import Inputs, with_inputs


@with_inputs()
def command(
    inputs: Inputs,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The outcome: the final grade if left out.")
    ] = None,
    unit: Unit = None,
    within: Within = None,
    adjust: Adjust = None,
) -> None:
    """Say which measures of studying go with the grade, and whether order adds to amount."""
    show(inputs, "outcomes", by=by, unit=unit, within=within, adjust=adjust)
