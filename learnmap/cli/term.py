"""The commands that follow a class through its term."""

from typing import Annotated

import typer

from learnmap.cli.analysing import show
from learnmap.cli.options import Inputs, with_inputs


@with_inputs()
def course(inputs: Inputs) -> None:
    """List the course's pages, files and quizzes in the order in which the class reached them."""
    show(inputs, "course")


@with_inputs()
def attention(
    inputs: Inputs,
    as_of: Annotated[
        str | None, typer.Option(metavar="DAY", help="Use nothing after this day, such as 2025-09-28.")
    ] = None,
) -> None:
    """List the few learners who need a word, with reasons."""
    from learnmap.pipelines.inference.comparison.periods import parse_day

    show(inputs, "attention", as_of=None if as_of is None else parse_day(as_of).item())
