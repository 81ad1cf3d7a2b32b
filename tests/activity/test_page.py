"""Every tab on awkward logs, without a browser."""

import orjson
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly as to_json

from learnmap.dashboard.jobs import Job, Saved
from learnmap.dashboard.pages.activity import PAGE, board, hidden_model
from learnmap.dashboard.projects.owned import Project, Upload, store
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.logs.files.containers import from_frame

LOGS = {
    "one event": {"learner": ["a"], "action": "CR", "time": "2026-01-05 10:00:03"},
    "steps only": {"learner": list("aaabbbccc"), "action": ["BA", "CR", "BU"] * 3, "step": [1, 2, 3] * 3},
    "seconds": {"learner": list("aabb"), "action": ["Code run", "Block add"] * 2, "time": [0.5, 400.5, 3, 9]},
}


class Unwatched:
    def progress(self, *_):
        pass

    def cancelled(self):
        return False


@pytest.mark.parametrize("name", LOGS)
def test_every_tab_draws(app, name, monkeypatch):
    def result(job):
        saved = hidden_model.search(job.scope.sessions, job.settings, Unwatched())
        return Saved(orjson.loads(orjson.dumps(saved.data, option=orjson.OPT_SERIALIZE_NUMPY)))

    monkeypatch.setattr(hidden_model, "STATE_COUNTS", range(2, 4))
    monkeypatch.setattr(Job, "result", result)
    with app.server.test_request_context():
        store().add(project := Project(log=Upload(name, from_frame(pd.DataFrame(LOGS[name])))))
        scope = Scope(f"?project={project.id}")
        drawn = {section.slug: to_json(section.render(scope)) for section in PAGE.sections}
        assert "Monitoring and Testing" in drawn["diagram"] and "flatters" in drawn["hidden"]
        assert ("has no times" in drawn[""]) == (name == "steps only")
        assert "at work" in board.show_moment(0, {"query": scope.query, "dark": False})[0]
