"""Every release opens what version 1 saved. If this fails, convert the old format: never remake the file."""

from pathlib import Path

import pytest

from learnmap.dashboard.analyses import settings_of
from learnmap.dashboard.components.map_panel import saved_view
from learnmap.dashboard.pages.activity.coders import KeptCodes
from learnmap.dashboard.pages.clusters.current import found_clusters
from learnmap.dashboard.pages.map.class_map import CLASS_MAP, class_scene
from learnmap.dashboard.pages.patterns.found import patterns_of
from learnmap.dashboard.pages.projects.new_defaults import go_back, settle_defaults
from learnmap.dashboard.pages.states.current import current_states
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.map import MAP
from tests.dashboard.classroom import drop, project_in

SIMULATED_CAMP = Path(__file__).parent / "projects/version-1.learnmap"
# Where the release that made it drew the map's actions.
PLACES = ((0, 0), (0, 179), (289, -40), (-289, -40), (129, -162), (232, 112), (-232, 112), (-129, -162))


@pytest.mark.parametrize("detour", [False, True], ids=["as it is", "back from the new defaults"])
def test_a_version_1_project_opens_whole(app, detour):
    project = project_in(drop(app.server.test_client(), SIMULATED_CAMP.read_bytes(), SIMULATED_CAMP.name))
    with app.server.app_context():
        query = f"?project={project}"
        if detour:
            for _ in range(2):  # an edit may arrive twice
                settle_defaults(Scope(query), take_new=True)
            assert found_clusters(Scope(query)) is None
            go_back(Scope(query))
        scope = Scope(query)
        assert settings_of(scope, MAP).navigation == "shown" and scope.project.new_defaults
        assert (scope.project.log.name, scope.project.simulated) == ("Simulated camp", True)
        assert (len(scope.sessions), len(scope.sessions.codes), len(scope.sessions.actions)) == (40, 1_759, 8)
        assert list(scope.whole.learners["Score"]) == [3, 8, 5, 9, 2, 7, 6, 4]
        assert settings_of(scope, COMPARE).split == "quartiles"
        (code,) = scope.chosen(KeptCodes).codes
        assert (code.coder, code.learner, code.state) == ("Simulated coder", "Camper 01", "Forethought")
        view = saved_view(scope, CLASS_MAP)
        assert (view.positions, view.hide_below) == ({"Code run": (120, -40)}, 0.1)
        assert view.measure == "probability-width"
        assert class_scene(scope, "").layout.network == PLACES

        clusters, states, patterns = found_clusters(scope), current_states(scope), patterns_of(scope)
        assert clusters.clusters.names == ("Builders", "Testers")
        assert clusters.selection.best.loglik == pytest.approx(-2421.309537)
        assert states.names == ("Busy", "Calm")
        assert states.fit.loglik == pytest.approx(-2821.949778)
        assert patterns.model.names == ("Short", "Long")
        assert patterns.embeddings.shape == (1_639, 4)
