"""The options that state a study's design."""

from typing import Annotated

import typer

PANEL = "The design of the study"


def _column(text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COLUMN", help=text, rich_help_panel=PANEL)


Unit = Annotated[str | None, _column("Teams or classes, each of which counts once; or `learner`.")]
Within = Annotated[str | None, _column("Cohorts or courses, within each of which to compare.")]
Adjust = Annotated[list[str] | None, _column("An attribute, or `activity`, to hold constant. Repeatable.")]
