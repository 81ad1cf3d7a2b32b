"""What assets/pages/live.js asks for, several times a second, to draw the board of a live class."""

from typing import Any

from flask import Blueprint, abort

from learnmap.dashboard import address
from learnmap.dashboard.live import demo, lifecycle
from learnmap.dashboard.live.classes import live_class
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.live.board import LiveBoard, Tile
from learnmap.pipelines.activity.sentences import action_name, duration
from learnmap.pipelines.activity.standing import about_class
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.activity_charts import state_colours
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted

FEED = "/live-board"
board_feed = Blueprint("live", __name__)


@board_feed.get(FEED + "/<project_id>")
def board(project_id: str) -> dict[str, Any]:
    try:
        if not lifecycle.has_journal(project_id):
            abort(404, "This live class was deleted, or has expired.")
        scope, is_live = Scope(address.query_of(project_id)), bool(lifecycle.secret_of(project_id))
        if is_live:
            demo.play_on(scope)
        found = live_class(project_id).board(speed=demo.SPEED if scope.chosen(demo.Playback).began else 1)
    except LearnmapError as error:
        abort(409, error.on_screen)
    colours = state_colours(found.states)
    return {
        "words": _words(found) if is_live else "This class has ended.",
        "count": f"{counted(found.events, 'event')} saved",
        "unmapped": f"Saved, but without a state: {quoted(found.unmapped)}." if found.unmapped else None,
        "tiles": [_shown(project_id, tile, colours) for tile in found.tiles if is_live],
    }


def _words(found: LiveBoard) -> str:
    if not found.tiles:
        return "Nobody is at work." if found.events else "Waiting for the first event."
    return about_class([tile.learner for tile in found.tiles], [tile.standing.kind for tile in found.tiles])


def _shown(project_id: str, tile: Tile, colours: dict[str, str]) -> dict[str, Any]:
    return {
        "learner": tile.learner,
        "call": tile.standing.call,
        "state": tile.state,
        "colour": colours.get(tile.state or ""),
        "reason": tile.standing.remark or tile.reason,
        "latest": f"{action_name(tile.action)}, {duration(tile.standing.quiet)} ago",
        "prompt": tile.prompt,
        "who": address.learner_token(project_id, tile.learner),
    }
