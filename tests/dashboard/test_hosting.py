import base64
import io
import json
import logging
import re
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from flask import g

from benchmarks.visiting import Visitor, until
from learnmap.dashboard.analyses import change_settings
from learnmap.dashboard.hosting.server_log import WithoutData
from learnmap.dashboard.hosting.visitors import PROOF
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.jobs.board import JobBoard, Order, Room
from learnmap.dashboard.pages import PAGES
from learnmap.dashboard.pages.activity.coders import add_codes
from learnmap.dashboard.pages.clusters.current import clusters_job, found_clusters
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.owned import Project, Upload, store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.settings import ServerSettings, read_settings
from learnmap.dashboard.storage.data_folder import HOUSE
from learnmap.pipelines.activity.human_codes import HumanCode
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.reading import open_input
from learnmap.pipelines.logs.recipe import Coding, Recipe, Rename, Rule
from tests.dashboard.classroom import GRADES, LOG, PEOPLE, PRIVATE, drop, files_in, zipped
from tests.dashboard.tasks import PROBE, Behaviour

PATHS = [page.path(section) for page in PAGES for section in page.sections] + ["/projects"]


@contextmanager
def acting_as(app, who):
    """`who` is an owner's name, or a client."""
    if not isinstance(who, str):
        with who:
            who.get("/")
            who = g.visitor
    with app.server.app_context():
        g.visitor = who
        yield


@pytest.fixture
def new_project(tmp_path):
    def add(**fields):
        (tmp_path / "classzqxj.csv").write_bytes(LOG)
        (tmp_path / "gradeszqxj.csv").write_bytes(GRADES)
        log, grades = (
            Upload(name, open_input(tmp_path / name)) for name in ("classzqxj.csv", "gradeszqxj.csv")
        )
        store().add(project := Project(log=log, learners=(grades,), **fields))
        return Scope(f"?project={project.id}")

    return add


def told(answer):
    """Its text and that of any file in it, without the pictures and fonts that would match by chance."""
    texts = [answer.text]
    for output in (answer.json or {}).get("response", {}).values() if answer.data else ():
        if isinstance(file := output.get("data"), dict) and file.get("base64"):
            contents = [base64.b64decode(file["content"])]
            if contents[0].startswith(b"PK"):
                with zipfile.ZipFile(io.BytesIO(contents[0])) as archive:
                    contents = list(map(archive.read, archive.namelist()))
            texts += [
                one.decode(errors="replace") for one in contents if not one.startswith((b"%PDF", b"\x89"))
            ]
    return re.sub(r"[A-Za-z0-9+/]{200,}", "", "".join(texts))


