"""What changes in a project when its gradebook does, and what stays."""

from dataclasses import replace

import pytest
from plotly.io.json import to_json_plotly

from learnmap.dashboard.analyses import change_settings, settings_of
from learnmap.dashboard.pages.clusters.current import clusters_job, found_clusters
from learnmap.dashboard.pages.overview import attention
from learnmap.dashboard.pages.patterns.found import patterns_of
from learnmap.dashboard.pages.projects.gone_columns import clear_gone_columns, gone_columns_caution
from learnmap.dashboard.pages.states.current import current_states
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.privacy.disclosure import Disclosure
from tests.dashboard.classroom import answering, drop, project_in
from tests.dashboard.test_clusters_page import fitted
from tests.dashboard.test_version_1 import SIMULATED_CAMP


@pytest.fixture
def query(app):
    project = project_in(drop(app.server.test_client(), SIMULATED_CAMP.read_bytes(), SIMULATED_CAMP.name))
    with app.server.app_context():
        yield f"?project={project}"


def add_grades(app, query, *, marks="12345678", teams="AAAABBBB"):
    rows = [f"camper 0{at + 1},{marks[at]},{teams[at]}" for at in reversed(range(8))]
    content = "\n".join(["learner,Mark,Team", *rows, "Camper 09,1,A"]).encode()
    assert answering(app, content, "marks.csv", query, "replace")["redraw"]


def remove_tables(query):
    project = Scope(query).project
    store().change_data(project, replace(project, learners=()))


def link_to(query):
    project = Scope(query).project.id
    store().share(project, Disclosure(attributes=("Team",), levels=("Team",)))
    return f"?project={store().link(project)}"


def test_results_and_names_outlive_removing_adding_and_replacing(app, query):
    def names():
        scope = Scope(query)
        return (
            found_clusters(scope).clusters.names,
            current_states(scope).names,
            patterns_of(scope).model.names,
        )

    given = (("Builders", "Testers"), ("Busy", "Calm"), ("Short", "Long"))
    remove_tables(query)
    assert names() == given
    for marks in ("12345678", "87654321"):
        add_grades(app, query, marks=marks)
        assert Scope(query).whole.learners["Mark"].iloc[0] == int(marks[0])
        assert names() == given
    assert "Builders" not in found_clusters(Scope(link_to(query))).clusters.names


@pytest.mark.parametrize(("covariates", "filters"), [(("Team",), ""), ((), "&is.team=A")])
def test_a_result_is_shown_only_with_the_values_that_it_used(app, query, covariates, filters):
    add_grades(app, query)
    change_settings(Scope(query), CLUSTERS, fewest=2, most=2, covariates=covariates)
    refitted = fitted(Scope(query + filters))
    assert filters or set(refitted.clusters.names) == {"Builders", "Testers"}
    refitted.rename(["Mine", "Yours"])
    own, link = query + filters, link_to(query) + filters

    def statuses():
        return tuple(clusters_job(Scope(one)).state.status for one in (own, link))

    add_grades(app, query, teams="ABABABAB")
    assert statuses() == ("idle", "idle")
    add_grades(app, query, marks="87654321")
    assert statuses() == ("done", "done")
    assert found_clusters(Scope(own)).clusters.names == ("Mine", "Yours")
    remove_tables(query)
    if filters:
        for one in (own, link):
            with pytest.raises(LearnmapError, match="no column “team”"):
                found_clusters(Scope(one))
    else:  # a link never names a column that it does not show, so it has the fit without the covariate
        assert statuses() == ("idle", "done")
        assert not found_clusters(Scope(link)).fit.model.design.covariates


def test_a_setting_that_names_a_gone_column_says_so_and_can_be_cleared(app, query):
    add_grades(app, query)
    change_settings(Scope(query), CLUSTERS, most=3, covariates=("Team",))
    change_settings(Scope(query), COMPARE, by="Mark", split="25%")
    assert not gone_columns_caution(Scope(query))
    remove_tables(query)
    said = gone_columns_caution(Scope(query))[0].children[0].children
    assert "“Mark”" in said and "“Team”" in said
    clear_gone_columns(Scope(query))
    assert not gone_columns_caution(Scope(query))
    assert (settings_of(Scope(query), CLUSTERS).most, settings_of(Scope(query), COMPARE).split) == (3, None)


def test_only_the_owner_sees_who_is_missing_from_the_log(app, query):
    add_grades(app, query)
    with app.server.test_request_context():
        own, shared = (to_json_plotly(attention.render(Scope(one))) for one in (query, link_to(query)))
    assert "Camper 09" in own
    assert "gradebook" not in shared
