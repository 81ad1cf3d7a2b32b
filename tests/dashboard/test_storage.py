import errno
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from benchmarks.visiting import Visitor, until
from learnmap.dashboard.components.map_panel import _key, keep_views, saved_view
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.jobs.job import OUTDATED
from learnmap.dashboard.pages.map.choices import EvidenceChoices
from learnmap.dashboard.pages.map.class_map import CLASS_MAP
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import Project, Upload, store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.server.serving import Given, project_of
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.reading import open_input
from learnmap.pipelines.logs.recipe import Recipe
from tests.dashboard.classroom import GRADES, LOG, drop, files_in, project_in, zipped
from tests.dashboard.tasks import PROBE, Behaviour


@pytest.fixture
def client(app):
    with app.server.app_context():
        yield app.server.test_client()


@pytest.fixture
def project(client):
    project = project_in(drop(client, LOG))
    assert drop(client, GRADES, "grades.csv", query=f"?project={project}")["redraw"]
    return project


def scope_of(project):
    return Scope(f"?project={project}")


def record_file(project):
    return library().data.folder("local", project).path / "project.json"


def edit_record(project, **fields):
    record_file(project).write_text(json.dumps(json.loads(record_file(project).read_text()) | fields))


def test_work_outlasts_a_restart_and_a_move(client, project, restart, tmp_path):
    other = project_in(drop(client, LOG))
    store().update(project, recipe=Recipe(gap="2min"))
    store().rename(project, "Art\r\n/ 2021")
    scope = scope_of(project)
    scope.choose(EvidenceChoices(path_length=4))
    keep_views({_key(scope, CLASS_MAP, ""): {"positions": {"Quiz": [5, 6]}, "hide_below": 0.3}})
    (job := Job(scope, PROBE, Behaviour())).start()
    result = until(job.result)

    def check(project):
        now = scope_of(project)
        assert (now.project.log.name, now.project.recipe.gap) == ("Art / 2021", "2min")
        pd.testing.assert_frame_equal(now.whole.events, scope.whole.events)
        pd.testing.assert_frame_equal(now.whole.learners, scope.whole.learners)
        assert now.chosen(EvidenceChoices).path_length == 4
        view = saved_view(now, CLASS_MAP)
        assert (view.positions, view.hide_below) == ({"Quiz": (5, 6)}, 0.3)
        assert Job(now, PROBE, Behaviour()).result() == result

    restart()
    check(project)
    assert scope_of(other).chosen(EvidenceChoices) == EvidenceChoices()
    exported = client.get(f"/export/{project}").data
    store().delete(project)
    assert [one.id for one in store().listed()] == [other]
    assert not record_file(project).parent.exists()
    restart(data=tmp_path)
    check(project_in(drop(client, exported, "Art.learnmap")))


@pytest.mark.parametrize("header", [b"Herkunft,IP-Adresse", None])
def test_network_addresses_are_not_stored(client, header):
    log = LOG.replace(b"Origin,IP address", header) if header else LOG.partition(b"\n")[2]
    project = project_in(drop(client, log))
    (table,) = map(pd.read_parquet, record_file(project).parent.glob("tables/*"))
    assert table.shape == (420, 8)
    assert "203.0.113" not in table.to_csv()


def test_a_log_that_cannot_be_read_is_listed_only_once_it_is_mended(client):
    answer = drop(client, b"who,what\na,x\na,y\n")
    project = project_in({"open": answer["mend"]})
    visitor = Visitor(client)
    visitor.open("/", project)
    assert store().listed() == []
    store().update(project, recipe=Recipe(row_order="oldest-first"))
    visitor.open("/data", project)
    assert [one.id for one in store().listed()] == [project]

    for _ in range(4):
        abandoned = project_in({"open": drop(client, b"who,what\na,x\na,y\n")["mend"]})
    assert len(library().data.folders("local")) == 3
    for one in (project, abandoned):
        edit_record(one, created="2020-01-01T00:00:00Z")
    library().sweep()
    assert record_file(project).exists()
    assert not record_file(abandoned).exists()


def test_the_command_line_returns_to_the_same_project(client, tmp_path):
    (path := tmp_path / "log.csv").write_bytes(LOG)
    first = project_of(Given([path], [], Recipe()))
    store().update(first, recipe=Recipe(gap="1min"))
    assert project_of(Given([path], [], Recipe())) == first
    assert [store().get(one.id).recipe.gap for one in store().listed()] == ["1min"]
    path.write_bytes(LOG.rpartition(b"\n")[0])
    assert project_of(Given([path], [], Recipe())) != first


