"""What the latest export added to the project. It names learners, so only the owner sees it."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, callback, html

from learnmap.dashboard.components.parts import card
from learnmap.dashboard.scope import SCOPE, Choices, Scope, ScopeData, redraw


class News(Choices):
    stored_as = "news"
    file: str = ""
    sentences: tuple[str, ...] = ()


def news_card(scope: Scope) -> list[Any]:
    """Returns the card, or nothing if there has been no update or its news was put away."""
    if scope.project.read_only or not (news := scope.chosen(News)).sentences:
        return []
    close = dmc.Button("Got it", id="close-news", variant="default", size="xs")
    facts = html.Ul([html.Li(sentence) for sentence in news.sentences], className="facts")
    return [card(facts, title="What is new", about=f"Updated from {news.file}", actions=close, id="news")]


@callback(Input("close-news", "n_clicks"), SCOPE, prevent_initial_call=True)
def close_news(clicks: int | None, scope: ScopeData) -> None:
    if clicks:
        Scope.of(scope).choose(News())
        redraw()
