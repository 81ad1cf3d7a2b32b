import pytest

from learnmap.pipelines.logs.files.pm4py_extra import load_pm4py


@pytest.fixture(scope="session")
def pm4py():
    return load_pm4py("This test")
