"""The names under which arranged maps are stored, so that an arrangement outlasts changes to the actions."""

from collections.abc import Mapping

from pydantic import Field

from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.opened import digest
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.projects.sharing import SharedProject
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.figures.maps.view import MapView

MOST_REMEMBERED = 50


class FirstActions(Choices):
    """The actions as they were before any was renamed or hidden, by a digest of what they became."""

    stored_as = "first actions"
    actions: dict[str, tuple[str, ...]] = Field(default_factory=dict)


def view_name(scope: Scope, kind: str, part: str) -> str:
    """A map keeps its dragged nodes and sliders for as long as this name stays the same."""
    return digest(kind, part, _first_actions(scope))


def _first_actions(scope: Scope) -> tuple[str, ...]:
    known, actions = scope.chosen(FirstActions), scope.whole.actions
    if scope.project.read_only:  # the owner's words go into a digest, and never onto the page
        choices = SharedProject.open(library(), scope.project.id).record.choices
        known = FirstActions.model_validate(choices.get(FirstActions.stored_as, {}))
    return known.actions.get(digest(actions), actions)


def first_actions_kept(before: Scope, actions: tuple[str, ...]) -> FirstActions:
    """Returns what to store so that the maps keep their names when the log's actions become `actions`."""
    known = before.chosen(FirstActions)
    if actions == before.whole.actions:
        return known
    earlier = list(known.actions.items())[-MOST_REMEMBERED:]
    return FirstActions(actions=dict(earlier) | {digest(actions): _first_actions(before)})


def carry_views(before: Scope, actions: tuple[str, ...], renamed: Mapping[str, str]) -> None:
    """Keeps the maps' arrangements for a log whose actions become `actions`.

    A renamed action takes its place along. One that is merged into another leaves that one where it is.
    """
    before.choose(first_actions_kept(before, actions))
    moves = {
        old: new for old, new in renamed.items() if old not in actions and new not in before.whole.actions
    }
    project, data = before.project.id, library().data
    record = data.record(data.folder(store().owner, project))
    for name in record.views if record and moves else ():
        view = store().chosen(project, "views", name, MapView)
        moved = {new: view.positions[old] for old, new in moves.items() if old in view.positions}
        if moved:
            others = {node: point for node, point in view.positions.items() if node not in moves}
            store().choose(project, "views", name, view.model_copy(update={"positions": others | moved}))
