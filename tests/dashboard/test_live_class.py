"""The events' address, and the project behind it."""

import errno
import json
import logging
import re
import time
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
import requests
from flask import g
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import learnmap as lm
from benchmarks.visiting import browser_session
from learnmap.dashboard.live import events_address, lifecycle
from learnmap.dashboard.live.classes import LiveClass
from learnmap.dashboard.pages.activity.labelled import labels_of
from learnmap.dashboard.pages.data.robot import ChosenMapping
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.journal import journal_of
from learnmap.pipelines.activity.live.classroom import RECIPE
from learnmap.pipelines.logs.recipe import Coding, Rename

RUN = {"learner": "Ada", "action": "Code run"}


class Lesson:
    def __init__(self, app):
        self.app, self.client = app, app.server.test_client()
        self.id = self.teacher(lifecycle.start, [])
        self.path = f"/events/{self.teacher(lifecycle.secret_of, self.id)}"
        self.journal = journal_of(self.teacher(lambda: store().library.data.folder(store().owner, self.id)))

    def teacher(self, does, *arguments):
        with self.app.server.app_context():
            g.visitor = "teacher"
            return does(*arguments)

    def post(self, event):
        return self.client.post(self.path, json=event)

    def saved(self):
        self.teacher(lifecycle.save, self.id)
        return self.teacher(lambda: Scope(f"?project={self.id}").whole)


@pytest.fixture
def lesson(restart):
    return Lesson(restart())


@pytest.fixture
def in_classroom(lesson):
    """The class's address on the listener for the classroom, which the tests' settings keep on loopback."""
    network = lesson.app.server.extensions["classroom"]
    assert list(network.addresses()) == ["127.0.0.1"] and network.origin_of(lesson.id) is None
    network.open(lesson.id, "127.0.0.1")
    yield network.origin_of(lesson.id) + lesson.path
    network.close(lesson.id)


@pytest.mark.usefixtures("first_refused")
def test_a_played_log_becomes_a_project_with_the_labels_of_a_batch_run(lesson, in_classroom, cli, tmp_path):
    camp = lm.demo_camp().filter(learners=["Camper 01", "Camper 02", "Camper 03"])
    camp.events[["learner", "time", "action"]].to_csv(path := tmp_path / "robot.csv", index=False)
    batch = lm.activity(lm.read_log(path))
    code, out, _ = cli("play", path, "--to", in_classroom, "--speed", 0, "--json")
    answers = sorted(map(json.loads, out.splitlines()), key=lambda one: one["learner"])
    assert code == 0 and [one["state"] for one in answers] == batch.events["state"].tolist()
    assert [one["prompt"] for one in answers if one["prompt"]] == lm.prompts_for(batch).tolist()
    assert f"had {len(answers)} of them already" in cli("play", path, "--to", in_classroom, "--speed", 0)[2]

    lesson.teacher(lifecycle.end, lesson.id)
    code, _, errors = cli("play", path, "--to", in_classroom)
    assert code == 2 and "has ended" in errors and lesson.path[8:] not in errors
    exported = lesson.client.get(f"/export/{lesson.id}").data
    with zipfile.ZipFile(BytesIO(exported)) as archive:
        assert not any(lesson.path[8:].encode() in archive.read(name) for name in archive.namelist())
    copy = lesson.client.post("/upload", data={"files": (BytesIO(exported), "class.learnmap")}).json["open"]
    for query in (f"?project={lesson.id}", "?" + copy.partition("?")[2]):
        events = lesson.teacher(labels_of, Scope(query)).events
        for column in ("learner", "time", "state", "reason"):
            assert events[column].tolist() == batch.events[column].tolist()


@pytest.fixture
def first_refused(monkeypatch):
    """The first request is one too many, so a sender has to try again."""
    verdicts, is_within = [False], events_address._is_within
    monkeypatch.setattr(
        events_address, "_is_within", lambda *of: verdicts.pop() if verdicts else is_within(*of)
    )


