"""What every tab of the page shares: the job until it ends, the number of clusters and the settings."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, html
from pydantic import ValidationError

from learnmap.dashboard.analyses import (
    change_settings,
    keep_settings,
    settings_of,
)
from learnmap.dashboard.components.analysis_section import MOST_EVENTS_UNASKED
from learnmap.dashboard.components.controls import dropdown, options
from learnmap.dashboard.components.parts import aria, card, folded, hint, notice, row
from learnmap.dashboard.components.saved_model import saved_model_notice, saved_model_part
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.pages.clusters.current import (
    ClusterChoices,
    Found,
    clusters_job,
    found_clusters,
)
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.chosen_clusters import (
    MOST_CLUSTERS,
    MOST_STATES_IN_A_CLUSTER,
    USUAL_MOST,
    ClusterSettings,
)
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.palette import cluster_colours
from learnmap.pipelines.logs.wording import counted

INVITATION = (
    "Sessions that go alike are gathered into clusters, such as reading, practising or discussing. "
    "This tries {} and proposes a number, which you can overrule."
)
PROPOSED = "proposed"
KINDS = {"tactics": "Tactics: purpose, length and order", "chains": "Mixture of Markov chains"}


def with_clusters(render: Callable[[Found], list[Any]]) -> Callable[[Scope], list[Any]]:
    def section(scope: Scope) -> list[Any]:
        job, found = clusters_job(scope), found_clusters(scope)
        saved, mixture = saved_model_notice(scope, CLUSTERS), job.settings
        if found is None:
            if mixture.kind == "tactics" and len(scope.sessions.codes) <= MOST_EVENTS_UNASKED:
                job.start(asked=False)
            tried = f"{mixture.fewest} to " * (mixture.fewest < mixture.most) + counted(
                mixture.most, "cluster"
            )
            panel = job_panel(job, "Ways of studying", INVITATION.format(tried), button="Find clusters")
            return [*saved, panel, _settings(scope, mixture)]
        try:
            body = render(found)
        except LearnmapError as error:  # the settings must stay in reach, since they may be the remedy
            body = [notice("Nothing to show", error.on_screen)]
        return [*saved, *body, _settings(scope, mixture)]

    return section


def switch(field: str, value: object, titles: dict[Any, str], label: str) -> dmc.SegmentedControl:
    """Sets one field of the page's choices."""
    return dmc.SegmentedControl(
        id=choice_id(field), value=str(value), data=options(titles), size="xs", **aria(label)
    )


def choice_id(field: Any) -> dict[str, Any]:
    return {"type": "cluster-choice", "field": field}


def count_switch(found: Found) -> html.Div | None:
    if found.fit.applied:
        return None
    counts = {count: f"{count}{' ★' * (count == found.proposed)}" for count in found.table.index}
    label = "Number of clusters; the star marks the one proposed"
    return html.Div(
        [hint("Clusters"), switch("count", found.count, counts, label)], className="count", title=label
    )


def swatch(found: Found, cluster: int) -> html.Span:
    return html.Span(className="swatch", style={"background": cluster_colours(found.count)[cluster]})


def covariate_select(scope: Scope, mixture: ClusterSettings, name: str) -> dmc.MultiSelect:
    return dmc.MultiSelect(
        id=name,
        label="Let these explain who is in which cluster (covariates)",
        data=list(scope.whole.learners.columns),
        value=[name for name in mixture.covariates if name in scope.whole.learners],
        placeholder="Choose" if scope.whole.learners.shape[1] else "Drop a gradebook on the page first",
        searchable=True,
        w="min(400px, 100vw - 50px)",
    )