def test_no_page_or_callback_shows_or_changes_anothers_project(app, restart, new_project):
    restart(hosted=True, requests_per_minute=100_000)
    owner, stranger, colleague = (Visitor(app.server.test_client()) for _ in range(3))
    with acting_as(app, owner.client):
        rules = (Rule("Event context", "contains", "Bozqxj", "Talking"),)
        scope = new_project(recipe=Recipe(staff=(PEOPLE[-1],), coding=Coding(rules=rules)))
        project, home = scope.project.id, library().data.home(g.visitor)
        change_settings(scope, CLUSTERS, fewest=2, most=2)
        clusters_job(scope).start()
        until(lambda: found_clusters(scope)).rename(["Typedzqxj", "Like Bozqxj"])
        ends = {"from_time": None, "from_row": 0, "to_time": None, "to_row": 1}
        add_codes(scope, [HumanCode(coder="Coderzqxj", learner=PEOPLE[0], state="Statezqxj", **ends)])
        store().share(project)
        link = store().link(project)
        # It holds the worker, so that no job which the owner's pages start writes to the project.
        Job(scope, PROBE, Behaviour(does="report")).start()

    owners_pages, requests = "", []
    for path in PATHS:
        owners_pages += owner.open(path, project).text
        requests += owner.requests(clicking=True)
    assert all(word in owners_pages for word in ("Anazqxj Ekzqxj", "Typedzqxj", "textzqxj", "classzqxj"))
    assert len({one["output"] for one in requests}) > 25
    before = files_in(home)

    for path in PATHS:
        assert not PRIVATE.search(stranger.open(path, project).text)
    # The owner's requests, less what only the owner could know to put in them.
    requests = [PRIVATE.sub("1", json.dumps(request)) for request in requests]
    for request in requests:
        answer = told(stranger.send(json.loads(request)))
        assert not PRIVATE.search(answer), request
        assert "Learner P" not in answer

    with acting_as(app, colleague.client):
        assert found_clusters(Scope(f"?project={link}")).count == 2
    seen = ""
    for path in PATHS:
        seen += told(colleague.open(path, link))
        seen += "".join(told(colleague.send(one)) for one in colleague.requests(clicking=True))
    for request in requests:  # also those of controls that the link does not show
        seen += told(colleague.send(json.loads(request.replace(project, link))))
    assert not [seen[max(one.start() - 60, 0) : one.end()] for one in PRIVATE.finditer(seen)]
    assert project not in seen
    assert all(words in seen for words in ("Learner P01", "Talking", "Course total", "read-only"))

    for client, name in ((stranger.client, project), (colleague.client, link)):
        assert "error" in drop(client, GRADES, kind="learners", query=f"?project={name}")
        for sought in (name, f"..%2F{home.name}%2F{project}"):
            assert not client.get(f"/export/{sought}").data.startswith(b"PK")
            board = client.get(f"/live-board/{sought}")  # test_live_class.py asks for that of a real class
            assert (board.status_code == 404 or not board.is_json) and not PRIVATE.search(board.text)
        assert client.post("/upload/cancel?ticket=the-owners").status_code == 200
        with acting_as(app, client):
            for sought in (f"../{home.name}/{project}", str(home / project), project):
                with pytest.raises(LearnmapError, match="belongs to another"):
                    store().get(sought)
    assert {rule.rule for rule in app.server.url_map.iter_rules() if "_dash" not in rule.rule} == {
        *("/", "/<path:path>", "/assets/<path:filename>", "/static/<path:filename>"),
        *("/_favicon.ico", "/_reload-hash", "/healthz", "/upload", "/export/<project_id>"),
        *("/upload/cancel", "/live-board/<project_id>"),
    }, "A new route needs its own check here."
    assert files_in(home) == before
    sent = {"files": (io.BytesIO(LOG), "log.csv")}
    assert "open" in owner.client.post("/upload?ticket=the-owners", data=sent).json
    for client, status in ((colleague.client, "idle"), (owner.client, "running")):
        with acting_as(app, client):
            name = link if status == "idle" else project
            job = Job(Scope(f"?project={name}"), PROBE, Behaviour(does="report"))
            assert job.state.status == status
            job.cancel()

    owner.open("/projects", project)
    owner.click({"type": "project-action", "action": "revoke", "project": project})
    assert "revoked" in colleague.open("/map", link).text
    owner.click({"type": "project-action", "action": "delete", "project": "*"})
    assert not files_in(home)


def test_an_imported_id_does_not_reach_anothers_cache(restart, new_project):
    app = restart(hosted=True)
    with acting_as(app, "first"):
        scope = new_project()
        assert len(scope.whole.learners) == 12
        theirs = scope.project
    with acting_as(app, "second"):
        log = Upload("Mine", store().get("camp").log.tables, theirs.log.id)
        store().add(mine := Project(log=log))
        assert Scope(f"?project={mine.id}").whole.learners.index[0] == "Camper 01"


def test_demos_share_their_results_but_not_their_changes(restart):
    app = restart(hosted=True)

    def job():
        return Job(Scope("?project=camp"), PROBE, Behaviour())

    with acting_as(app, HOUSE):
        job().start(asked=False)
        result = until(job().result)
    with acting_as(app, "first"):
        assert job().result() == result
        store().update("camp", recipe=Recipe(coding=Coding(rename=(Rename("Dialogue", "Chat"),))))
        assert "Chat" in Scope("?project=camp").sessions.actions
        assert job().result() is None
    with acting_as(app, "second"):
        assert "Chat" not in Scope("?project=camp").sessions.actions
        assert job().state.status == "done"
        assert not library().data.home("second").exists()


def test_projects_expire_with_their_links(restart, new_project):
    with acting_as(restart(hosted=True), "first"):
        project = new_project().project.id
        store().share(project)
        link = store().link(project)
    with acting_as(restart(hosted=True, keep_hours=1e-9), "first"):
        for name in (project, link):
            with pytest.raises(LearnmapError, match="expired"):
                store().get(name)
        library().sweep()
        assert not any(files_in(library().data.root).values())


