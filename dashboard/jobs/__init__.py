"""Long computations, which run in a worker process while the app stays responsive.

A page declares a task at the top level of one of its modules:

    class Training(Settings):  # every setting that the result depends on, as plain values
        epochs: int = 20

    def train(sessions: Sequences, settings: Training, reporter: Reporter) -> Saved:  # in the worker
        reporter.progress(0.5, "Epoch 10 of 20", {"loss": losses})  # raises once the job is cancelled
        return Saved({"loss": losses}, {"weights": weights})  # JSON data and arrays of numbers

    def rebuild(saved: Saved, sessions: Sequences) -> Patterns: ...  # in the server, cached

    TRAIN = Task("patterns", Training, train, rebuild, time_limit=600, sketch=loss_figure)

and then asks for the result, and shows the panel until there is one:

    job = Job(scope, TRAIN, Training(epochs=20))
    if (patterns := job.result()) is None:
        return job_panel(job, "Find patterns", "What this will do.", button="Train")

The panel holds the start button, progress, cancel and failure, and draws the page again when the job
ends. A callback of the page's own may call `job.start()` and `redraw()`. A job is known by its task,
its settings, its sessions and its settings' `used_attributes`, and its result is saved with the project.
Keep what does not change the result, such as names, out of its settings.
`fits.py` runs and rebuilds `lm.fit`.
"""

from learnmap.dashboard.jobs.job import Job
from learnmap.dashboard.jobs.panel import job_panel
from learnmap.dashboard.jobs.task import Reporter, Saved, Settings, Shortcut, Task

__all__ = ["Job", "Reporter", "Saved", "Settings", "Shortcut", "Task", "job_panel"]