@pytest.mark.usefixtures("first_refused")
def test_the_documented_client(lesson, in_classroom, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    code = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/live.md").read_text(), re.S)[
        1
    ]
    assert len([line for line in code.splitlines() if line]) <= 10
    exec(code.replace("paste the class's address here", in_classroom), names := {})
    assert capsys.readouterr().out == "Nothing to say\n"
    assert names["report"]("Ada", "Block update") in lm.Prompts().say["Reflect and Repair"]


def test_the_classroom_reaches_only_the_opened_classes_events(lesson, in_classroom):
    robot, origin = browser_session(), in_classroom.removesuffix(lesson.path)
    assert robot.post(in_classroom, json=RUN).json()["state"] == "Monitoring and Testing"
    assert robot.post(origin + Lesson(lesson.app).path, json=RUN).status_code == 404
    for path in (
        "/",
        "/healthz",
        "/_dash-layout",
        f"/live-board/{lesson.id}",
        f"/events/../export/{lesson.id}",
    ):
        assert "No live class" in robot.get(origin + path).json()["error"]
    assert robot.post(in_classroom, data=iter([b" " * 300_000])).status_code == 413
    lesson.teacher(lambda: store().delete(lesson.id))
    lesson.client.get("/healthz")
    with pytest.raises(requests.ConnectionError):  # also on the connection that was open
        robot.post(in_classroom, json=RUN)


def test_web_processes_agree_and_a_restart_loses_nothing(restart):
    lesson = Lesson(app := restart(hosted=True))
    first, second = app.server.extensions["projects"], restart(hosted=True).server.extensions["projects"]
    assert app.server.extensions["classroom"].addresses() == {}
    assert lesson.post(RUN | {"id": 1}).json["repeated"] is False
    with lesson.journal.open("ab") as file:
        file.write(b'["Ada",17')  # as a power cut leaves it
    app.server.extensions["projects"] = first
    assert lesson.post(RUN | {"id": 1}).json["repeated"] is True
    repair = lesson.post(RUN | {"action": "Block update", "id": 2}).json
    assert repair["state"] == "Reflect and Repair" and repair["prompt"]
    app.server.extensions["projects"] = second
    assert lesson.post(RUN | {"action": "Block update", "id": 2}).json == repair | {"repeated": True}
    restart(hosted=True)
    assert len(lesson.saved().events) == 2 and "cut off" in " ".join(lesson.saved().report.notes)
    assert lesson.client.get(f"/live-board/{lesson.id}").status_code == 404  # that is another visitor


def test_a_new_mapping_applies_at_once(lesson):
    assert lesson.post(RUN | {"action": "go!"}).json["state"] is None
    assert "go!" in lesson.client.get(f"/live-board/{lesson.id}").json["unmapped"]
    lesson.teacher(Scope(f"?project={lesson.id}").choose, ChosenMapping(actions={"go!": "CR"}))
    assert lesson.post(RUN | {"action": "Block update"}).json["state"] == "Reflect and Repair"


def test_renamed_and_dropped_actions_count_as_in_the_project(lesson):
    renames = (Rename("go!", "Code run"), Rename("Block add", "Building"), Rename("Dialogue", "Talk"))
    recipe = replace(RECIPE, coding=Coding(rename=renames, drop=("Talk",)))
    lesson.teacher(lambda: store().update(lesson.id, recipe=recipe))
    actions = ["Block add", "go!", "Dialogue", "Block update"]
    states = [one["state"] for one in lesson.post([RUN | {"action": one} for one in actions]).json]
    lesson.saved()
    assert states.pop(2) is None
    assert states == lesson.teacher(labels_of, Scope(f"?project={lesson.id}")).events["state"].tolist()


def test_a_revoked_deleted_or_expired_class_is_gone(restart):
    revoked, deleted = Lesson(app := restart(hosted=True)), Lesson(app)
    assert revoked.post(RUN).status_code == deleted.post(RUN).status_code == 200
    revoked.teacher(lifecycle.new_address, revoked.id)
    deleted.teacher(lambda: store().delete(deleted.id))
    assert revoked.post(RUN).status_code == deleted.post(RUN).status_code == 404
    revoked.path = f"/events/{revoked.teacher(lifecycle.secret_of, revoked.id)}"
    assert revoked.post(RUN).status_code == 200
    assert len(list(app.server.extensions["projects"].data.root.glob("addresses/*"))) == 1
    restart(hosted=True, keep_hours=1e-9)
    assert revoked.post(RUN).status_code == 404


