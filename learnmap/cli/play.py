"""`learnmap play`: a log into a live class."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from learnmap.cli.options import Inputs, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.errors import LearnmapError


@with_inputs()
def command(
    inputs: Inputs,
    to: Annotated[
        str, Option(metavar="ADDRESS", envvar="LEARNMAP_LIVE", help="The address that the live class shows.")
    ],
    speed: Annotated[
        float, Option(min=0, help="How many times as fast as it happened. 0 sends everything at once.")
    ] = 1,
    follow: Annotated[
        bool, Option("--follow", help="Send what the file holds, then each row that is added, until Ctrl+C.")
    ] = False,
    mapping: Annotated[
        Path | None, Option(help="A TOML file that maps the log's actions onto the nine robot actions.")
    ] = None,
) -> None:
    """Play a recorded log into a live class, or feed the class from a growing file."""
    from learnmap.pipelines.activity.growing_log import GrowingLog
    from learnmap.pipelines.activity.live.playing import as_written, in_time, posted_events
    from learnmap.pipelines.activity.live.sending import Sender
    from learnmap.pipelines.logs.wording import counted

    def warn(message: str) -> None:
        print_lines([f"learnmap: {message}"], to_stderr=True)

    if follow and (len(inputs.logs) != 1 or speed != 1):
        raise LearnmapError("--follow takes one file, and no --speed.")
    sender, sent, repeated = Sender(to), 0, 0
    if follow:
        batches = as_written(GrowingLog(inputs.logs[0], recipe=inputs.recipe, warn=warn), mapping)
    else:
        batches = in_time(posted_events(inputs.read(), mapping), speed)
    with suppress(KeyboardInterrupt):
        for event, answer in (pair for batch in batches for pair in sender.send(batch)):
            sent, repeated = sent + 1, repeated + answer["repeated"]
            if inputs.as_json:
                print_json({"time": event["time"], "action": event["action"]} | answer)
            elif not answer["repeated"]:
                state = answer["state"] or "no state"
                line = f"{event['time'][:19]}  {event['learner']}  {event['action']}  {state}"
                print_lines([line, *([f"    Say: {answer['prompt']}"] if answer["prompt"] else [])])
    known = f" The class had {repeated:,} of them already." if repeated else ""
    print_lines([f"Sent {counted(sent, 'event')}.{known}"], to_stderr=True)
