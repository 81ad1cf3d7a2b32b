"""The command line. Commands import their analysis when they run, so that --help is quick."""

import atexit
import gc
import sys

import typer

from learnmap.cli import (
    activity,
    compare,
    fit,
    inspect,
    map,
    models,
    outcomes,
    patterns,
    play,
    report,
    serve,
    term,
)
from learnmap.cli.output import print_lines
from learnmap.pipelines.errors import LearnmapError

COMMANDS = {
    "open": serve.command,
    "inspect": inspect.command,
    "attention": term.attention,
    "course": term.course,
    "weeks": models.weeks,
    "map": map.command,
    "outcomes": outcomes.command,
    "compare": compare.command,
    "tactics": models.tactics,
    "states": models.states,
    "fit": fit.command,
    "activity": activity.command,
    "play": play.command,
    "patterns": patterns.command,
    "report": report.command,
}

app = typer.Typer(
    help="See how a class learns. With no command, `learnmap [LOG...]` opens the dashboard.",
    add_completion=False,
    # A traceback with local variables would print students' data.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    app.command(name)(command)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Looking for garbage among the imports, and again at the exit, was a third of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="learnmap")
    except LearnmapError as error:
        print_lines([f"learnmap: {error}"], to_stderr=True)
        sys.exit(2)
