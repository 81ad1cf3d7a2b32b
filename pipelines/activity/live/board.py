"""The class board of a live class, from each learner's latest events."""

from dataclasses import dataclass

from learnmap.pipelines.activity.board import GONE
from learnmap.pipelines.activity.live.classroom import Classroom
from learnmap.pipelines.activity.live.events import SECOND
from learnmap.pipelines.activity.live.history import History
from learnmap.pipelines.activity.settings_files import microseconds
from learnmap.pipelines.activity.standing import Standing, standing
from learnmap.pipelines.logs.values import natural_order


@dataclass(frozen=True, kw_only=True)
class Tile:
    learner: str
    action: str
    standing: Standing
    state: str | None = None
    reason: str = ""
    prompt: str | None = None


@dataclass(frozen=True, kw_only=True)
class LiveBoard:
    tiles: list[Tile]  # of those who have not left, with the longest stuck first
    states: tuple[str, ...]
    events: int
    unmapped: list[str]  # actions that get no state, and that the teacher has not left out


def board_at(classroom: Classroom, now: float, *, speed: float = 1) -> LiveBoard:
    """Return the board at `now`, by the receiver's clock, since the clocks of robots disagree."""
    names = natural_order(list(classroom.histories))
    tiles = [_tile(classroom, classroom.histories[name], now, speed) for name in names]
    present = [tile for tile in tiles if tile.standing.quiet <= GONE]
    return LiveBoard(
        tiles=sorted(present, key=lambda tile: tile.standing.place),
        states=classroom.tracker.rules.labels,
        events=len(classroom),
        unmapped=sorted(classroom.tracker.unmapped),
    )


def _tile(classroom: Classroom, history: History, now: float, speed: float) -> Tile:
    entries, tracker = history.labelled(), classroom.tracker
    quiet = max(now - entries[-1].happened, 0) * speed
    label = next((entry.label for entry in reversed(entries[-100:]) if entry.label), None)
    patience = microseconds(tracker.prompts.quiet_after) / SECOND
    state, reason, prompt, troubled_for, solved = label or (None, "", None, None, False)
    return Tile(
        learner=history.learner,
        action=entries[-1].action,
        standing=standing(quiet=quiet, troubled_for=troubled_for, solved=solved, quiet_after=patience),
        state=state,
        reason=reason,
        prompt=prompt,
    )
