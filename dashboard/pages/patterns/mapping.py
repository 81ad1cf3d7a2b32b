"""From patterns to a map: they become the actions of a new project, and the first stays as it was."""

import base64

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, get_relative_path

from learnmap.dashboard import address
from learnmap.dashboard.components.parts import icon
from learnmap.dashboard.pages.patterns.found import NAMES, names_in, patterns_of
from learnmap.dashboard.projects.owned import Project, Upload, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.patterns.model import MOST_BYTES, model_from_json
from learnmap.pipelines.patterns.stretches import Stretches

# Events times dimensions squared: a few seconds' labelling, which is all that a click may wait for.
MOST_WORK = 3e10


def map_button() -> dmc.Button:
    return dmc.Button("Map the patterns", id="map-patterns", leftSection=icon("route"), size="xs")


def saved_patterns_button() -> dcc.Upload:
    button = dmc.Button(
        "Use saved patterns", id="use-patterns", leftSection=icon("upload"), variant="default"
    )
    return dcc.Upload(button, id="saved-patterns", className="own-upload", max_size=MOST_BYTES)


def _open(scope: Scope, stretches: Stretches) -> None:
    log, learners, recipe = stretches.as_input()
    source = scope.project
    project = Project(
        log=Upload(f"Patterns of {source.log.name}", log),
        learners=(Upload(f"Learners of {source.log.name}", learners),) if learners else (),
        recipe=recipe,
        simulated=source.simulated,
    )
    store().add(project)
    go_to(get_relative_path("/map") + address.query_of(project.id))


@callback(Input("map-patterns", "n_clicks"), State(NAMES, "value"), SCOPE, prevent_initial_call=True)
def map_patterns(clicks: int | None, _: list[str], data: ScopeData) -> None:
    """A name that was typed just before the click may not have been kept yet."""
    if clicks:
        scope = Scope.of(data)
        patterns = patterns_of(scope)
        _open(scope, patterns.with_names(names_in(patterns, ctx.states_list[0])).stretches)


@callback(
    Input("saved-patterns", "contents"),
    SCOPE,
    prevent_initial_call=True,
    running=[(Output("use-patterns", "loading"), True, False)],
)
def use_saved(contents: str | None, data: ScopeData) -> None:
    if not contents:
        return
    scope, model = Scope.of(data), model_from_json(base64.b64decode(contents.partition(",")[2]))
    if len(scope.sessions.codes) * model.dimensions**2 > MOST_WORK:
        raise LearnmapError(
            "This log is too large to label here. Filter it, or use learnmap patterns --model."
        )
    _open(scope, model.label(scope.sessions))
