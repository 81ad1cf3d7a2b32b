"""The buttons, and what the report will hold."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, MATCH, Input, Output, State, callback, ctx, dcc, html, no_update

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.chart import FigureChoices
from learnmap.dashboard.components.controls import download_button, dropdown
from learnmap.dashboard.components.disclosure import chooser, chosen, control
from learnmap.dashboard.components.parts import card, folded, hint, icon, lead, row
from learnmap.dashboard.pages.export.current import ShownChoices, current_analysis
from learnmap.dashboard.pages.export.files import file_content, recipe_text
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.core.definition import definitions
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.output.printing import COLUMNS
from learnmap.pipelines.reports.masking import disclosure_of

PLACE = "export"
BUTTONS = {
    "report.html": "Download the report",
    "tables.xlsx": "Workbook",
    "tables.zip": "CSV files",
    "tables.tex": "LaTeX",
    "sequences.csv": "Sequences",
    "map.graphml": "GraphML",
    "maps.zip": "The report's maps",
    "methods.txt": "Methods text",
    "recipe.toml": "Recipe",
    "analysis.py": "Python script",
}
WIDTHS = {
    "screen": "As on the screen",
    "single": f"One column, {COLUMNS['single']} mm",
    "one-and-a-half": f"One and a half, {COLUMNS['one-and-a-half']} mm",
    "double": f"Two columns, {COLUMNS['double']} mm",
}


def render(scope: Scope) -> list[Any]:
    style, has_order = scope.chosen(FigureChoices), not scope.whole.holds_totals
    report = card(
        html.Ul(_parts(scope), className="report-parts"),
        title="In the report",
    )
    privacy = card(
        # Never remembered: names are asked for on each visit.
        dmc.Switch(
            id="export-names",
            checked=False,
            label="Show learners' names",
            description="The files then mask nothing, and may hold any attribute.",
        ),
        html.Div(
            chooser(PLACE, scope.project.id, disclosure_of(current_analysis(scope))), id="export-masked"
        ),
        title="Privacy",
        about="A report gives grades only as medians and quartiles of five or more learners.",
    )
    for_other_tools = [
        hint("Sequences are in the wide form for TraMineR, seqHMM and tna. GraphML is the map as a graph."),
        row(*map(_button, ("sequences.csv", "map.graphml"))),
    ]
    tables = card(
        row(*map(_button, ("tables.xlsx", "tables.zip", "tables.tex"))),
        *(for_other_tools if has_order else []),
        title="Tables",
        about="Matrices, tests, coefficients, each session's cluster and each event's state.",
    )
    figures = card(
        dropdown(WIDTHS, id="figure-width", value=style.width, label="Width", maw=260),
        dmc.Switch(id="figure-greyscale", checked=style.greyscale, label="Greyscale, for print"),
        dmc.Switch(id="figure-caption", checked=style.caption, label="Caption"),
        dmc.Switch(id="figure-legend", checked=style.legend, label="Legend"),
        row(_button("maps.zip")) if has_order else None,
        title="Figures",
        about="Every map and chart has its own download, as SVG, PDF or 300 dpi PNG. "
        "These settings apply to them all.",
    )
    recipe = card(
        row(*map(_button, ("recipe.toml", "analysis.py"))),
        hint("They hold any names that you typed or chose, such as staff and filtered learners."),
        folded(
            "Show the recipe",
            html.Pre(recipe_text(scope), id="recipe-text", className="recipe-text", tabIndex=0),
        ),
        title="Do it again",
        about="Your choices as a file. It gives the same numbers again, and works on next term's log.",
    )
    methods = card(
        row(_button("methods.txt")),
        title="Methods",
        about="Paragraphs on the data, models and tests that you used, with references, for a paper.",
    )
    sentence = "One file with your results. It opens in any browser without the internet, and prints to PDF."
    return [
        lead(sentence, _button("report.html", "filled")),
        report,
        privacy,
        html.Div([tables, figures, methods, recipe], className="columns export-cards"),
    ]


def _parts(scope: Scope) -> list[html.Li]:
    found = analysis_of(scope)
    usual = [
        ("Findings and the map", True, "", ""),
        ("Comparison", found.result(COMPARE), "choose groups", "/compare/difference"),
        ("Clusters", found.result(CLUSTERS), "find them", "/clusters"),
        ("Hidden states", found.result(STATES), "find them", "/states/events"),
    ]
    if scope.whole.holds_totals:
        usual = [("Findings", True, "", "")]
    listed = (MAP, COMPARE, CLUSTERS, STATES)
    others = {
        one.title: found.result(one) is not None
        for one in definitions()
        if not (one.part_of or one in listed)
    } | {"What was read, and methods": True}
    return [
        html.Li([icon("check"), title])
        if result
        else html.Li(
            [
                icon("plus"),
                html.Span([f"{title}: ", dmc.Anchor(f"{how} first", href=scope.link(path), size="sm")]),
            ],
            className="absent",
        )
        for title, result, how, path in usual
    ] + [html.Li([icon("check"), title]) for title, result in others.items() if result]


def _id(part: str, name: Any) -> dict[str, Any]:
    return {"type": f"export-{part}", "name": name}


def _button(name: str, variant: Any = "default") -> html.Div:
    button = download_button(BUTTONS[name], id=_id("save", name), variant=variant, size="sm")
    return html.Div([button, dcc.Download(_id("file", name))])


@callback(
    Output(_id("file", MATCH), "data"),
    Input(_id("save", MATCH), "n_clicks"),
    State("export-names", "checked"),
    SCOPE,
    prevent_initial_call=True,
    running=[(Output(_id("save", MATCH), "loading"), True, False)],
)
def save(clicks: int | None, names: bool | None, scope: ScopeData) -> Any:
    if not (clicks and ctx.triggered_id):
        return no_update
    if (name := ctx.triggered_id["name"]) not in BUTTONS:
        raise LearnmapError("There is no such file. Reload the page.")
    return dcc.send_bytes(file_content(Scope.of(scope), name, names=names is True), name)


@callback(Output("export-masked", "hidden"), Input("export-names", "checked"), prevent_initial_call=True)
def hide_the_mask(names: bool) -> bool:
    return names


@callback(
    Output("recipe-text", "children"),
    Input("figure-width", "value"),
    *(Input(f"figure-{name}", "checked") for name in ("greyscale", "caption", "legend")),
    Input(control("attributes", PLACE, ALL), "value"),
    Input(control("levels", PLACE, ALL), "value"),
    SCOPE,
    prevent_initial_call=True,
)
def choose(
    width: Any,
    greyscale: bool,
    caption: bool,
    legend: bool,
    attributes: list[Any],
    levels: list[Any],
    data: ScopeData,
) -> Any:
    """Only the recipe is drawn again, so that the switch for names stays as it is."""
    scope = Scope.of(data)
    changed = scope.change(FigureChoices, width=width, greyscale=greyscale, caption=caption, legend=legend)
    if attributes and levels:
        shown, before = chosen(attributes[0], levels[0]), disclosure_of(current_analysis(scope))
        known = set(scope.whole.learners)
        offered = known & {*before.attributes, *before.levels}, known & {*before.levels}
        if (set(shown.attributes), set(shown.levels)) != offered:  # else the default keeps following Compare
            changed |= scope.change(ShownChoices, shown=shown)
    return recipe_text(Scope.of(data)) if changed else no_update