def test_what_is_not_understood_is_neither_fatal_nor_lost(client, project):
    (job := Job(scope_of(project), PROBE, Behaviour())).start()
    until(job.result)
    store().result(project, job.key).write_text('{"from": "another release"}')
    assert (job.result(), job.state.message) == (None, OUTDATED)
    job.start()
    until(job.result)

    choices = {"evidence": {"path_length": 4, "week": "retired"}, "old page": {"a": 1}}
    edit_record(project, choices=choices, recipe={"gap": "1min", "smoothing": 3}, extension=[7])
    assert "smoothing" in Visitor(client).open("/data", project).text
    scope = scope_of(project)
    assert (scope.project.recipe.gap, scope.chosen(EvidenceChoices).path_length) == ("1min", 4)
    scope.choose(EvidenceChoices(week=2))
    store().update(project, recipe=Recipe())
    record = json.loads(record_file(project).read_text())
    assert record["set_aside"] == [{"choices.evidence": {"week": "retired"}}, {"recipe": {"smoothing": 3}}]
    assert (record["extension"], record["choices"]["old page"]) == ([7], {"a": 1})
    assert b'{"from": "another release"}' in files_in(record_file(project).parent).values()

    edit_record(project, format=3)
    assert "newer release" in store().listed()[0].problem
    with pytest.raises(LearnmapError, match="newer release"):
        scope.choose(EvidenceChoices(week=3))


def changes(project):
    """An upload, new grades and a save."""
    tables = store().get(project).log.tables
    store().add(Project(log=Upload("Second", tables)))
    grades = pd.read_csv(io.BytesIO(GRADES)).assign(**{"Course total": 99})
    store().change_data(
        old := store().get(project), replace(old, learners=(Upload("New", open_input(grades)),))
    )
    store().update(project, recipe=replace(store().get(project).recipe, gap="1min"))


def states_of_projects():
    wholes = [scope_of(one.id).whole for one in store().listed()]
    assert {len(log.events) for log in wholes} == {420}
    return len(wholes), wholes[-1].learners["Course total"].max(), wholes[-1].recipe.gap


STATES = {(1, 11, "15min"), (2, 11, "15min"), (2, 99, "15min"), (2, 99, "1min")}


def test_a_kill_at_any_write_leaves_a_whole_state(project, restart, tmp_path, monkeypatch):
    """What a kill leaves is the folder as it is at that moment."""
    root, moments = library().data.root, []
    with monkeypatch.context() as patch:
        patch.setattr(
            os, "fsync", lambda _: moments.append(shutil.copytree(root, tmp_path / str(len(moments))))
        )
        changes(project)
    assert {restart(data=moment) and states_of_projects() for moment in moments} == STATES


def test_a_full_disk_at_any_write_is_told_and_harms_nothing(project, restart, tmp_path, monkeypatch):
    root, found = library().data.root, set()
    for room in range(11):
        left = iter(range(room))

        def flush(_, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        data = shutil.copytree(root, tmp_path / str(room))
        restart(data=data)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", flush)
            with pytest.raises(LearnmapError, match="No space left"):
                changes(project)
        restart(data=data)
        found.add(states_of_projects())
        assert not [*data.rglob("*.unfinished"), *data.glob("scratch/*")]
    assert found == STATES


UNDER_A_CAP = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from learnmap.dashboard.app import create_app
client = create_app().server.test_client()
for path in sys.argv[1:]:
    print(json.dumps(client.post("/upload", data={"files": open(path, "rb")}).json))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")
def test_hostile_files_are_refused_under_a_memory_cap(client, project, tmp_path):
    with zipfile.ZipFile(bomb := io.BytesIO(), "w") as archive:
        archive.writestr("log.csv", LOG)
        archive.getinfo("log.csv").file_size = 3 * 10**9
    with zipfile.ZipFile(io.BytesIO(client.get(f"/export/{project}").data)) as archive:
        good = {name: archive.read(name) for name in archive.namelist()}
    record = json.loads(good["project.json"])
    record["log"]["id"] = "../../other"
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(10))
    files = {
        "bomb.zip": (bomb.getvalue(), "larger than the limit"),
        "deep.json": (b"[" * 500_000 + b"]" * 500_000, "nested more than"),
        "laughs.xes": (f'<!DOCTYPE log [<!ENTITY e0 "ha">{entities}]><log>&e10;</log>'.encode(), "entities"),
        "up.learnmap": (zipped(good | {"../../escaped": "x"}), "does not belong"),
        "inside.learnmap": (zipped(good | {"project.json": json.dumps(record)}), "damaged"),
        "link.learnmap": (zipped(good | {"link.json": "{}"}), "does not belong"),
        "deep.learnmap": (zipped(good | {"project.json": b"[" * 500_000}), "damaged"),
        "cut.learnmap": (zipped({name: one[:900] for name, one in good.items()}), "damaged"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", UNDER_A_CAP, *(tmp_path / name for name in files)]
    environment = os.environ | {"LEARNMAP_DATA": str(tmp_path / "data")}
    answers = subprocess.run(command, env=environment, capture_output=True, check=True).stdout.splitlines()
    for answer, (_, cause) in zip(answers, files.values(), strict=True):
        assert cause in json.loads(answer)["error"]
    assert not any(files_in(tmp_path / "data").values())
    assert not list(tmp_path.rglob("escaped"))
