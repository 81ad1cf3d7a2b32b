"""Process maps, clusters and group comparisons from the logs of a course.

import learnmap as lm

sessions = lm.read_log("moodle.csv", learners="grades.xlsx").sessions(gap="15min")
lm.markov(sessions)
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from learnmap.api.activity import *  # noqa: F403
    from learnmap.api.inference import *  # noqa: F403
    from learnmap.api.logs import *  # noqa: F403
    from learnmap.api.maps import *  # noqa: F403
    from learnmap.api.methods import *  # noqa: F403
    from learnmap.api.mining import *  # noqa: F403
    from learnmap.api.models import *  # noqa: F403
    from learnmap.api.outcomes import *  # noqa: F403
    from learnmap.api.panels import *  # noqa: F403
    from learnmap.api.patterns import *  # noqa: F403
    from learnmap.api.reports import *  # noqa: F403
    from learnmap.api.tactics import *  # noqa: F403
    from learnmap.api.term import *  # noqa: F403
    from learnmap.api.timelines import *  # noqa: F403

# Git on Windows checks a link out as a small file, so such a clone finds the folders beside this one.
if Path(__file__).with_name("pipelines").is_file():
    __path__.append(str(Path(__file__).parents[1]))  # noqa: F405

from learnmap.pipelines.version import __version__ as __version__  # it needs the path above

# Lightest first: a name costs the imports of its own topic and of those before it.
_TOPICS = (
    "logs",
    "maps",
    "inference",
    "models",
    "activity",
    "tactics",
    "timelines",
    "term",
    "outcomes",
    "panels",
    "mining",
    "patterns",
    "reports",
    "methods",
)


def _topics() -> Iterator[ModuleType]:
    return (import_module(f"learnmap.api.{topic}") for topic in _TOPICS)


def __dir__() -> list[str]:
    return sorted(name for topic in _topics() for name in topic.__all__)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if not name.startswith("_"):
        for topic in _topics():
            if name in topic.__all__:
                return getattr(topic, name)
    raise AttributeError(f"module 'learnmap' has no attribute {name!r}")
