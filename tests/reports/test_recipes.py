import io
import runpy
from datetime import date

import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import learnmap as lm
from learnmap.dashboard.address import query_of
from learnmap.dashboard.analyses import change_settings, settings_of
from learnmap.dashboard.components.map_panel import _key, keep_views
from learnmap.dashboard.pages import export
from learnmap.dashboard.pages.clusters.current import clusters_job, found_clusters
from learnmap.dashboard.pages.compare.current import current_comparison
from learnmap.dashboard.pages.export.files import file_content
from learnmap.dashboard.pages.map.class_map import class_model
from learnmap.dashboard.pages.states.current import current_states, states_job
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.server.serving import Given, project_of
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.core.plan import read_recipe, recipe_toml
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.reports.page import report_html
from tests.dashboard.test_clusters_page import LOGS, opened
from tests.dashboard.test_jobs import until
from tests.reports.terms import SCRIPT, TEACHER, leaks, people, readable, write_term

QUICK = "[clusters]\nskip = true\n[states]\nskip = true\n"


def numbers(result, name):
    table = result["tables"][name]
    return pd.DataFrame(table["rows"], columns=table["columns"])


def test_dashboard_recipe_script_and_next_term(app, cli_json, tmp_path, monkeypatch, capsys):
    log, grades = write_term(tmp_path)
    with app.server.test_request_context():
        client = app.server.test_client()
        sent = {"files": (io.BytesIO(log.read_bytes()), log.name)}
        scope = Scope(client.post("/upload", data=sent).json["open"].lstrip("/"))
        sent = {"files": (io.BytesIO(grades.read_bytes()), grades.name), "kind": "learners"}
        client.post("/upload", data=sent | {"query": scope.query})
        recipe = lm.Recipe(staff=(TEACHER,), gap="10min", max_length=6, coding=lm.Coding(level="resource"))
        store().update(scope.project.id, recipe=recipe)
        filters = lm.Filters(start=date(2021, 3, 3), end=date(2021, 3, 30), learners=tuple(people("a")[1:]))
        scope = Scope(query_of(scope.project.id, filters))
        change_settings(scope, COMPARE, weight="learners")
        change_settings(scope, CLUSTERS, fewest=1, most=2, seed=3, count=2)
        change_settings(scope, STATES, states=3, starts=3, seed=5)
        for job in (clusters_job(scope), states_job(scope)):
            job.start()
            until(lambda job=job: not job.state.active)
        found_clusters(scope).rename(["Crammers", ""])
        keep_views({_key(scope, "class", ""): {"positions": {SCRIPT: [400, -200]}, "hide_below": 0.2}})
        model, comparison = class_model(scope), current_comparison(scope)
        clusters, states = found_clusters(scope).clusters, current_states(scope).fit
        tried, chain = found_clusters(scope).selection.table, current_states(scope).selection.chain
        for name in ("recipe.toml", "analysis.py", "report.html"):
            (tmp_path / name).write_bytes(file_content(scope, name, names=False))
        assert "Crammers" in to_json_plotly(export.PAGE.sections[0].render(scope))
        assert b"with learners weighted equally" in file_content(scope, "methods.txt", names=False)

        reading, plan = read_recipe(tmp_path / "recipe.toml")
        reopened = Scope(query_of(project_of(Given([log], [grades], reading, plan))))
        assert settings_of(reopened, COMPARE).weight == "learners"
        assert settings_of(reopened, CLUSTERS).count == 2
        for job_of in (clusters_job, states_job):
            assert job_of(reopened).settings == job_of(scope).settings
    assert leaks(readable((tmp_path / "report.html").read_text("utf-8"))) == []

    monkeypatch.chdir(tmp_path)
    again = cli_json("report", log, "--learners", grades, "--recipe", "recipe.toml", "--names")
    assert again["notes"] == []
    assert (
        numbers(again, "transition-counts").iloc[:, 1:].to_numpy().tolist()
        == model.counts.to_numpy().tolist()
    )
    assert numbers(again, "group-tests")["p"].tolist() == [comparison.p]
    edges = numbers(again, "transition-differences").merge(comparison.edges, on=["from", "to"])
    assert edges["q_x"].astype(float).equals(edges["q_y"]) and len(edges) == len(comparison.edges)
    assert numbers(again, "cluster-sizes")["cluster"].tolist() == list(clusters.names)
    pd.testing.assert_frame_equal(numbers(again, "cluster-models"), tried, check_dtype=False, rtol=1e-12)
    assert numbers(again, "state-models")["loglik"].tolist() == pytest.approx(
        [chain.loglik, states.loglik], rel=1e-12
    )
    assert "[400.0,-200.0]" in (tmp_path / "report.html").read_text("utf-8")
    assert cli_json("map", log, "--recipe", "recipe.toml")["counts"] == model.counts.to_numpy().tolist()

    scripted = runpy.run_path("analysis.py")["analysis"]
    assert "Crammers" in capsys.readouterr().out
    assert (scripted.comparison.p, scripted.clusters.names) == (comparison.p, clusters.names)
    assert scripted.clusters.fit.loglik == pytest.approx(clusters.fit.loglik, rel=1e-12)
    assert {"class.pdf", "cluster-2.png", "hidden-states.svg"} <= {
        one.name for one in tmp_path.glob("maps/*")
    }
    assert "translate(400 -200)" in (tmp_path / "maps/class.svg").read_text("utf-8")

    log, grades = write_term(tmp_path, "b", 2022)
    later = cli_json("report", log, "--learners", grades, "--recipe", "recipe.toml")
    assert [word for word in ("staff", "dates", "none of them") if word not in " ".join(later["notes"])] == []
    assert numbers(later, "actions")["events"].sum() == 13 * 8 * 6
    assert {"group-tests", "cluster-sizes", "state-models"} <= set(later["tables"])
    assert leaks(str(later) + readable((tmp_path / "report.html").read_text("utf-8"))) == []


