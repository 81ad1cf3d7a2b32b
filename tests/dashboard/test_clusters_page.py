"""Every tab of the Overview and the Clusters page on awkward logs, without a browser."""

import io

import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import learnmap as lm
from learnmap.dashboard.analyses import change_settings
from learnmap.dashboard.pages import clusters, overview
from learnmap.dashboard.pages.clusters.current import (
    ClusterChoices,
    clusters_job,
    found_clusters,
)
from learnmap.dashboard.pages.overview import findings
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tactics.level_odds import odds_by_level
from tests.dashboard.test_jobs import until


def timed(sessions, learners=3):
    rows = [
        (
            f"<i>{number % learners}",
            action,
            pd.Timestamp("2024-01-01") + pd.Timedelta(days=number, minutes=at),
        )
        for number, session in enumerate(sessions)
        for at, action in enumerate(session)
    ]
    return pd.DataFrame(rows, columns=["user", "action", "time"]).to_csv(index=False).encode()


LOGS = {
    "three learners": timed(["abababab", "aaaabbbb"] * 20),
    "one action": timed(["aaa", "a"] * 20, learners=6),
    "single events": timed("abab", learners=1),
    "only steps": b"user,action,step\n"
    + b"".join(b"%d,%c,%d\n" % (n // 5, 97 + n % 2, n % 5 + 1) for n in range(40)),
}


def opened(app, content):
    answer = app.server.test_client().post("/upload", data={"files": (io.BytesIO(content), "log.csv")})
    return Scope(answer.json["open"].lstrip("/"))


def fitted(scope):
    clusters_job(scope).start()
    until(lambda: not clusters_job(scope).state.active)
    assert clusters_job(scope).state.message == ""
    return found_clusters(scope)


def drawn(scope):
    return {section.slug: to_json_plotly(section.render(scope)) for section in clusters.PAGE.sections}


@pytest.mark.parametrize("name", LOGS)
def test_awkward_logs(app, name):
    with app.server.test_request_context():
        scope = opened(app, LOGS[name])
        data = {"query": scope.query, "dark": False}
        assert "lm-canvas" in to_json_plotly(overview.PAGE.sections[0].render(scope))
        assert "needs a gradebook" in to_json_plotly(findings.show_findings(None, data))
        assert fitted(scope).proposed == (2 if name == "three learners" else 1)
        assert "See their maps" in to_json_plotly(findings.show_findings(None, data))
        for choices in ({}, {"count": 6, "view": "difference"}, {"view": "map"}):
            scope.change(ClusterChoices, plot="index" if choices else "distribution")
            change_settings(scope, CLUSTERS, **choices)
            assert not [
                slug
                for slug, page in drawn(scope).items()
                if "Nothing to show" in page.replace('"noRowsToShow":"Nothing to show"', "")
            ]


def test_names_stay_with_their_fit(app):
    with app.server.test_request_context():
        scope = opened(app, LOGS["three learners"])
        assert found_clusters(scope) is None
        own = fitted(scope).clusters.names
        found_clusters(scope).rename(["Mine", ""])
        assert found_clusters(scope).clusters.names == ("Mine", own[1])
        with pytest.raises(LearnmapError, match="no two the same"):
            found_clusters(scope).rename(["Mine", "Mine"])
        assert "Mine" not in fitted(Scope(scope.query + "&from=2024-01-10")).clusters.names
        change_settings(scope, CLUSTERS, count=3)
        assert "Mine" not in found_clusters(scope).clusters.names
        change_settings(scope, CLUSTERS, count=None)
        assert "Mine" in found_clusters(scope).clusters.names
        change_settings(scope, CLUSTERS, seed=1)
        assert found_clusters(scope) is None


def test_the_chapters_mixture_of_hidden_models(app, shared):
    with app.server.test_request_context():
        scope = opened(app, (shared / "data/book/simulated_roles.csv").read_bytes())
        change_settings(
            scope, CLUSTERS, fewest=3, most=3, states=2, one_start_state=True, covariates=("GPA",)
        )
        found = fitted(scope)
        assert found.clusters.fit.loglik == pytest.approx(-3519.243, abs=1e-3)
        assert found.clusters.sizes["count"].tolist() == [109, 61, 30]
        pages = drawn(scope)
        assert pages[""].count("lm-canvas") == 3
        assert "lm-pie" in pages[""]
        assert "cluster-3-transitions" in pages[""]
        assert f"{found.clusters.fit.model.emissions(2).iloc[1, 0]:.12f}"[:8] in pages[""]
        assert "Hidden states" in pages["sequences"]
        assert "GPA Low" in pages["covariates"]


def test_the_chapters_coefficients_can_be_read_by_level(shared):
    roles = lm.read_log(shared / "data/book/simulated_roles.csv").sessions()
    odds = odds_by_level(lm.clusters(lm.fit(roles, clusters=3, covariates="GPA")), reference=2)
    high, low, middle = odds.iloc[:3][["estimate", "conditional"]].to_numpy()
    assert [*low, *middle, *high] == pytest.approx([1.922, 0.478, 0.390, 0.314, -0.045, 0.277], abs=0.005)
