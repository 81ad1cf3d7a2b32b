"""A process map on a page, and its downloads. assets/host.js mounts the widget and relays its events."""

import json
from collections.abc import Callable
from itertools import islice
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html

from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.map_names import view_name
from learnmap.dashboard.components.parts import icon
from learnmap.dashboard.projects.opened import digest
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.core.plan import MapName, Plan
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.maps.view import MapView, read_view
from learnmap.pipelines.figures.maps.widget import map_markup
from learnmap.pipelines.figures.output.map_files import map_file
from learnmap.pipelines.figures.output.printing import FORMATS
from learnmap.pipelines.logs.filter_wording import filter_note

# A download draws its map again on the server, so each kind of map has a name by which to find it.
SceneBuilder = Callable[[Scope, str], Scene]
Namer = Callable[[Scope, str], str]
_BUILDERS: dict[str, SceneBuilder] = {}
_NAMERS: dict[str, Namer] = {}
MOST_VIEWS_AT_ONCE = 50
LINKED = "linked"  # stands for the kind, in what linked maps share
IN_RECIPES: dict[str, MapName] = {
    "class": "class",
    "difference": "difference",
    "group": "groups",
    "cluster": "clusters",
    "states": "states",
}

# {"kind": "edge", "source", "target"}, {"kind": "node", "name"} or {"kind": None},
# with "map" and "part" saying in which map it was clicked.
SELECTION = Input("map-selection", "data")


def map_kind(name: str, *, file: Namer | None = None) -> Callable[[SceneBuilder], SceneBuilder]:
    """Registers `builder(scope, part)`. `part` tells maps of one kind apart, such as two groups.

    `file(scope, part)` tells their downloads apart, and must hold nobody's name.
    """
    _NAMERS[name] = file or (lambda scope, part: name)
    return lambda builder: _BUILDERS.setdefault(name, builder)


def _key(scope: Scope, kind: str, part: str) -> str:
    return f"{scope.project.id}|{view_name(scope, kind, part)}"


def _changes(scope: Scope, kind: str, part: str) -> dict[str, Any]:
    """Return what the user changed, or else their recipe. A scene's other defaults still apply."""
    view = store().chosen(scope.project.id, "views", view_name(scope, kind, part), MapView)
    if not view.model_fields_set and (name := IN_RECIPES.get(kind)):
        plan = Plan(maps={name: store().chosen(scope.project.id, "views", recipe_view_name(name), MapView)})
        if plan.maps[name].model_fields_set:
            view = read_view(plan.view_changes(name, _BUILDERS[kind](scope, part)))
    return view.model_dump(mode="json", exclude_unset=True)


def recipe_view_name(name: MapName) -> str:
    """Return where a project keeps the view that its recipe gave to maps of one kind."""
    return f"recipe {name}"


def saved_view(scope: Scope, kind: str, part: str = "", *, linked: bool = False) -> MapView:
    """The view in which the user left the map that `map_widget` draws for the same arguments."""
    changes = _changes(scope, kind, part) | (_changes(scope, LINKED, "") if linked else {})
    return read_view(_BUILDERS[kind](scope, part).view.model_dump() | changes)


def map_widget(
    scope: Scope, kind: str, part: str = "", *, linked: bool = False, controls: bool = True
) -> html.Figure:
    """`linked` maps on a page move their nodes together."""
    link = _key(scope, LINKED, "") if linked else ""
    scene = _BUILDERS[kind](scope, part)
    markup = map_markup(scene, key=_key(scope, kind, part), link=link, controls=controls, drawn=False)
    attributes: dict[str, Any] = {"data-markup": markup, "data-map": kind, "data-part": part}
    saved = {"own": _changes(scope, kind, part), "actions": digest(scope.whole.actions)}
    attributes["data-saved"] = json.dumps(saved | ({"shared": _changes(scope, LINKED, "")} if linked else {}))
    # No other part of a page is a <figure>, so React never reuses this one with the map still inside.
    return html.Figure(className="map-host", **attributes)


def map_downloads(scope: Scope, kind: str, part: str = "") -> dmc.Menu:
    request = {"data-map": kind, "data-part": part, "data-key": _key(scope, kind, part)}
    button = dmc.Button(
        "Download", leftSection=icon("download"), variant="default", size="xs", className="map-download"
    )
    items = [dmc.MenuItem(ending.upper(), **request, **{"data-save-map": ending}) for ending in FORMATS]
    items.append(dmc.MenuItem("Set the width and greyscale", href=scope.link("/export")))
    return dmc.Menu([dmc.MenuTarget(button), dmc.MenuDropdown(items)], position="bottom-end")


@callback(Output("map-file", "data"), Input("map-request", "data"), SCOPE, prevent_initial_call=True)
def save_map(request: dict[str, Any], data: ScopeData) -> Any:
    scope, kind, part, ending = Scope.of(data), request["map"], str(request["part"]), request["format"]
    if kind not in _BUILDERS or ending not in FORMATS:
        raise LearnmapError("There is no such map. Reload the page.")
    scene = _BUILDERS[kind](scope, part)
    view = read_view(request["view"]) if request.get("view") else None
    content = map_file(scene, ending, view, scope.chosen(FigureChoices), filter_note([scope.filters]))
    return dcc.send_bytes(content, f"{_NAMERS[kind](scope, part)}-map.{ending}", FORMATS[ending])


@callback(Input("map-views", "data"), prevent_initial_call=True)
def keep_views(views: dict[str, dict[str, Any]] | None) -> None:
    """By the keys of their widgets, which name the project: another may be open by now."""
    for key, view in islice((views or {}).items(), MOST_VIEWS_AT_ONCE):
        project_id, _, name = key.partition("|")
        store().choose(project_id, "views", name, read_view(view))
