"""A tab that shows an analysis once it has a result."""

from collections.abc import Callable, Mapping
from typing import Any

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.parts import notice
from learnmap.dashboard.jobs import job_panel
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.core.analysis import NotRunError
from learnmap.pipelines.analyses.core.definition import AnyDefinition, Definition, Result, definition
from learnmap.pipelines.errors import LearnmapError

MOST_EVENTS_UNASKED = 500_000


def with_result(
    one: Definition[Any, Result], render: Callable[[Scope, Result], Any], about: str = ""
) -> Callable[[Scope], Any]:
    """Wrap `render(scope, result)` for a `Section`.

    Until there is a result, the tab says why the analysis does not apply, or shows the job that it waits
    for, with the text `about`. That job starts by itself unless the log is very large.
    """

    def section(scope: Scope) -> Any:
        analysis = analysis_of(scope)
        try:
            result = analysis.require(one)
        except NotRunError as error:
            # An analysis that needs a job passes on that job's error, which was noted first.
            name = next(name for name, attempt in analysis.attempts.items() if attempt is error)
            job = analysis.job(definition(name))
            if len(scope.sessions.codes) <= MOST_EVENTS_UNASKED or definition(name).is_quick_when_small:
                job.start(asked=False)
            return [job_panel(job, one.title, about, button="Start")]
        except LearnmapError as error:
            return [notice(one.title, error.on_screen)]
        return render(scope, result)

    return section


def started_jobs(scope: Scope, waiting: Mapping[AnyDefinition, str], signal: str | None = None) -> list[Any]:
    """Return a panel with its text for each of these analyses that still needs its job."""
    analysis, panels = analysis_of(scope), []
    for one, text in waiting.items():
        if analysis.result(one) is None and isinstance(analysis.attempts.get(one.name), NotRunError):
            job = analysis.job(one)
            # A user's own model, or a very large log, may take minutes, so it waits for their click.
            is_default = job.settings == one.question(one.settings(), analysis)
            if is_default and len(scope.sessions.codes) <= MOST_EVENTS_UNASKED:
                job.start(asked=False)
            panels.append(job_panel(job, one.title, text, button="Start", signal=signal))
    return panels
