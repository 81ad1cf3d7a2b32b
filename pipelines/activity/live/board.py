"""The class board of a live class, from each learner's latest events."""

from dataclasses import dataclass

from learnmap.pipelines.activity.board import GONE
from learnmap.pipelines.activity.live.classroom import Classroom
from learnmap.pipelines.activity.live.events import SECOND
from learnmap.pipelines.activity.live.history import History
from learnmap.pipelines.activity.sentences import duration
from learnmap.pipelines.activity.settings_files import microseconds


@dataclass(frozen=True, kw_only=True)
class Tile:
    learner: str
    action: str
    quiet: float  # seconds since that action
    state: str | None = None
    reason: str = ""
    prompt: str | None = None
    call: str | None = None  # why the teacher should look in


@dataclass(frozen=True, kw_only=True)
class LiveBoard:
    tiles: list[Tile]  # of those at work, with those who need the teacher first
    states: tuple[str, ...]
    events: int
    unmapped: list[str]  # actions that get no state, and that the teacher has not left out


def board_at(classroom: Classroom, now: float, *, speed: float = 1) -> LiveBoard:
    """Return the board at `now`, by the receiver's clock, since the clocks of robots disagree."""
    tiles = [_tile(classroom, history, now, speed) for history in classroom.histories.values()]
    present = [tile for tile in tiles if tile.quiet <= GONE]
    return LiveBoard(
        tiles=sorted(present, key=lambda tile: (tile.call is None, tile.learner)),
        states=classroom.tracker.rules.labels,
        events=len(classroom),
        unmapped=sorted(classroom.tracker.unmapped),
    )


def _tile(classroom: Classroom, history: History, now: float, speed: float) -> Tile:
    entries, tracker = history.labelled(), classroom.tracker
    quiet = max(now - entries[-1].happened, 0) * speed
    label = next((entry.label for entry in reversed(entries[-100:]) if entry.label), None)
    if not label:
        return Tile(learner=history.learner, action=entries[-1].action, quiet=quiet)
    call = "Needs the teacher" if label.state in tracker.prompts.call_teacher else None
    if quiet > microseconds(tracker.rules.pace[1]) / SECOND:
        call = f"Nothing for {duration(quiet)}"
    return Tile(learner=history.learner, action=entries[-1].action, quiet=quiet, call=call, **label._asdict())