def test_each_limit_has_its_refusal(restart, new_project):
    def refusal(content, **limit):
        return drop(restart(hosted=True, **limit).server.test_client(), content)["error"]

    assert "limit of 0.01 MB" in refusal(LOG, upload_mb=0.01)
    assert "unpacked, is larger than the limit of 4 MB" in refusal(zipped({"a.csv": LOG * 100}), upload_mb=1)
    assert "limit of 0.01 seconds" in refusal(LOG, read_seconds=0.01)
    assert "limit of 5 MB of memory" in refusal(LOG, memory_mb=5)
    for limit, words in (("visitor_mb", "a visitor may store"), ("total_mb", "storage is full")):
        with (
            acting_as(restart(hosted=True, **{limit: 0.001}), "first"),
            pytest.raises(LearnmapError, match=words),
        ):
            new_project()

    app = restart(hosted=True, requests_per_minute=3)
    busy, calm = app.server.test_client(), app.server.test_client()
    assert [busy.get("/").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert "3 requests a minute" in busy.get("/").json["error"]
    assert calm.get("/").status_code == busy.get("/healthz").status_code == 200
    for body, status in ((b"[" * 9_000_000, 413), (b"[" * 100_000, 400)):
        assert (
            calm.post("/_dash-update-component", data=body, content_type="application/json").status_code
            == status
        )

    for limit, words in (({"job_seconds": 0.1}, "0.1 seconds"), ({"memory_mb": 5}, "5 MB of memory")):
        with acting_as(restart(hosted=True, **limit), "first"):
            (job := Job(Scope("?project=camp"), PROBE, Behaviour(does="report"))).start()
            until(lambda job=job: not job.state.active)
            assert words in job.state.message


def test_one_visitors_jobs_leave_room_for_others(tmp_path):
    first, second = JobBoard(tmp_path / "jobs"), JobBoard(tmp_path / "jobs")

    def order(owner, key):
        first.add(
            Order(owner=owner, project="p", key=key, task="", settings="", query="", asked=True), Room(2, 3)
        )

    for owner, key in ("a1", "a2", "b1"):
        order(owner, key)
    for owner, words in (("a", "of your analyses"), ("c", "too many")):
        with pytest.raises(LearnmapError, match=words):
            order(owner, "3")
    (number, taken), (_, other) = first.take(), second.take()
    assert (taken.owner, other.owner, second.take()) == ("a", "b", None)
    second.cancel("b", "p", "1")
    assert first.wanted(number)
    second.cancel("a", "p", "1")
    assert not first.wanted(number)


def test_an_identity_counts_only_with_the_proxys_secret(restart):
    def visitor(app, **headers):
        with app.server.test_client() as client:
            return g.visitor if client.get("/", headers=headers).status_code == 200 else None

    app = restart(hosted=True)
    assert visitor(app, User="ana") != visitor(app, User="ana")
    cookie = app.server.test_client().get("/", base_url="https://localhost").headers["Set-Cookie"]
    assert all(word in cookie for word in ("__Host-", "Secure", "HttpOnly", "SameSite=Lax"))
    app, proof = restart(hosted=True, user_header="User", proxy_secret="s" * 16), {PROOF: "s" * 16}
    assert (
        visitor(app, User="ana", **proof)
        == visitor(app, User="ana", **proof)
        != visitor(app, User="bo", **proof)
    )
    assert (
        visitor(app, User="ana") is visitor(app, **proof) is visitor(app, User="ana", **{PROOF: "é"}) is None
    )
    with pytest.raises(LearnmapError, match="PROXY_SECRET"):
        read_settings(user_header="User")
    assert restart(hosted=True, hosts="a.example").server.test_client().get("/").status_code == 400


def test_the_servers_log_holds_no_data(caplog):
    try:
        {}[PEOPLE[0]]
    except KeyError:
        logging.getLogger("learnmap").exception("A callback failed.")
        logging.getLogger("library").warning(f"Odd value {PEOPLE[0]}")
    text = "".join(map(WithoutData().format, caplog.records))
    assert "KeyError" in text
    assert not PRIVATE.search(text)


def test_every_setting_is_in_the_table():
    text = (Path(__file__).parents[2] / "docs/deployment.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `LEARNMAP_(\w+)` \| (.*?) \|", text, re.MULTILINE))
    assert set(rows) == {name.upper() for name in ServerSettings.model_fields}
    for name, setting in ServerSettings.model_fields.items():
        if isinstance(setting.default, int):
            assert rows[name.upper()] == str(setting.default)
