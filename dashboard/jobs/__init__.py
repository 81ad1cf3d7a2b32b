"""Long computations, which run in a worker process while the app stays responsive.

An analysis whose definition says `is_job` is made a `Task` by `catalogue_tasks.py`. A page asks for its
result, and shows the panel until there is one:

    if (chosen := result_of(scope, CLUSTERS)) is None:
        return job_panel(job_of(scope, CLUSTERS), "Find clusters", "What this will do.", button="Find")

The panel holds the start button, progress, cancel and failure, and draws the page again when the job
ends. A callback of the page's own may call `job.start()` and `redraw()`. A job is known by its task,
its settings, its sessions and its settings' `used_attributes`, and its result is saved with the project.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from learnmap.dashboard.jobs.task import Reporter, Saved, Settings, Shortcut, Task

if TYPE_CHECKING:
    from learnmap.dashboard.jobs.job import Job
    from learnmap.dashboard.jobs.panel import job_panel

__all__ = ["Job", "Reporter", "Saved", "Settings", "Shortcut", "Task", "job_panel"]
_NEEDING_DASH = {"Job": "job", "job_panel": "panel"}


def __getattr__(name: str) -> Any:
    """Import these late, because the worker imports this package too, and Dash would cost it 40 MB."""
    if name not in _NEEDING_DASH:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_NEEDING_DASH[name]}"), name)
