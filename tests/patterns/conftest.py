import pytest

import learnmap as lm


@pytest.fixture(scope="session")
def essay():
    return lm.demo_essay().sessions()


@pytest.fixture(scope="session")
def found(essay):
    """The default run, on fewer windows: t-SNE would take most of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("learnmap.pipelines.patterns.discovery.SHOWN", 800)
        return lm.find_patterns(essay)
