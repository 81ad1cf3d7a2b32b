"""The options that say what a saved file may show."""

from typing import Annotated

from typer import Option

Names = Annotated[bool, Option("--names", help="Keep real names in saved files, which otherwise mask them.")]
