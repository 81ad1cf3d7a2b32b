"""`learnmap [LOG...]`."""

import gc
from typing import Annotated

import typer

from learnmap.cli.options import Inputs, with_inputs
from learnmap.cli.output import print_lines


@with_inputs(analysis=False)
def command(
    inputs: Inputs,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="8050, or a free one if that is taken.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the dashboard, on the demo course when no file is given. The word `open` may be left out."""
    from learnmap.dashboard.server.serving import Given, serve
    from learnmap.pipelines.analyses.core.plan import read_recipe

    gc.freeze()
    gc.set_threshold(2_000)  # unlike a command, a server has to free the logs that it is done with
    plan = read_recipe(inputs.recipe_file)[1]
    serve(
        Given(inputs.logs, inputs.learners, inputs.recipe, plan) if inputs.logs else None,
        port=port,
        open_browser=not no_browser,
        announce=lambda url: print_lines([f"learnmap is at {url}", "Press Ctrl+C to stop it."]),
    )
