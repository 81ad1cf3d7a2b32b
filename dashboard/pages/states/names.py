"""Renaming the states."""

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, html

from learnmap.dashboard import analyses
from learnmap.dashboard.components.parts import aria, card, row
from learnmap.dashboard.pages.states.current import required_states
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.states import STATES, ChosenStates
from learnmap.pipelines.errors import LearnmapError

LONGEST_NAME = 60
NAME = {"type": "state-name", "model": ALL, "state": ALL}


def name_editor(current: ChosenStates) -> html.Section:
    states = current.decoded.states
    fields = [
        dmc.TextInput(
            id=NAME | {"model": current.fingerprint, "state": place},
            value=name,
            leftSection=html.Span(className="state-swatch", style={"background": colour}),
            inputProps={"maxLength": LONGEST_NAME},
            debounce=True,
            w=280,
            **aria(f"Name of state {place + 1}"),
        )
        for place, (name, colour) in enumerate(zip(states.labels, states.colours, strict=True))
    ]
    return card(
        row(*fields),
        title="Names",
        about="These come from what each state holds most. Write your own, or empty one to get it back.",
    )


@callback(Input(NAME, "value"), SCOPE, prevent_initial_call=True)
def rename(typed: list[str], data: ScopeData) -> None:
    from learnmap.pipelines.inference.timelines.state_names import checked_names

    if not typed:
        return
    scope = Scope.of(data)
    current = required_states(scope)
    if ctx.inputs_list[0][0]["id"]["model"] != current.fingerprint:
        raise LearnmapError("The hidden states have changed since this page was drawn. Reload it.")
    if tuple(typed) == tuple(current.decoded.states.labels):
        return
    own = current.described
    names = [(name or "").strip()[:LONGEST_NAME] or default for name, default in zip(typed, own, strict=True)]
    analyses.rename(scope, STATES, checked_names(names, len(own)))
    redraw()