def _settings(scope: Scope, mixture: ClusterSettings) -> Any:
    def number(field: str, label: str, least: int, most: int, **props: Any) -> dmc.NumberInput:
        value = getattr(mixture, field)
        limits: dict[str, Any] = {"min": least, "max": most, "allowDecimal": False, "w": 190}
        return dmc.NumberInput(
            id=f"mixture-{field}", label=label, value="" if value is None else value, **limits, **props
        )

    per = {"sequence": "Sessions", "learner": "Whole learners"}
    return card(
        folded(
            "Model settings",
            row(
                dropdown(KINDS, id="mixture-kind", label="Model", value=mixture.kind, w=290),
                number("fewest", "Fewest clusters", 1, MOST_CLUSTERS),
                number("most", "Most clusters", 1, MOST_CLUSTERS),
                dropdown(per, id="mixture-per", label="Cluster", value=mixture.per, w=190),
                number("seed", "Seed of the random starts", 0, 999_999),
            ),
            row(
                number("states", "Hidden states in each", 2, MOST_STATES_IN_A_CLUSTER, placeholder="None"),
                covariate_select(scope, mixture, "mixture-covariates"),
            ),
            dmc.Checkbox(
                id="mixture-one_start_state",
                label="With hidden states, every session starts in the first",
                checked=mixture.one_start_state,
            ),
            hint(
                "Tactics sort sessions by what they are for. A mixture of Markov chains has one map for each "
                "cluster, and sees only order. Whole learners and hidden states, which are phases of a "
                "session, always use chains."
            ),
            row(dmc.Button("Fit with these settings", id="mixture-fit")),
        ),
        saved_model_part(scope, CLUSTERS),
    )


def fit_with(scope: Scope, **settings: Any) -> None:
    try:
        mixture = ClusterSettings.model_validate(
            dict(settings_of(scope, CLUSTERS)) | settings | {"model": None}
        )
    except ValidationError as error:
        raise LearnmapError(
            f"Give 1 to {MOST_CLUSTERS} clusters, no hidden states or 2 to {MOST_STATES_IN_A_CLUSTER}, "
            "and a seed of 0 or more."
        ) from error
    if mixture.fewest > (mixture.most or MOST_CLUSTERS):
        raise LearnmapError("The fewest clusters are more than the most. Swap the two numbers.")
    if mixture.without_shown().settled(scope.sessions) != clusters_job(scope).settings:
        clusters_job(scope).cancel()
    keep_settings(scope, CLUSTERS, mixture)
    clusters_job(scope).start()
    redraw()


@callback(
    Input("mixture-fit", "n_clicks"),
    *(
        State(f"mixture-{field}", "value")
        for field in ("kind", "fewest", "most", "per", "seed", "states", "covariates")
    ),
    State("mixture-one_start_state", "checked"),
    SCOPE,
    prevent_initial_call=True,
)
def apply_settings(
    clicks: int | None,
    kind: str,
    fewest: Any,
    most: Any,
    per: str,
    seed: Any,
    states: Any,
    covariates: list[str],
    one_start_state: bool,
    scope: ScopeData,
) -> None:
    if clicks:
        before = clusters_job(Scope.of(scope)).settings
        # Another kind of model brings its own usual range, unless the user has set one.
        usual = most == USUAL_MOST[before.kind] and (kind != before.kind or states or per != before.per)
        fit_with(
            Scope.of(scope),
            kind=kind,
            fewest=fewest,
            most=None if usual else most,
            per=per,
            seed=seed or 0,
            states=states or None,
            covariates=covariates,
            one_start_state=bool(states and one_start_state),
        )


@callback(Input(choice_id(ALL), "value"), SCOPE, prevent_initial_call=True)
def change_choice(_: list[str], data: ScopeData) -> None:
    scope = Scope.of(data)
    if len(ctx.triggered) != 1 or not ctx.triggered_id or not (found := found_clusters(scope)):
        return
    field, value = ctx.triggered_id["field"], ctx.triggered[0]["value"]
    if field == "count":
        if int(value) == found.count:
            return
        value = None if int(value) == found.proposed else value
    if field == "strategies" and value == PROPOSED:
        value = None
    is_own = field in ClusterChoices.model_fields
    if (
        scope.change(ClusterChoices, **{field: value})
        if is_own
        else change_settings(scope, CLUSTERS, **{field: value})
    ):
        redraw()
