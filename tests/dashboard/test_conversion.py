"""The mechanism that converts format 1, tried with made-up changes of defaults."""

import pytest

from learnmap.dashboard.jobs.earlier_results import key_from_format_1
from learnmap.dashboard.pages.patterns.found import job_of
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage import conversion
from learnmap.dashboard.storage.conversion import OldDefault
from tests.dashboard.classroom import drop, project_in
from tests.dashboard.test_version_1 import SIMULATED_CAMP

PATTERNS_KEY = "7a63060473d772e8ce4aaa9a67127345"


def test_fields_move_and_old_defaults_give_way_to_what_was_chosen(monkeypatch):
    defaults = (
        OldDefault("recipe.coding.level", "old"),
        OldDefault("choices.a.kept", 1),
        OldDefault("results.fit.method", "chains"),
    )
    monkeypatch.setattr(conversion, "OLD_DEFAULTS", defaults)
    monkeypatch.setattr(
        conversion, "MOVED", (("choices.a.x", "choices.a.kept"), ("results.fit.k", "results.fit.n"))
    )
    record = conversion.converted({"format": 1, "log": {"id": "a"}, "choices": {"a": {"x": 5}}})
    assert (record["recipe"], record["choices"]) == ({"coding": {"level": "old"}}, {"a": {"kept": 5}})
    assert conversion.still_in_force(record) == [defaults[0]]
    assert conversion.recipe_in_format_1(record["recipe"]) == {}
    assert conversion.result_settings("fit", {"k": 2}) == {"n": 2, "method": "chains"}
    assert conversion.result_settings("fit", {"n": 2, "method": "new"}) == {"n": 2, "method": "new"}
    assert "recipe" not in conversion.converted({"format": 1})  # a demo keeps its own


@pytest.mark.parametrize("take_new", [True, False])
def test_old_defaults_are_written_and_results_keep_their_keys(app, monkeypatch, take_new):
    changed = OldDefault("recipe.keep_staff", True, "Staff are left out.")
    monkeypatch.setattr(conversion, "OLD_DEFAULTS", (*conversion.OLD_DEFAULTS, changed))
    project = project_in(drop(app.server.test_client(), SIMULATED_CAMP.read_bytes(), SIMULATED_CAMP.name))
    with app.server.app_context():
        assert store().get(project).recipe.keep_staff and changed.news in store().get(project).new_defaults
        store().settle_defaults(project, take_new=take_new)
        scope = Scope(f"?project={project}")
        assert (scope.project.recipe.keep_staff, scope.project.new_defaults) == (not take_new, ())
        assert scope.project.recipe.gap == "10min"
        job = job_of(scope)
        assert key_from_format_1(scope, job.task.name, job.settings) == PATTERNS_KEY
