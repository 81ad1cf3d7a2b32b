"""Every tab on awkward logs, without a browser."""

import orjson
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly as to_json

import learnmap as lm
from learnmap.dashboard.components import rule_editor
from learnmap.dashboard.jobs import Job, Saved
from learnmap.dashboard.pages.activity import PAGE, board, coders, prompts
from learnmap.dashboard.pages.activity.labelled import EDITOR, labels_of
from learnmap.dashboard.projects.owned import Project, Upload, store
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses import activity_hidden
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
        saved = job.task.run(job.scope.sessions, job.settings, Unwatched())
        return Saved(orjson.loads(orjson.dumps(saved.data, option=orjson.OPT_SERIALIZE_NUMPY)))

    monkeypatch.setattr(activity_hidden, "STATE_COUNTS", range(2, 4))
    monkeypatch.setattr(Job, "result", result)
    with app.server.test_request_context():
        store().add(project := Project(log=Upload(name, from_frame(pd.DataFrame(LOGS[name])))))
        scope = Scope(f"?project={project.id}")
        drawn = {section.slug: to_json(section.render(scope)) for section in PAGE.sections}
        assert "Monitoring and Testing" in drawn["diagram"] and "flatters" in drawn["hidden"]
        assert ("has no times" in drawn[""]) == (name == "steps only")
        assert "at work" in board.show_moment(0, {"query": scope.query, "dark": False})[0]


def runs_project():
    runs = pd.DataFrame({"pupil": "Ada", "action": "runscript", "time": range(0, 160, 20), "success": False})
    log = Upload("runs", from_frame(pd.concat([runs.assign(pupil=f"P{at}") for at in range(6)])))
    store().add(project := Project(log=log))
    return Scope(f"?project={project.id}")


def test_a_renamed_state_keeps_its_codes_prompts_and_call(app, monkeypatch):
    monkeypatch.setattr(rule_editor, "redraw", lambda: None)
    with app.server.test_request_context():
        scope = runs_project()
        coders.add_codes(scope, [lm.human_code(labels_of(scope), 5, 7, coder="Test", state="Wheel Spinning")])
        scope.choose(prompts.ChosenPrompts(prompts=lm.Prompts(say={"Wheel Spinning": ["Need a hand?"]})))
        text = EDITOR.original.replace("Wheel Spinning", "Stuck")
        rule_editor.use(1, text, {"name": EDITOR.name}, {"query": scope.query, "dark": False})
        scope = Scope(scope.query)
        assert [code.state for code in scope.chosen(coders.KeptCodes).codes] == ["Stuck"]
        kept = prompts.prompts_of(scope)
        assert kept.say["Stuck"] == ("Need a hand?",) and "Stuck" in kept.call_teacher


def test_a_link_shows_the_states_of_runs_whose_action_was_renamed(app):
    with app.server.test_request_context():
        scope = runs_project()
        store().update(
            scope.project.id, recipe=lm.Recipe(coding=lm.Coding(rename=(lm.Rename("runscript", "Go"),)))
        )
        store().share(scope.project.id)
        own, shared = Scope(scope.query), Scope(f"?project={store().link(scope.project.id)}")
        assert labels_of(shared).shares["Wheel Spinning"] == labels_of(own).shares["Wheel Spinning"] == 3 / 8