def test_each_refusal_names_its_cause_and_saves_nothing(lesson):
    for body, status, words in [
        (b"", 400, "not JSON"),
        (b"[" * 5_000, 400, "not JSON"),
        (b" " * 256_001, 413, "256 kB"),
        ({"learner": "Ada"}, 400, "no action"),
        (RUN | {"timestamp": 1}, 400, "no field “timestamp”"),
        (RUN | {"time": "noon"}, 400, "not a time"),
        (RUN | {"time": 12.5}, 400, "before 2000"),
        (RUN | {"time": time.time() + 90_000}, 400, "a day ahead"),
        ([RUN, RUN | {"learner": "x" * 201}], 400, "Event 2 of the list"),
        ([RUN] * 501, 400, "500 events"),
        ([RUN | {"learner": number} for number in range(201)], 409, "200 learners"),
    ]:
        answer = lesson.client.post(lesson.path, data=body if isinstance(body, bytes) else json.dumps(body))
        assert answer.status_code == status and words in answer.json["error"], body
    assert lesson.client.get(lesson.path).status_code == 405
    assert lesson.client.post("/events/" + "0" * 32, json=RUN).status_code == 404
    assert not lesson.journal.read_bytes()


def test_a_robot_in_a_loop_is_refused_and_the_others_are_not(lesson, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    assert [lesson.post(RUN).status_code for _ in range(22)] == [200] * 20 + [429] * 2
    assert lesson.post(RUN | {"learner": "Bo"}).status_code == 200


@pytest.mark.parametrize("limit", [{"upload_cells": 10}, {"visitor_mb": 0.05}])
def test_a_hosts_limits_hold(restart, limit):
    assert Lesson(restart(hosted=True, **limit)).post([RUN] * 3).status_code == 409


def test_an_editor_on_another_site_may_post_statements(lesson):
    elsewhere, path = {"Origin": "https://editor.example", "Sec-Fetch-Site": "cross-site"}, lesson.path
    statement = {"actor": {"name": "Ada"}, "verb": {"id": "http://example.org/code-run"}}
    assert lesson.client.options(path, headers=elsewhere).headers["Access-Control-Allow-Origin"] == "*"
    for repeated in (False, True):
        answer = lesson.client.put(path + "/statements?statementId=1", json=statement, headers=elsewhere)
        assert (answer.json["state"], answer.json["repeated"]) == ("Monitoring and Testing", repeated)


def test_a_failure_is_not_acknowledged_and_logs_no_secret(lesson, in_classroom, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    caplog.set_level(logging.INFO)
    monkeypatch.setattr("os.fsync", full)
    assert lesson.post(RUN).status_code == 503
    monkeypatch.setattr(LiveClass, "receive", lambda *_: 1 / 0)
    assert browser_session().post(in_classroom, json=RUN).status_code == 500
    assert "ZeroDivisionError" in caplog.text and lesson.path[8:] not in caplog.text


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    method=st.sampled_from(["POST", "POST", "POST", "PUT", "GET", "DELETE"]),
    ending=st.just("") | st.just("") | st.text(max_size=6),
    at=st.integers(0, 80),
    cut=st.integers(0, 4),
    noise=st.binary(max_size=4) | st.text('0123456789eE-.:"{}[],\\u ', max_size=6).map(str.encode),
)
def test_any_request_gets_an_answer_or_a_clear_refusal(lesson, method, ending, at, cut, noise):
    sound = b'{"learner":"Ada","action":"CR","time":1751884200,"sent":"2025-07-07T10:31","id":1}'
    body = sound[:at] + noise + sound[at + cut :]
    path = (lesson.path + ending).encode().decode("latin-1")
    answer = lesson.client.open(method=method, data=body, environ_overrides={"PATH_INFO": path})
    assert answer.status_code in (200, 400, 404, 405, 429)
    assert answer.json["reason" if answer.status_code == 200 else "error"]
