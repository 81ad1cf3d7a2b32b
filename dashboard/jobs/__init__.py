"""Long computations, which run in a worker process while the app stays responsive.

An analysis whose definition says `is_job` is made a `Task` by `dashboard/analyses.py`. A page asks for its
result, and shows the panel until there is one:

    if (chosen := result_of(scope, CLUSTERS)) is None:
        return job_panel(job_of(scope, CLUSTERS), "Find clusters", "What this will do.", button="Find")

The panel holds the start button, progress, cancel and failure, and draws the page again when the job
ends. A callback of the page's own may call `job.start()` and `redraw()`. A job is known by its task,
its settings, its sessions and its settings' `used_attributes`, and its result is saved with the project.
"""

from learnmap.dashboard.jobs.job import Job
from learnmap.dashboard.jobs.panel import job_panel
from learnmap.dashboard.jobs.task import Reporter, Saved, Settings, Shortcut, Task

__all__ = ["Job", "Reporter", "Saved", "Settings", "Shortcut", "Task", "job_panel"]
