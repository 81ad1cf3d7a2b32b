import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client
from distributed.comm import tcp

import learnmap as lm
from learnmap.dashboard.analyses import TASKS
from learnmap.pipelines.analyses.chosen_clusters import ClusterSettings
from learnmap.pipelines.models.search import remote

SEARCH = {"clusters": range(2, 4), "folds": 2, "starts": 16, "seed": 3}


class Machines:
    def __init__(self):
        self.processes = []
        self.address = self.start().stdout.readline().strip()
        self.workers = [self.start(self.address) for _ in range(2)]
        assert all(worker.stdout.readline() for worker in self.workers)

    def start(self, *arguments):
        command = [sys.executable, "-P", Path(__file__).with_name("dask_node.py"), *arguments]
        self.processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return self.processes[-1]

    def ask_workers(self, question):
        with Client(self.address, set_as_default=False) as client:
            return list(client.run(question).values())


@pytest.fixture(scope="module")
def machines():
    """The tests that use these run in order, and the last ones kill them."""
    started = Machines()
    yield started
    for process in started.processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def sessions():
    codes = np.random.default_rng(0).choice(["Secret read", "Secret quiz", "Secret post"], (300, 12))
    return lm.sequences(codes.tolist(), learners=[f"Secret name {index // 3}" for index in range(300)])


def answer(result):
    return [(fit.model.to_json(), fit.search, fit.held_out) for fit in getattr(result, "fits", [result])]


def killing(process, after):
    killed = []

    def progress(step):
        if step.fraction > after and not killed:
            killed.append(step.fraction)
            process.kill()

    return progress, killed


def test_the_answer_is_the_local_one_and_the_data_goes_once_without_names(machines, sessions, monkeypatch):
    sent, to_frames = [], tcp.to_frames

    async def overheard(*arguments, **named):
        frames = await to_frames(*arguments, **named)
        sent.extend(map(bytes, frames))
        return frames

    monkeypatch.setattr(tcp, "to_frames", overheard)
    found = lm.fit(sessions, cluster=machines.address, **SEARCH)
    wire = b"".join(sent)
    assert answer(found) == answer(lm.fit(sessions, **SEARCH))
    assert wire.count(b"climb") > 10
    assert wire.count(found.best.data.units_for(found.best.model.shape).cells.tobytes()) == 1
    assert b"Secret" not in wire


def test_the_command_uses_both_workers(machines, sessions, cli_json, tmp_path):
    lists = enumerate(sessions.to_lists()[:40])
    rows = [f"{who},{action},{step}" for who, one in lists for step, action in enumerate(one)]
    (log := tmp_path / "log.csv").write_text("\n".join(["learner,action,step", *rows]))
    command = ("fit", log, "--states", 2, "--starts", 32)
    assert cli_json(*command, "--cluster", machines.address)["model"] == cli_json(*command)["model"]
    assert (
        machines.ask_workers(lambda: "learnmap.pipelines.models.kernels.em" in __import__("sys").modules)
        == [True] * 2
    )


def test_the_dashboard_goes_by_its_setting_and_another_version_is_refused(machines, sessions, monkeypatch):
    reporter = SimpleNamespace(progress=lambda *_: None, cancelled=lambda: False)
    run, two = TASKS["clusters"].run, ClusterSettings(kind="chains", fewest=2, most=2)
    local = run(sessions, two, reporter)
    monkeypatch.setenv("LEARNMAP_CLUSTER", machines.address)
    assert run(sessions, two, reporter).data["fits"] == local.data["fits"]
    monkeypatch.setattr(remote, "__version__", "0.0.1")
    with pytest.raises(lm.LearnmapError, match=r"does not have learnmap 0\.0\.1"):
        run(sessions, two, reporter)


def test_a_killed_worker_changes_nothing(machines, sessions):
    progress, killed = killing(machines.workers[0], after=0.2)
    found = lm.fit(sessions, cluster=machines.address, progress=progress, **SEARCH)
    assert killed[0] < 0.8
    assert len(machines.ask_workers(lambda: None)) == 1
    assert answer(found) == answer(lm.fit(sessions, **SEARCH))


def test_losing_every_worker_is_an_error_and_no_endless_wait(machines, sessions, monkeypatch):
    monkeypatch.setattr(remote, "SECONDS_WITHOUT_WORKERS", 0)
    machines.workers[0].kill()
    with pytest.raises(lm.LearnmapError, match="lost all its workers"):
        lm.fit(sessions, cluster=machines.address, progress=killing(machines.workers[1], 0)[0], **SEARCH)
    with pytest.raises(lm.LearnmapError, match="has no workers"):
        lm.fit(sessions, clusters=2, cluster=machines.address)


def test_mistakes(sessions, monkeypatch):
    monkeypatch.setattr(remote, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(lm.LearnmapError, match=f"No Dask scheduler answered at {address}") as refusal:
            lm.fit(sessions, clusters=2, cluster=address)
        assert address not in refusal.value.on_screen
        with pytest.raises(lm.LearnmapError, match="--clusters"):
            lm.fit(sessions, cluster=3)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(lm.LearnmapError, match="pip install distributed"):
            lm.fit(sessions, clusters=2, cluster=address)
