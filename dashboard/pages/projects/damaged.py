"""What every page of a damaged project shows: what is lost, where it lies, and how to mend it."""

import dash_mantine_components as dmc
from dash import Input, callback, html

from learnmap.dashboard import address
from learnmap.dashboard.components.parts import file_button, notice
from learnmap.dashboard.projects.mending import mend
from learnmap.dashboard.projects.owned import DEMOS, store
from learnmap.dashboard.projects.sharing import SHARED, UNREADABLE
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.dashboard.storage.salvage import salvage
from learnmap.pipelines.text.names import quoted


def damage_notice(scope: Scope) -> html.Section:
    project_id = address.project_in(scope.query)
    if project_id.startswith(SHARED):
        return notice("Nothing to show", UNREADABLE)
    found = salvage(store().library.data.folder(store().owner, project_id))
    lost = ["its list of settings and names"] * found.record_is_damaged
    if found.lost:
        lost.append(f"its copy of {quoted(found.lost)}")
    text = f"In {store().where(project_id)}, {' and '.join(lost) or 'a file'} cannot be read. "
    if found.log_is_sound or project_id in DEMOS:
        text += "The log is sound, and whatever else is sound can be kept."
        button = dmc.Button("Keep what is sound", id="keep-what-is-sound")
    else:
        text += "Choose the log's file again. The grades, names, layouts and models that are sound will stay."
        button = file_button("Read the log again", kind="mend", variant="filled")
    return notice("This project is damaged", text, button, symbol="alert-triangle")


@callback(Input("keep-what-is-sound", "n_clicks"), SCOPE, prevent_initial_call=True)
def keep_what_is_sound(clicks: int | None, scope: ScopeData) -> None:
    if clicks:
        mend(store(), address.project_in(Scope.of(scope).query))
        redraw()
