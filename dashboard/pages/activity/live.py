"""Starting a live class, its address, and its board."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, dcc, get_relative_path, html
from flask import request

from learnmap.dashboard import address
from learnmap.dashboard.components.parts import aria, card, folded, hint, icon, lead, link_button, notice, row
from learnmap.dashboard.components.rule_editor import EditedRules
from learnmap.dashboard.live import demo, lifecycle
from learnmap.dashboard.live.board_feed import FEED
from learnmap.dashboard.live.classes import live_class
from learnmap.dashboard.live.classroom_network import classroom_network
from learnmap.dashboard.live.events_address import MOUNT
from learnmap.dashboard.pages.activity.labelled import activity_settings
from learnmap.dashboard.pages.activity.prompts import ChosenPrompts, prompts_of
from learnmap.dashboard.pages.data.robot import ChosenMapping, mapping_of
from learnmap.dashboard.projects.owned import CAMP, store
from learnmap.dashboard.scope import SCOPE, Scope, ScopeData, go_to, redraw
from learnmap.pipelines.activity.live.events import EXAMPLE
from learnmap.pipelines.activity.live.history import Labelling
from learnmap.pipelines.activity.robot import LEFT_OUT, code_named
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.wording import counted

PATH = "/activity/live"
HOST = {"type": "live-host", "part": "select"}
# With a mapping, a log counts as a robot log however few of its actions are known by name.
PLAINLY_A_RUN = {"Code run": "CR"}


def labelling_of(scope: Scope) -> Labelling:
    settings, recipe = activity_settings(scope), scope.project.recipe
    mapping = PLAINLY_A_RUN | settings.mapping
    for one in recipe.coding.rename:  # events arrive under the old names
        code = mapping.get(one.old, mapping.get(one.new, code_named(one.new)))
        if code is not None or one.new in recipe.coding.drop:
            mapping[one.old] = code if code and one.new not in recipe.coding.drop else LEFT_OUT
    mapping |= dict.fromkeys(recipe.coding.drop, LEFT_OUT)
    return Labelling(rules=settings.rule_set, mapping=mapping, prompts=prompts_of(scope), gap=recipe.gap)


def applies(scope: Scope) -> bool:
    return not scope.project.read_only


def render(scope: Scope) -> Any:
    project_id = scope.project.id
    if not lifecycle.has_journal(project_id):
        return _invitation(scope)
    if not (secret := lifecycle.secret_of(project_id)):
        events = live_class(project_id).board().events
        return notice(
            "This class has ended",
            f"Its address no longer works. Its {counted(events, 'event')} stay in this project.",
            link_button("See the states", _link(scope, "/activity"), variant="filled") if events else None,
            _button("Go on with this class", "renew"),
            _button("Start another class", "start"),
            symbol="check",
        )
    is_demo = scope.chosen(demo.Playback).began is not None
    connecting = folded("The address for robots and editors", *_connecting(scope, secret), open=not is_demo)
    return [
        lead(html.Span(id="live-words", role="status"), _button("End the class", "end")),
        hint(f"A simulated meeting of an hour, played {demo.SPEED} times as fast.") if is_demo else None,
        _board(scope),
        card(connecting),
    ]


def no_events_yet(scope: Scope) -> html.Section:
    """Return what the other pages of a live class show before its first event."""
    back = link_button("Go to the live class", _link(scope, PATH), variant="filled")
    return notice("No events yet", "This page fills once the live class has had some.", back, symbol="robot")


def _link(scope: Scope, path: str) -> str:
    """`Scope.link` reads the log for its filters, and a new class has none to read."""
    return get_relative_path(path) + address.query_of(scope.project.id)


def _button(text: str, does: str, variant: str = "default") -> dmc.Button:
    return dmc.Button(text, id={"type": "live-button", "does": does}, variant=variant)


def _invitation(scope: Scope) -> html.Section:
    is_camp = scope.project.id == CAMP
    buttons = [
        _button("Start a live class", "start", "default" if is_camp else "filled"),
        _button("Play the demo camp live", "demo", "filled" if is_camp else "default"),
    ]
    return notice(
        "See who is stuck while the class meets",
        "A live class is a new project with an address of its own. Robots or editors post their events "
        "there, and are told what to say. It starts with this project's rules, mapping and prompts.",
        *(buttons[::-1] if is_camp else buttons),
        symbol="robot",
    )


def _board(scope: Scope) -> html.Div:
    """assets/pages/live.js fills this in, with a copy of the hidden tile for each learner."""

    def part(name: str) -> dict[str, Any]:
        return {"data-part": name}

    tile = html.A(
        [
            html.H2(**part("learner")),
            html.P([icon("hand-stop"), html.Span(**part("call"))], className="call"),
            html.P([html.Span(className="state-swatch"), html.Span(**part("state"))], className="state-name"),
            hint(html.Span(**part("reason"))),
            hint(html.Span(**part("latest"))),
            html.P([icon("message"), html.Span(**part("prompt"))], className="said"),
        ],
        href=_link(scope, "/activity/diagram"),
        className="card tile",
    )
    mapping = dmc.Anchor("Map them", href=_link(scope, "/data/robot"), size="sm")
    parts = [
        html.P(html.Span(**part("trouble")), className="caution", role="alert", hidden=True),
        html.P([html.Span(**part("unmapped")), " ", mapping], className="hint", hidden=True),
        html.Div(className="board"),
        hint(html.Span(**part("count"))),
        html.Div(tile, className="live-pattern", hidden=True),
    ]
    feed: dict[str, Any] = {"data-feed": get_relative_path(f"{FEED}/{scope.project.id}")}
    return html.Div(parts, className="stack live", key=scope.project.id, **feed)


def _connecting(scope: Scope, secret: str) -> list[Any]:
    # The browser's own word for where it is holds behind any proxy.
    own = urlsplit(request.headers.get("Origin", request.host_url))
    opened = classroom_network().origin_of(scope.project.id)
    url = (opened or f"{own.scheme}://{own.netloc}") + get_relative_path(f"{MOUNT}/{secret}")
    copy = dcc.Clipboard(content=url, title="Copy the address", className="project-copy")
    return [
        row(html.Code(url, className="live-address"), copy),
        hint(
            [
                "Post JSON to it, such as ",
                html.Code(EXAMPLE),
                ", or xAPI statements. To feed it from a file, run ",
                html.Code("learnmap play LOG --follow --to ADDRESS"),
                ". Whoever has the address can add events, and sees the answers.",
            ]
        ),
        *([] if store().library.hosted else _network(opened)),
        row(_button("Revoke it and make a new one", "renew")),
    ]


def _network(opened: str | None) -> list[Any]:
    if opened:
        text = "It is open to the classroom's network, unencrypted. These pages stay on this computer."
        return [html.P(text), row(_button("Close it to the network", "close"))]
    if not (hosts := classroom_network().addresses()):
        return [html.P("Only this computer can reach it, as this computer is on no network.")]
    select = dmc.Select(
        id=HOST,
        data=[{"value": host, "label": f"{host} ({name})"} for host, name in hosts.items()],
        value=next(iter(hosts)),
        allowDeselect=False,
        **aria("Network"),
    )
    opening = row(select, _button("Open it to the classroom's network", "open"))
    return [html.P("So far, only programs on this computer can reach it."), opening]


@callback(
    Input({"type": "live-button", "does": ALL}, "n_clicks"),
    State(HOST | {"part": ALL}, "value"),
    SCOPE,
    prevent_initial_call=True,
)
def act(_: list[int | None], hosts: list[str], data: ScopeData) -> None:
    if not ctx.triggered_id or not ctx.triggered[0]["value"]:
        return
    scope, does = Scope.of(data), ctx.triggered_id["does"]
    project_id = scope.project.id
    if does in ("start", "demo"):
        go_to(get_relative_path(PATH) + address.query_of(_start(scope, is_demo=does == "demo")))
        return
    if not lifecycle.has_journal(project_id):
        raise LearnmapError("This project is not a live class. Reload the page.")
    if does == "open" and hosts:
        classroom_network().open(project_id, hosts[0])
    if does in ("close", "end"):
        classroom_network().close(project_id)
    if does == "end":
        lifecycle.end(project_id)
    if does == "renew":
        lifecycle.new_address(project_id)
    redraw()


def _start(scope: Scope, *, is_demo: bool) -> str:
    found = {}
    with suppress(LearnmapError):  # a class without events has no log to find any in
        found = {action: code for action, code in mapping_of(scope).items() if code}
    mapping = ChosenMapping(actions=PLAINLY_A_RUN | found | scope.chosen(ChosenMapping).actions)
    choices = [mapping, scope.chosen(EditedRules), scope.chosen(ChosenPrompts)]
    return lifecycle.start([*choices, demo.playback_from_now()] if is_demo else choices, simulated=is_demo)
