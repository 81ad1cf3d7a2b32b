import io
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from plotly.io.json import to_json_plotly

import learnmap as lm
from learnmap.dashboard.analyses import change_settings, keep_settings, rename
from learnmap.dashboard.pages import learners, states
from learnmap.dashboard.pages.learners.who import learner_link
from learnmap.dashboard.pages.states.choices import StateChoices
from learnmap.dashboard.pages.states.current import current_states, states_job
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.states import STATES, StateSettings
from tests.dashboard.test_jobs import until

TIMED = "user,action,time\n" + "".join(
    f"{name},{action},2025-03-0{day} 10:0{step}\n"
    for day, name in enumerate(["Ana", "Bo", "Cy"], 1)
    for step, action in enumerate("aabbc"[: 2 * day - 1])
)
STEPS = "id,T1,T2,T3,T4\nAna,a,a,b,b\nBo,a,,b,c\nCy,b,a,,\n"
ONE_ACTION = TIMED.replace(",b,", ",a,").replace(",c,", ",a,")


@pytest.fixture
def opened(app):
    def open_log(text):
        files = {"files": (io.BytesIO(text.encode()), "log.csv")}
        return Scope("?" + urlsplit(app.server.test_client().post("/upload", data=files).json["open"]).query)

    with app.server.app_context():
        yield open_log


def drawn(page, scope):
    return [to_json_plotly(section.render(scope)) for section in page.PAGE.sections]


def of_learner(scope, name):
    return drawn(learners, Scope("?" + urlsplit(learner_link(scope, name)).query))[0]


def fitted(scope, **search):
    keep_settings(scope, STATES, StateSettings(starts=2, **search))
    states_job(scope).start()
    until(lambda: not states_job(scope).state.active)
    return current_states(scope)


@pytest.mark.parametrize("log", [TIMED, STEPS], ids=["timed", "steps"])
def test_every_view_draws_for_three_learners(opened, log):
    scope = opened(log)
    _, *waiting, sessions = drawn(states, scope)
    assert all("Find hidden states" in tab for tab in waiting)
    assert "3 sessions" in sessions
    assert "Hidden state" not in of_learner(scope, "Ana")

    assert len(fitted(scope).selection.fits) == 8
    assert "Hidden states add nothing here" in drawn(states, scope)[1]
    assert "Hidden state" not in of_learner(scope, "Ana")
    change_settings(scope, STATES, anyway=True)
    for view, shown in (("clock", None), ("step", 3), ("session", 9)):
        changes = {"view": view, "learner_view": view, "shown": shown, "sort": "an attribute that has gone"}
        own = {name: value for name, value in changes.items() if name in StateChoices.model_fields}
        scope.change(StateChoices, **own)
        change_settings(scope, STATES, **{name: changes[name] for name in changes.keys() - own})
        assert f"among {shown or 2} hidden states" in drawn(states, scope)[1]
        assert "Hidden state" in of_learner(scope, "Ana")


def test_a_log_of_one_action_is_explained(opened):
    scope = opened(ONE_ACTION)
    assert "only one action" in drawn(states, scope)[1]
    assert "1 session and 5 events" in of_learner(scope, "Cy")


def test_fixed_zeros_hold_and_names_stay_with_their_model(opened):
    scope = opened(TIMED)
    zeros = {"states": 2, "never_moves": [(1, 2)], "never_shows": [(1, "a")], "channels": ["action", "pace"]}
    current = fitted(scope, **zeros)
    assert (
        current.fit.model.transitions().iloc[0, 1] == current.fit.model.emissions().loc["State 1", "a"] == 0
    )
    rename(scope, STATES, ("X", "Y"))
    assert current_states(scope).names == ("X", "Y")
    assert current_states(replace(scope, query=scope.query + "&from=2025-03-02")) is None
    assert fitted(scope, states=2).names == ("Y", "X")  # they pass to the states that hold the same
    assert fitted(scope, **zeros).names == ("X", "Y")


@pytest.mark.parametrize(
    "search",
    [
        {"never_moves": [(1, 2)]},
        {"states": 2, "never_moves": [(1, 3)]},
        {"states": 2, "never_shows": [(1, "z")]},
    ],
)
def test_impossible_zeros_are_refused(search):
    with pytest.raises(lm.LearnmapError, match=r"[Ff]ixed zero"):
        StateSettings(**search).fit_options(lm.sequences(["ab"]))


def test_an_address_without_a_learner_says_so(opened):
    scope = opened(TIMED)
    assert "No such learner" in of_learner(scope, "Nobody")
    assert "no sessions under these filters" in of_learner(Scope(scope.query + "&from=2025-03-02"), "Ana")
