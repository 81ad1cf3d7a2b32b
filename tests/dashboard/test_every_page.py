"""Every tab of every page on awkward logs, without a browser."""

import io
import re

import pandas as pd
import pytest
from dash.development.base_component import Component
from plotly.io.json import to_json_plotly

from learnmap.dashboard.pages import PAGES
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.routing import route
from learnmap.dashboard.scope import Scope

SCRIPT = "<script>alert(1)</script>"
NONSENSE = re.compile(
    r"\b(nan|NaT|inf|None(?! of))\b|(?<![\d.,])1 (learner|session|action|event|time|week)s\b"
)


def log(sessions, *, learners=3, seconds=False):
    """A session every third day, taken by the learners in turn."""
    start = pd.Timestamp("2024-01-01 09:00")
    rows = [
        (
            f"L{number % learners}",
            action,
            40 * at if seconds else start + pd.Timedelta(days=3 * number, minutes=at),
        )
        for number, session in enumerate(sessions)
        for at, action in enumerate(session)
    ]
    return pd.DataFrame(rows, columns=["user", "action", "seconds" if seconds else "time"]).to_csv(
        index=False
    )


VARIED = ["abcabc", "aabbc", "cab", "abab"] * 3
LOGS = {  # the file, and the filters
    "three learners": (log(VARIED), ""),
    "one action": (log(["aaa", "a"] * 6), ""),
    "one learner": (log(VARIED, learners=1), ""),
    "missing steps": ("id,T1,T2,T3,T4\nAna,a,a,b,b\nBo,a,,b,c\nCy,b,a,,\n", ""),
    "seconds from the start": (log(VARIED[:3], seconds=True), ""),
    "one session left": (log(VARIED), "&from=2024-01-01&to=2024-01-02"),
    "markup in an action": (log([["a", SCRIPT, "b", SCRIPT], [SCRIPT, "a"]] * 6), ""),
}


def words(part):
    """The text that a page shows outside its pictures and tables."""
    if isinstance(part, Component):
        return words(getattr(part, "children", None))
    if isinstance(part, list | tuple):
        return " ".join(map(words, part))
    return "" if part is None else str(part)


def markups(part):
    """The maps, which are the only text that reaches the page as HTML."""
    if isinstance(part, Component):
        own = [getattr(part, "data-markup")] if hasattr(part, "data-markup") else []
        return own + markups(getattr(part, "children", None))
    return [one for child in part for one in markups(child)] if isinstance(part, list | tuple) else []


def opened(app, name):
    text, filters = LOGS[name]
    files = {"files": (io.BytesIO(text.encode()), "log.csv")}
    return app.server.test_client().post("/upload", data=files).json["open"].lstrip("/") + filters


def drawn(app, path, query):
    with app.server.test_request_context():
        (_, *body), *_ = route(path, query, "light", None)
    to_json_plotly(body)
    return body


@pytest.mark.parametrize("name", LOGS)
def test_every_tab_draws_and_makes_sense(app, name):
    query = opened(app, name)
    with app.server.test_request_context():
        scope = Scope(query)
        one_learner = learner_link(scope, scope.whole.learners.index[0])
    tabs = [(page.path(section), query) for page in PAGES for section in page.sections]
    maps = []
    for path, asked in [*tabs, ("/learners", one_learner.removeprefix("/learners"))]:
        shown = words(body := drawn(app, path, asked))
        assert len(shown.split()) > 5, path
        assert not NONSENSE.search(shown), (path, shown)
        maps += markups(body)
    assert maps
    assert not any(SCRIPT in one for one in maps)


def test_the_sentences_about_one_action_agree_and_say_nothing_idle(app):
    query = opened(app, "one action")
    assert "typical one has 1 event" in words(drawn(app, "/data/sessions", query))
    assert "only once" not in words(drawn(app, "/map/variants", query))
    assert "would stay at “a”" in words(drawn(app, "/map/long-run", query))
