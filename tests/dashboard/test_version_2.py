"""Every release opens what version 2 saved. If this fails, convert the old format: never remake the file."""

from datetime import date
from pathlib import Path

import pytest

from learnmap.dashboard.analyses import required, settings_of
from learnmap.dashboard.components.map_panel import saved_view
from learnmap.dashboard.pages.clusters.current import found_clusters
from learnmap.dashboard.pages.learners.conversations import talked_to
from learnmap.dashboard.pages.map.class_map import shown_map
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.weeks import WEEKS
from tests.dashboard.classroom import drop, project_in

SIMULATED_COURSE = Path(__file__).parent / "projects/version-2.learnmap"


def test_a_version_2_project_opens_whole(app):
    project = project_in(drop(app.server.test_client(), SIMULATED_COURSE.read_bytes(), SIMULATED_COURSE.name))
    with app.server.app_context():
        scope = Scope(f"?project={project}")
        assert (scope.project.log.name, scope.project.simulated) == ("Simulated course", True)
        assert (len(scope.sessions), len(scope.sessions.codes)) == (1_178, 9_166)
        assert [one.name for one in scope.project.learners] == [
            "simulated grades.csv",
            "simulated register.csv",
        ]
        assert scope.whole.learners.loc["Learner 001"].tolist() == [86.9, "Education", "Online"]
        assert settings_of(scope, COMPARE).by == "Study mode"
        view = saved_view(scope, shown_map(scope))
        assert (view.positions, view.hide_below) == ({"Quiz": (120, -40)}, 0.1)
        ((learner, talk),) = talked_to(scope).items()
        assert (learner, talk.day) == ("Learner 003", date(2025, 10, 6))
        assert talk.note == "Simulated note: was ill, catches up next week."

        tactics, weeks = found_clusters(scope), required(scope, WEEKS)
        assert tactics.clusters.sizes["count"].to_dict() == {
            "Cramming": 751,
            "Browsing": 362,
            "Practising": 65,
        }
        assert tactics.selection.best.loglik == pytest.approx(-7687.595267)
        assert weeks.paths.stack().value_counts().to_dict() == {"Active": 119, "Light": 75, "Away": 6}
