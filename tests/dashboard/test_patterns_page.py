from pathlib import Path

from learnmap.dashboard.pages.patterns.found import PatternChoices, job_of, same_network
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.patterns import PatternSettings
from learnmap.pipelines.patterns.settings import Settings
from tests.dashboard.classroom import drop, project_in

TRAINED = Path(__file__).parent / "projects/version-1.learnmap"


def test_another_number_of_patterns_needs_no_new_network(app):
    project = project_in(drop(app.server.test_client(), TRAINED.read_bytes(), TRAINED.name))
    with app.server.app_context():
        scope = Scope(f"?project={project}")
        settings = vars(job_of(scope).settings.settings)
        scope.change(PatternChoices, clusters_before=settings["clusters"])
        assert same_network(scope, PatternSettings(settings=Settings(**settings | {"clusters": 5})))
        assert not same_network(
            scope, PatternSettings(settings=Settings(**settings | {"clusters": 5, "seed": 9}))
        )
