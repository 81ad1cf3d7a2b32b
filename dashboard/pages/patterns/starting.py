"""What the page shows until there are patterns, and the settings of a training."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, html

from learnmap.dashboard.analyses import change_settings, settings_of
from learnmap.dashboard.components.controls import dropdown
from learnmap.dashboard.components.parts import card, folded, hint, notice, row
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.patterns.found import PatternChoices, job_of, patterns_of
from learnmap.dashboard.pages.patterns.mapping import saved_patterns_button
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.patterns import PATTERNS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.patterns.discovery import check_trainable
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.settings import INSTALL, LIMITS, Settings, extra_installed

TITLE = "Find the patterns in this log"
ABOUT = (
    "A pattern is a way of working that comes back, such as reading "
    "while taking notes. A small neural network "
    "learns to predict each learner's next action, and short runs of actions that it treats alike are put "
    "together. This usually takes less than a minute."
)
PRESETS = {"sized": "Sized to this log", "flora": "FLoRA: 512 dimensions, 36 clusters"}
REPEATS = {"Merge in a raw trace": None, "Merge": True, "Keep apart": False}


def once_found(render: Callable[[Scope, Patterns], Any]) -> Callable[[Scope], Any]:
    def render_or_offer(scope: Scope) -> Any:
        job = job_of(scope)
        if job.result() is not None:
            return render(scope, patterns_of(scope))
        if not extra_installed():
            text = ["Finding patterns needs the extra “patterns”. Run ", html.Code(INSTALL)]
            return notice(
                "One more thing to install", [*text, " where learnmap is installed, and start it again."]
            )
        if job.state.status in ("idle", "cancelled"):
            return _offer(scope)
        panel = job_panel(job, "Finding the patterns", ABOUT, button="Find patterns")
        return [panel, settings_card(scope)] if job.state.status == "failed" else panel

    return render_or_offer


def _offer(scope: Scope) -> list[Any]:
    settings, sessions = settings_of(scope, PATTERNS).settings, scope.sessions
    title, text = TITLE, ABOUT
    try:
        check_trainable(sessions, settings)
    except LearnmapError as error:
        title, text = "No patterns can be found as it is", error.on_screen
    start = dmc.Button("Find patterns", id="find-patterns")
    return [
        notice(title, text, start, saved_patterns_button(), symbol="chart-bubble"),
        card(folded("Settings", *_controls(settings))),
    ]


def settings_card(scope: Scope) -> html.Section:
    button = dmc.Button("Train with these settings", id="find-patterns", variant="light")
    return card(*_controls(settings_of(scope, PATTERNS).settings), row(button), title="Settings")


def _controls(settings: Settings) -> list[Any]:
    def number(name: str, label: str, **props: Any) -> dmc.NumberInput:
        low, high = LIMITS.get(name, (0, None))
        value = getattr(settings, name)
        limits = {"min": low, "max": high, "allowDecimal": False}
        return dmc.NumberInput(
            id=_id(name), label=label, value="" if value is None else value, w=150, **limits, **props
        )

    repeats = next(label for label, value in REPEATS.items() if value is settings.merge_repeats)
    return [
        row(
            dropdown(PRESETS, id=_id("preset"), label="Preset", value=settings.preset, w=290),
            number("window", "Actions in a window", placeholder="Automatic"),
            number("clusters", "Clusters", placeholder="Automatic"),
            number("dimensions", "Dimensions", placeholder="Automatic"),
        ),
        row(
            dropdown(
                list(REPEATS), id=_id("merge_repeats"), label="Repeats of an action", value=repeats, w=290
            ),
            number("idle", "Longest pause", suffix=" s"),
            number("rounds", "Rounds, at most"),
            number("seed", "Seed"),
        ),
        hint(
            "Events become actions on the Data page. The FLoRA preset "
            "takes several minutes on a course's log."
        ),
    ]


def _id(name: Any) -> dict[str, Any]:
    return {"type": "pattern-setting", "name": name}


@callback(Input("find-patterns", "n_clicks"), State(_id(ALL), "value"), SCOPE, prevent_initial_call=True)
def start(clicks: int | None, _: list[Any], data: ScopeData) -> None:
    if not clicks:
        return
    given = {control["id"]["name"]: control.get("value") for control in ctx.states_list[0]}
    given["merge_repeats"] = REPEATS[given["merge_repeats"]]
    scope = Scope.of(data)
    settings = Settings(**{name: value for name, value in given.items() if value not in (None, "")})
    check_trainable(scope.sessions, settings)
    if (before := job_of(scope)).result() is not None:
        scope.change(PatternChoices, clusters_before=before.settings.settings.clusters)
    change_settings(scope, PATTERNS, settings=settings)
    job_of(scope).start()
    redraw()
