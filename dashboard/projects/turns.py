"""Taking turns at a project, so that of two windows that change it at once neither overwrites the other."""

from filelock import FileLock

from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.opened import digest
from learnmap.dashboard.projects.owned import store


def my_turn(project_id: str) -> FileLock:
    """Returns the lock to hold from reading a setting until writing it. Its holder may take it again."""
    name = f"turn-{digest(store().owner, project_id)[:2]}"  # a few locks, which never need removing
    return FileLock(library().data.root / "locks" / name, fallback_to_soft=False, is_singleton=True)
