"""What goes with the grade: every measure in one picture, and the learners behind the one clicked."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html

from learnmap.dashboard.analyses import analysis_of, change_settings, required
from learnmap.dashboard.components.analysis_section import started_jobs
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.controls import Settables, dropdown
from learnmap.dashboard.components.parts import card, file_button, folded, lead, notice, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.learners.listing import learner_list
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, redraw
from learnmap.pipelines.analyses.outcomes import ABOUT_MEASURES, OUTCOMES, POOLED, OutcomeSettings
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.outcome_charts import measures_chart, scatter_chart
from learnmap.pipelines.inference.comparison.design import ACTIVITY, LEARNER
from learnmap.pipelines.inference.outcomes.outcomes import Outcomes

setting = Settables("outcomes")
measures_list = learner_list("learner-measures")


def render(scope: Scope) -> list[Any]:
    analysis = analysis_of(scope)
    chosen, names = OUTCOMES.question(analysis.settings(OUTCOMES), analysis), list(analysis.attributes)
    offered = list(dict.fromkeys([*names, *filter(None, [chosen.by])]))
    choice = dropdown(offered, label="Outcome", size="xs", w=200, **setting("by", chosen.by))
    try:
        found = analysis.require(OUTCOMES)
    except LearnmapError as error:
        add = (
            None if scope.project.read_only else file_button("Add grades", kind="learners", variant="filled")
        )
        problem = notice(
            OUTCOMES.title, error.on_screen, choice if offered else None, add, symbol="arrows-diff"
        )
        return [problem, _expert(chosen, names) if chosen.by else None]
    first, *others = found.sentences
    picture = chart(measures_chart(found, dark=scope.dark), "outcomes", id="outcome-measures")
    beside = [
        html.Div(_scatter(scope, found, found.measures.index[0]), id="outcome-scatter"),
        card(dmc.List([dmc.ListItem(one) for one in others], spacing="xs"), title="Also") if others else None,
        *started_jobs(scope, dict.fromkeys(OUTCOMES.needs, "Its measures join the picture when it is done.")),
    ]
    heading = f"{found.by} (outcome)" if found.by in found.table else found.by
    learners = found.table.join(scope.whole.learners[found.by].rename(heading))
    return [
        lead(first, choice),
        html.Div(
            [
                card(
                    picture,
                    title="Every measure, the strongest first",
                    about=f"{ABOUT_MEASURES} Click one to see its learners.",
                ),
                html.Div(beside, className="stack beside"),
            ],
            className="with-aside",
        ),
        folded(
            "All the numbers",
            table(found.measures.reset_index(), "measures"),
            measures_list(learners.reset_index(names="Learner"), digits=2),
        ),
        _expert(chosen, names),
    ]


def _expert(chosen: OutcomeSettings, names: list[str]) -> html.Details:
    others = {name: name for name in [*names, *chosen.used_attributes] if name != chosen.by}
    looks: dict[str, Any] = {"clearable": True, "w": 220}
    return folded(
        "Expert settings",
        row(
            dropdown(
                others | {LEARNER: "Each learner"},
                label="What counts once",
                placeholder="Automatic",
                **looks,
                **setting("unit", chosen.unit),
            ),
            dropdown(
                others | {POOLED: "The whole class"},
                label="Rank within",
                placeholder="Automatic",
                **looks,
                **setting("within", chosen.within),
            ),
            dmc.MultiSelect(
                data=list({ACTIVITY: ACTIVITY} | others),
                label="Beyond",
                **looks,
                **setting("adjust", list(chosen.adjust)),
            ),
        ),
        open=bool(chosen.unit or chosen.adjust),
    )


def _scatter(scope: Scope, found: Outcomes, measure: str) -> html.Section:
    one = found.measures.loc[measure]
    about = f"Correlation {one['rho']:.2f} ({one['low']:.2f} to {one['high']:.2f}). "
    about += found.about(measure) if one["significant"] else "This could be chance."
    figure = scatter_chart(found, measure, names=True, dark=scope.dark)
    return card(chart(figure, "outcome-scatter"), title=measure, about=about)


@callback(
    Output("outcome-scatter", "children"),
    Input("outcome-measures", "clickData"),
    SCOPE,
    prevent_initial_call=True,
)
def show_measure(click: dict[str, Any] | None, data: ScopeData) -> Any:
    scope = Scope.of(data)
    found = required(scope, OUTCOMES)
    measure = click["points"][0].get("customdata", "") if click else ""
    measure = measure if measure in found.measures.index else found.measures.index[0]
    return html.Div(_scatter(scope, found, measure), className="clicked")


@callback(setting.input, SCOPE, prevent_initial_call=True)
def choose(_: list[Any], data: ScopeData) -> None:
    if (edits := setting.edits()) and change_settings(Scope.of(data), OUTCOMES, **edits):
        redraw()
