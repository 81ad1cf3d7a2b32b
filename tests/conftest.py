import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from learnmap.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

LONGEST_FIRST = [
    "browser",
    "dashboard",
    "reports",
    "models",
    "test_examples.py",
    "inference",
    "logs",
    "patterns",
]


def pytest_collection_modifyitems(items):
    """A folder stays in one process, where its fixtures are made once. Short ones come last."""
    place = {name: at for at, name in enumerate(LONGEST_FIRST)}
    folder = {item: item.path.relative_to(Path(__file__).parent).parts[0] for item in items}
    items.sort(key=lambda item: place.get(folder[item], len(place)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(folder[item]))


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference values, which is not part of the project."""
    folder = Path(os.environ.get("LEARNMAP_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        skip_outside_ci("The public data is absent: set LEARNMAP_SHARED to its folder.")
    return folder


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture
def cli(capsys):
    """Runs the command line, and returns its exit code, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def cli_json(cli):
    def run(*arguments):
        code, out, err = cli(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return run


@pytest.fixture(scope="session")
def compiled_engine():
    """Fills numba's cache, so that no test of a job has to outwait the worker's first compile."""
    from learnmap.pipelines.models.fitting import warm_up

    warm_up()


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """No test, and no process that one starts, sees the user's projects or settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("LEARNMAP_") and name != "LEARNMAP_SHARED":
                patch.delenv(name)
        patch.setenv("LEARNMAP_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("LEARNMAP_CLASSROOM_HOST", "127.0.0.1")  # no test opens a port to a network
        patch.setenv("LEARNMAP_CLASSROOM_PORT", "0")
        yield


@pytest.fixture
def restart(tmp_path_factory):
    """Gives the dashboard empty caches and these settings, on one data folder for the whole test."""
    from learnmap.dashboard.app import create_app
    from learnmap.dashboard.projects.cache import Library
    from learnmap.dashboard.settings import read_settings

    dashboard, data = create_app(), tmp_path_factory.mktemp("data")

    def start(*, hosted=False, **given):
        dashboard.server.extensions["projects"] = Library(
            read_settings(**{"data": data} | given), hosted=hosted
        )
        return dashboard

    yield start
    dashboard.server.extensions["jobs"].board.clear()


@pytest.fixture
def app(restart, compiled_engine):
    """The dashboard, with no project but the demos. Every test shares its one worker."""
    dashboard = restart()
    # Now, because the end of a browser test kills every thread that began while its server ran.
    dashboard.server.extensions["jobs"].start()
    return dashboard
