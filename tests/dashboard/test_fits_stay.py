"""A fit and its typed names outlast a detour through other settings, a refit and a viewer's click."""

from dataclasses import replace

from benchmarks.visiting import Visitor, until
from learnmap.dashboard.analyses import change_settings
from learnmap.dashboard.pages.clusters.current import clusters_job, found_clusters
from learnmap.dashboard.pages.data import editing
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.logs.recipe import Rename
from tests.dashboard.classroom import GRADES, LOG, drop, project_in
from tests.dashboard.test_hosting import acting_as

NAMES = ("Early birds", "Night owls")


def fitted(query, **settings):
    change_settings(Scope(query), CLUSTERS, fewest=2, most=2, **settings)
    clusters_job(Scope(query)).start()
    return until(lambda: found_clusters(Scope(query)))


def test_names_outlast_detours_a_covariate_and_a_viewers_fit(app, restart, monkeypatch):
    restart(hosted=True)
    monkeypatch.setattr(editing, "redraw", lambda: None)
    owner, viewer = app.server.test_client(), Visitor(app.server.test_client())
    query = "?project=" + (project := project_in(drop(owner, LOG)))
    drop(owner, GRADES, "grades.csv", kind="learners", query=query)

    with acting_as(app, owner):
        fitted(query).rename(NAMES)
        log = Scope(query).whole
        coding = Scope(query).project.recipe.coding
        level = next(
            name for name, column in log.report.levels.items() if column == log.report.columns["action"]
        )
        other = next(name for name in log.report.levels if name != level)
        detours = [
            ({"coding": replace(coding, level=other)}, {"coding": replace(coding, level=level)}),
            ({"coding": replace(coding, rename=(Rename(log.actions[0], "X"),))}, {"coding": coding}),
            ({"gap": "120min"}, {"gap": log.recipe.gap}),
        ]
        for away, back in detours:
            editing.change(Scope(query), **away)
            assert found_clusters(Scope(query)) is None
            editing.change(Scope(query), **back)
            assert found_clusters(Scope(query)).clusters.names == NAMES
        store().share(project)
        link = store().link(project)

    before = viewer.open("/clusters", link).text
    assert "cluster-name" in before
    viewer.set("mixture-seed", value=7)
    assert "read-only" in viewer.click("mixture-fit").text
    assert "cluster-name" in viewer.open("/clusters", link).text

    with acting_as(app, owner):
        assert set(fitted(query, covariates=("Course total",)).clusters.names) == set(NAMES)
