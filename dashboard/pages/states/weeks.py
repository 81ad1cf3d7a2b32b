"""Every learner's term, week by week, beside the graph of the weekly states."""

from typing import Any

from dash import Input, callback, html

from learnmap.dashboard.analyses import analysis_of, required
from learnmap.dashboard.components.analysis_section import with_result
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.parts import card, columns, file_button, folded, hint, lead
from learnmap.dashboard.components.saved_model import saved_model_notice, saved_model_part
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to
from learnmap.pipelines.analyses.weeks import WEEKS
from learnmap.pipelines.figures.charts.theme import plain_text
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.term.week_charts import endings_chart, weeks_scene, weeks_timeline
from learnmap.pipelines.inference.term.weeks import Weeks
from learnmap.pipelines.logs.wording import counted

GRAPH = "weekly-states"


def has_weeks(scope: Scope) -> bool:
    return WEEKS.why_not(WEEKS.settings(), analysis_of(scope.unfiltered)) is None


@map_kind(GRAPH)
def graph(scope: Scope, _: str) -> Scene:
    return weeks_scene(required(scope, WEEKS))


def _show(scope: Scope, weeks: Weeks) -> list[Any]:
    timeline = card(
        chart(weeks_timeline(weeks, dark=scope.dark), "weeks", id="weeks-timeline"),
        title="Every learner's term",
        about=f"Each row is a learner, against the class in that {weeks.unit}. Click one to open it.",
    )
    meanings = [html.Li([html.B(name), f": {words}"]) for name, words in weeks.descriptions.items()]
    states = card(
        map_widget(scope, GRAPH, controls=False),
        html.Ul(meanings, className="meanings"),
        title=f"From one {weeks.unit} to the next",
        actions=map_downloads(scope, GRAPH),
    )
    (paths,) = WEEKS.learner_tables(weeks, analysis_of(scope))
    return [
        lead(weeks.sentences[0]),
        html.Div([timeline, states], className="with-aside weeks"),
        columns(_endings(scope, weeks), _comebacks(weeks)),
        folded("All the numbers", table(paths.frame.rename(columns=str.capitalize), "weekly-paths")),
    ]


def _endings(scope: Scope, weeks: Weeks) -> html.Section:
    title = "How each kind of path ends"
    if not weeks.grade:
        add = None if scope.project.read_only else file_button("Add grades", kind="learners", variant="light")
        return card(hint("This needs the final grades."), html.Div(add), title=title)
    return card(
        chart(endings_chart(weeks, dark=scope.dark), "endings"), title=title, about=weeks.about_grades
    )


def _comebacks(weeks: Weeks) -> html.Section:
    lines = [
        html.Li(f"After {counted(length, weeks.unit)}: {back:,.0f} of {spells:,.0f} times ({share:.0%})")
        for length, (spells, back, share) in weeks.comebacks.query("spells > 0").iterrows()
    ]
    about = f"How often someone came back after being away, where at least two {weeks.unit}s were left."
    body = html.Ul(lines, className="meanings") if lines else hint("Nobody was away early enough to tell.")
    return card(body, title="Coming back", about=about)


def render(scope: Scope) -> list[Any]:
    body = with_result(WEEKS, _show, "Sorting each learner's weeks from away to active.")(scope)
    shown = body if isinstance(body, list) else [body]
    return [*saved_model_notice(scope, WEEKS), *shown, saved_model_part(scope, WEEKS)]


@callback(Input("weeks-timeline", "clickData"), SCOPE, prevent_initial_call=True)
def open_learner(click: dict[str, Any] | None, data: ScopeData) -> None:
    scope, point = Scope.of(data), (click or {}).get("points", [{}])[0]
    names = {plain_text(name): name for name in scope.whole.learners.index}
    if point.get("curveNumber") == 0 and str(point.get("y")) in names:
        go_to(learner_link(scope, names[str(point["y"])]))
