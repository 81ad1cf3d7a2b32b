"""Saving an analysis's model for next year, and applying last year's to this log."""

import base64
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, MATCH, Input, Output, callback, ctx, dcc, html

from learnmap.dashboard.analyses import change_settings, job_of, required, result_of, settings_of
from learnmap.dashboard.components.controls import download_button
from learnmap.dashboard.components.parts import folded, hint, icon, row
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.core.definition import definition
from learnmap.pipelines.analyses.core.fits import Reusable, model_text
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.privacy.mask import Mask

AnyReusable = Reusable[Any, Any]
ABOUT = (
    "A saved model sorts another year's log in the same way, under the same names, so that the years can "
    "be compared. It holds nothing about any learner. An action that it never saw counts as missing."
)
IN_USE = "This shows a saved model, applied to this log."


def _id(kind: str, name: Any) -> dict[str, Any]:
    return {"type": f"saved-model-{kind}", "analysis": name}


def saved_model_part(scope: Scope, one: AnyReusable) -> html.Details:
    """Return the buttons that save the model and that apply a saved one, folded away."""
    save = [
        download_button("Save this model", id=_id("save", one.name)),
        dcc.Download(id=_id("file", one.name)),
    ]
    button = dmc.Button("Apply a saved model", leftSection=icon("upload"), variant="default", size="xs")
    upload = dcc.Upload(button, id=_id("upload", one.name), className="own-upload")
    controls = [*(save if result_of(scope, one) else []), None if scope.project.read_only else upload]
    return folded("Last year and next year", hint(ABOUT), row(*controls))


def saved_model_notice(scope: Scope, one: AnyReusable) -> list[html.Div]:
    """Return a line that says that a saved model is in use, with the way back, or else nothing."""
    if not settings_of(scope, one).model:
        return []
    own = dmc.Button("Fit this log's own", id=_id("drop", one.name), size="xs", variant="default")
    return [html.Div([html.P(IN_USE), own], className="caution lead")]


def use_model(scope: Scope, one: AnyReusable, content: bytes | None) -> None:
    """Apply a saved model in place of a fit or, with None, go back to fitting."""
    text = None if content is None else model_text(content)
    if text is not None:
        one.saved_model(text)
    before = job_of(scope, one)
    if change_settings(scope, one, model=text):
        before.cancel()
    job_of(scope, one).start()


def _triggered() -> AnyReusable:
    if not isinstance(one := definition(ctx.triggered_id["analysis"]), Reusable):
        raise LearnmapError("This analysis has no model to save.")
    return one


@callback(
    Output(_id("file", MATCH), "data"),
    Input(_id("save", MATCH), "n_clicks"),
    SCOPE,
    prevent_initial_call=True,
)
def save(clicks: int | None, data: ScopeData) -> Any:
    from learnmap.pipelines.models.masked import masked_json

    if not clicks:
        return None
    scope, one = Scope.of(data), _triggered()
    model = one.model_to_save(required(scope, one))
    text = masked_json(model.to_json(), Mask(model.log)) if model.log else model.to_json()
    return dcc.send_string(text, f"{one.name}-model.json")


@callback(Input(_id("upload", ALL), "contents"), SCOPE, prevent_initial_call=True)
def apply_saved(contents: list[str | None], data: ScopeData) -> None:
    if content := next(filter(None, contents), None):
        try:
            use_model(Scope.of(data), _triggered(), base64.b64decode(content.partition(",")[2]))
        finally:
            redraw()


@callback(Input(_id("drop", ALL), "n_clicks"), SCOPE, prevent_initial_call=True)
def fit_own(clicks: list[int | None], data: ScopeData) -> None:
    if any(clicks):
        use_model(Scope.of(data), _triggered(), None)
        redraw()