@pytest.mark.parametrize("name", LOGS)
def test_awkward_logs(app, name):
    with app.server.test_request_context():
        scope = opened(app, LOGS[name])
        assert "find them first" in to_json_plotly(export.PAGE.sections[0].render(scope))
        assert file_content(scope, "tables.xlsx", names=False).startswith(b"PK")
    recipe = {"clusters": {"most": 2}, "states": {"states": 2, "starts": 2}}
    found = lm.analyse(pd.read_csv(io.BytesIO(LOGS[name])), recipe=recipe)
    assert "<h2>Methods</h2>" in report_html(found.shown())


def test_periods_of_another_term_give_way_to_its_halves(tmp_path):
    (tmp_path / "recipe.toml").write_text(f'{QUICK}[compare]\nperiods = "day"\nday = 2020-10-01')
    found = lm.analyse(write_term(tmp_path)[0], recipe=tmp_path / "recipe.toml")
    assert found.comparison.grouping.names == ("From 2021-03-17", "Before 2021-03-17")
    assert "two halves" in found.notes[0]


def test_a_plan_survives_toml(tmp_path):
    plain = {
        "compare": {"by": 'a "b"\n', "levels": []},
        "patterns": {"settings": {"window": 4}},
        "flowchart": {},
        "activity": {"hidden": {}},
        "maps": {"clusters": {"hide_below": 0.05}},
    }
    recipe, plan = read_recipe(plain | {"gap": "5min"})
    (tmp_path / "recipe.toml").write_text(recipe_toml(recipe, plan))
    assert read_recipe(tmp_path / "recipe.toml") == (recipe, plan)
    assert read_recipe(tmp_path / "recipe.toml")[1].maps["clusters"].model_fields_set == {"hide_below"}


@pytest.mark.parametrize(
    ("recipe", "options", "cause"),
    [
        ("[clusters]\nmots = 3", [], "clusters, mots: there is no such setting"),
        ("[patterns.settings]\nwindw = 3", [], "windw"),
        ("[cluster]", [], "no such setting"),
        (QUICK, ["--by", "Grade"], "no column “Grade”"),
        (QUICK, ["--staff", "Misspelt"], "no one person"),
        (QUICK, ["-o", "report.pdf"], ".html"),
        (QUICK, ["--sequences", "classazq.csv"], "would replace"),
        (QUICK, ["--tables", "tables.docx"], ".xlsx"),
    ],
)
def test_mistakes_are_explained(cli, tmp_path, monkeypatch, recipe, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "recipe.toml").write_text(recipe)
    code, _, error = cli("report", write_term(tmp_path)[0], "--recipe", "recipe.toml", *options)
    assert (code, cause in error) == (2, True), error
    assert not list(tmp_path.glob("report.*"))
