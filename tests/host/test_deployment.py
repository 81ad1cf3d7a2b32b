"""docs/deployment.md, followed on a clean machine. `make test-host` runs these, which take minutes."""

import os
import re
import shutil
import signal
import subprocess

import psutil
import pytest

from benchmarks.visiting import ROOT, Visitor, browser_session, components, jobs_on_board, until
from learnmap.dashboard.hosting.visitors import PROOF
from learnmap.dashboard.jobs.failures import BROKEN
from learnmap.dashboard.pages import PAGES
from tests.conftest import skip_outside_ci
from tests.dashboard.classroom import LOG, PRIVATE, project_in
from tests.host.conftest import free_port, listens, running

pytestmark = pytest.mark.host
NO_NUMBA_IN_WORKERS = """
import sys
if "--multiprocessing-fork" in sys.orig_argv:
    sys.modules["numba"] = None
"""
NGINX = """
daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder}; access_log {folder}/access;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate {folder}/certificate; ssl_certificate_key {folder}/key;
        {location}
    }}
}}"""


def uploaded(visitor, log=LOG):
    return project_in(visitor.client.post(visitor.url + "/upload", files={"files": ("log.csv", log)}).json())


def link_to(visitor, project):
    visitor.open("/projects", project)
    visitor.page += components(visitor.click({"type": "link-prepare", "project": project}).json())
    visitor.click({"type": "link-make", "project": project})
    return re.search(r"project=(shared-[\w-]+)", visitor.open("/projects", project).text)[1]


def test_a_clean_host_fits_a_model_shows_every_page_and_logs_no_address(host):
    with host.started() as (server, url):
        visitor = Visitor(browser_session(), url)
        project = uploaded(visitor)
        visitor.start_fit(project)
        assert until(lambda: visitor.ended_fit(project), seconds=600) == "done"
        for path in (page.path(section) for page in PAGES for section in page.sections):
            answer = visitor.open(path, project)
            assert answer.ok and "sendNotifications" not in answer.text, path
        link = link_to(visitor, project)
        assert browser_session().get(f"{url}/?project={link}").ok
        assert visitor.client.get(url + "/healthz").text == "ok"
        assert len(server.children()) == 1
    assert list(host.data.glob("compiled/*/*.nbc"))
    log = host.log.read_text()
    assert "Booting worker" in log
    assert link not in log and "GET /" not in log and "Traceback" not in log and not PRIVATE.search(log)


def test_a_fit_that_was_running_when_all_processes_got_sigterm_starts_again(host):
    session, mine = browser_session(), "owner != 'demos'"
    with host.started() as (server, url):
        visitor = Visitor(session, url)
        project = "demo&from=1900-01-01"  # the demo's own fit is stored, but not one under this filter
        visitor.start_fit(project)
        until(lambda: jobs_on_board(host.data, f"{mine} AND status = 'running' AND fraction > 0"))
        family = [server, *server.children(recursive=True)]
        os.killpg(server.pid, signal.SIGTERM)
        until(lambda: all(map(has_ended, family)))
    assert jobs_on_board(host.data, f"{mine} AND status IN ('waiting', 'running')")
    with host.started() as (_, url):
        visitor = Visitor(session, url)
        assert until(lambda: visitor.ended_fit(project)) == "done"


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_health_check_and_the_page_say_that_workers_cannot_start_and_why(host, tmp_path):
    (broken := tmp_path / "sitecustomize.py").write_text(NO_NUMBA_IN_WORKERS)
    with host.started(PYTHONPATH=str(tmp_path)) as (_, url):
        visitor = Visitor(browser_session(), url)
        until(lambda: visitor.client.get(url + "/healthz").status_code == 503)
        assert "numba cannot be loaded" in visitor.client.get(url + "/healthz").text
        assert "numba cannot be loaded" in until(lambda: jobs_on_board(host.data, "status = 'failed'"))[0][2]
        broken.unlink()
        until(lambda: visitor.client.get(url + "/healthz").ok)


def documented_location(passwords, secret, url):
    """The nginx settings in the docs, with those for a sign-in and for live classes."""
    location, sign_in, events = re.findall(
        r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL
    )
    sign_in = sign_in.replace("/etc/nginx/learnmap.passwords", str(passwords)).replace("THE-SECRET", secret)
    return (location.replace("}", sign_in + "}") + events).replace("http://127.0.0.1:8000", url)


def test_behind_nginx_with_https_and_a_sign_in(host, tmp_path):
    if not (nginx := shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")):
        skip_outside_ci("This test needs nginx.")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=learnmap -keyout key -out certificate"
    subprocess.run([*certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    (passwords := tmp_path / "passwords").write_text("ana:{PLAIN}ana\nbo:{PLAIN}bo\n")
    secret, port = "s" * 32, free_port()
    origin = f"https://127.0.0.1:{port}"
    public = origin + "/learnmap"

    def browser(user=None, **headers):
        session = browser_session()
        session.verify, session.auth = str(tmp_path / "certificate"), user and (user, user)
        session.headers.update({"Origin": origin} | headers)
        return session

    settings = {"PATH_PREFIX": "/learnmap", "PROXIES": "1", "HOSTS": "127.0.0.1"}
    settings |= {"USER_HEADER": "X-Learnmap-User", "PROXY_SECRET": secret}
    with host.started(**{f"LEARNMAP_{name}": value for name, value in settings.items()}) as (_, url):
        location = documented_location(passwords, secret, url)
        (tmp_path / "conf").write_text(NGINX.format(folder=tmp_path, port=port, location=location))
        with running([nginx, "-e", "stderr", "-c", tmp_path / "conf"], tmp_path / "errors"):
            until(lambda: listens(public, browser()), seconds=30)
            assert browser().get(public).status_code == 401
            assert browser_session().get(url, headers={"X-Learnmap-User": "ana"}).status_code == 401
            scripts = re.findall(r'<script src="([^"]+)"', browser("ana").get(public).text)
            assert scripts and all(browser("ana").get(origin + script).ok for script in scripts)

            project = uploaded(Visitor(browser("ana"), public), LOG + (b"\n" + LOG.partition(b"\n")[2]) * 20)
            ana = Visitor(browser("ana"), public)  # in another browser
            assert "of 12 learners" in ana.open("/data", project).text
            ana.start_fit(project)
            assert until(lambda: ana.ended_fit(project), seconds=600) == "done"
            assert ana.client.get(f"{public}/export/{project}").content.startswith(b"PK")

            bo = Visitor(browser("bo", **{"X-Learnmap-User": "ana", PROOF: secret}), public)
            assert "belongs to another" in bo.open("/", project).text
            shared = bo.open("/map", link := link_to(ana, project)).text
            assert "map-host" in shared and BROKEN not in shared
            assert bo.client.get(f"{public}/?project={link}").ok
            assert browser("ana", Origin="https://127.0.0.1:1").post(public + "/upload").status_code == 403

            live, events = ana.start_live_class()
            assert events.startswith(f"{public}/events/")
            assert browser().post(events, json={"learner": "Ada", "action": "Code run"}).json()["state"]
            assert ana.client.get(f"{public}/live-board/{live}").json()["tiles"][0]["learner"] == "Ada"
            assert bo.client.get(f"{public}/live-board/{live}").status_code == 404
    logs = (tmp_path / "access").read_text() + (tmp_path / "errors").read_text() + host.log.read_text()
    assert link not in logs and events[-32:] not in logs
