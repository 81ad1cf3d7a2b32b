"""What a host does: copy the repository, install requirements.txt alone, and run the Procfile's command."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
import requests

from benchmarks.visiting import ROOT, browser_session, until

NOT_PUSHED = shutil.ignore_patterns(".*", "__pycache__", "build", "dist")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(url, session=None):
    """Whether anything listens there yet."""
    with suppress(requests.ConnectionError):
        return (session or browser_session()).get(url, timeout=180) is not None


@contextmanager
def running(command, log, **options):
    """A command in a process group of its own, which is killed at the end."""
    with log.open("ab") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True, **options)
    try:
        yield psutil.Process(process.pid)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass(frozen=True)
class Host:
    folder: Path

    @property
    def data(self):
        return self.folder / "data"

    @property
    def log(self):
        return self.folder / "log"

    @contextmanager
    def started(self, **variables):
        """Gives the server's process and its address. It has no home folder, and Heroku's variables."""
        app, port = self.folder / "app", free_port()
        environment = {
            "PATH": f"{self.folder / 'venv/bin'}:{os.defpath}",
            "HOME": os.devnull,
            "PORT": str(port),
            "WEB_CONCURRENCY": "17",
            "FORWARDED_ALLOW_IPS": "*",
            "GUNICORN_CMD_ARGS": f"--access-logfile - --bind 127.0.0.1:{port}",
            "LEARNMAP_DATA": str(self.data),
            "LEARNMAP_HOST_MB": "1024",
            "LEARNMAP_REQUESTS_PER_MINUTE": "1000000",
        }
        command = ["sh", "-c", "exec " + (app / "Procfile").read_text().removeprefix("web:")]
        with running(command, self.log, cwd=app, env=environment | variables) as server:
            url = f"http://127.0.0.1:{port}"
            until(lambda: listens(url + "/healthz") or server.status() == psutil.STATUS_ZOMBIE)
            assert server.status() != psutil.STATUS_ZOMBIE, self.log.read_text()
            yield server, url


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    app = shutil.copytree(ROOT, folder / "app", symlinks=True, ignore=NOT_PUSHED)
    for package in app.glob("pipelines/**/__init__.py"):
        package.with_name("__pycache__").touch()  # so that not even root can keep numba's cache there
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    install = [folder / "venv/bin/pip", "install", "--quiet", "--no-compile", "-r", app / "requirements.txt"]
    subprocess.run(install, check=True, env=os.environ | {"PYTHONPATH": ""})
    yield Host(folder)
    shutil.rmtree(folder / "venv")  # pytest keeps the folders of its last runs, and this one is large
