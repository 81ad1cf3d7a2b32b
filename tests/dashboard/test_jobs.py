import io
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.visiting import browser_session
from learnmap.dashboard.jobs import Job, failures
from learnmap.dashboard.jobs import supervisor as supervising
from learnmap.dashboard.jobs.worker import _plain
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.core.fits import loaded_fits, saved_fits
from learnmap.pipelines.errors import LearnmapError
from tests.dashboard.tasks import BRIEF, PROBE, Behaviour

LOG = b"user,action,time\n" + b"".join(
    b"%d,x,2021-03-0%d 10:00\n%d,y,2021-03-0%d 10:01\n" % (day, day, day, day) for day in (1, 2)
)


def until(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@pytest.fixture
def scope(app):
    answer = app.server.test_client().post("/upload", data={"files": (io.BytesIO(LOG), "log.csv")})
    with app.server.app_context():
        yield Scope(answer.json["open"].lstrip("/"))


def started(scope, does="count", number=0, task=PROBE, asked=True):
    job = Job(scope, task, Behaviour(does=does, number=number))
    job.start(asked=asked)
    return job


def ended(job):
    until(lambda: not job.state.active)
    return job.state


def reporting(scope, **options):
    job = started(scope, "report", **options)
    until(lambda: job.state.message == "Halfway")
    return job


def test_a_result_answers_only_for_its_own_data_and_settings(scope):
    job = started(scope, number=1)
    assert until(job.result)["sessions"] == 2
    assert job.result()["pid"] != os.getpid()
    assert Job(Scope(scope.query, dark=True), PROBE, Behaviour(number=1)).result() is job.result()
    filtered = Scope(scope.query + "&from=2021-03-02")
    for other in (
        Job(filtered, PROBE, job.settings),
        Job(scope, PROBE, Behaviour()),
        Job(Scope(""), PROBE, job.settings),
    ):
        assert other.result() is None
        assert other.state.status == "idle"
    assert until(started(filtered, number=1).result)["sessions"] == 1
    job.start()
    assert job.state.status == "done"


def test_cancelling_keeps_the_worker(scope):
    pid = until(started(scope).result)["pid"]
    job = reporting(scope)
    assert (job.state.fraction, job.state.payload) == (0.5, {"loss": [2.0, 1.0]})
    job.cancel()
    job.start(asked=False)
    assert job.state.status == "cancelled"
    reporting(scope).cancel()
    assert until(started(scope, number=1).result)["pid"] == pid


def test_failures_are_reported(scope):
    assert ended(started(scope, "refuse")).message == "Ask for less."
    assert ended(started(scope, "crash")).message == failures.BROKEN
    assert "absent_package cannot be loaded" in ended(started(scope, "miss a package")).message
    assert ended(started(scope, "fill the disk")).message == failures.NO_DISK
    assert "limit of 0.2 seconds" in ended(started(scope, "report", task=BRIEF)).message


def test_what_a_user_asks_for_goes_first_and_the_queue_is_bounded(scope):
    unasked = reporting(scope, asked=False)
    until(started(scope).result)
    until(lambda: unasked.state.message == "Halfway")
    reporting(scope, number=1)
    for number in range(supervising.LOCAL_ROOM.own - 1):
        assert started(scope, number=number + 2).state.status == "waiting"
    with pytest.raises(LearnmapError, match="waiting already"):
        started(scope, number=-1)


def test_a_worker_that_dies_or_will_not_stop_is_replaced(scope, monkeypatch):
    first = until(started(scope).result)["pid"]
    job, behind = reporting(scope), started(scope, number=1)
    os.kill(first, signal.SIGKILL)
    assert ended(job).message == failures.KILLED
    second = until(behind.result)["pid"]
    assert second != first
    monkeypatch.setattr(supervising, "SECONDS_TO_STOP", 0.1)
    assert ended(started(scope, "hang", task=BRIEF)).status == "failed"
    until(lambda: not psutil.pid_exists(second))


def only_the_printed_address_lets_in(address):
    plain = address.partition("?")[0]
    owner, other, page = browser_session(), browser_session(), {"Accept": "text/html"}
    for path in ("", "projects", "?token=", "?token=é", "_dash-layout", "export/demo"):
        assert other.get(plain + path).status_code == 401
    assert other.post(plain + "upload", files={"files": ("log.csv", LOG)}).status_code == 401
    assert "address that learnmap printed" in other.get(plain, headers=page).text
    assert not other.cookies
    assert owner.get(address + "&project=camp", headers=page).url == plain + "?project=camp"
    assert owner.get(plain + "_dash-layout").ok


def test_a_local_server_needs_its_token_and_its_worker_dies_with_it():
    command = [sys.executable, "-m", "learnmap", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, ExitStack() as ending:
        ending.callback(server.kill)
        only_the_printed_address_lets_in(server.stdout.readline().split()[-1])
        running = psutil.Process(server.pid)
        until(lambda: any("--multiprocessing-fork" in child.cmdline() for child in running.children()))
        children = running.children()

    def gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(gone, children)))


def test_fits_are_rebuilt_from_json():
    import learnmap as lm

    sessions = lm.sequences(["abab", "baba", "aaaa", "bbbb", "aabb", "abba"])
    saved = saved_fits(lm.fit(sessions, clusters=[1, 2], folds=2))
    rebuilt = loaded_fits(type(saved)(_plain(saved.data)), sessions)
    direct = lm.fit(sessions, clusters=[1, 2], folds=2)
    assert rebuilt.criterion == "held_out"
    assert rebuilt.table.to_numpy(float) == pytest.approx(direct.table.to_numpy(float))
