"""What goes with grades, or with any other outcome."""

from collections.abc import Sequence

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.plan import Plan
from learnmap.pipelines.analyses.outcomes import OUTCOMES
from learnmap.pipelines.inference.outcomes.outcomes import Outcomes
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import Sequences

__all__ = ["Outcomes", "outcomes"]


def outcomes(
    sessions: Sequences | EventLog,
    by: str | None = None,
    *,
    unit: str | None = None,
    within: str | None = None,
    adjust: str | Sequence[str] = (),
    seed: int = 0,
) -> Outcomes:
    """Correlate measures of how each learner studied with the attribute `by`, by default the final grade.

    `unit` names teams that count once, `within` cohorts that are ranked apart, and `adjust` attributes, or
    "activity", that are held constant. The default tactics and weekly states are among the measures.

    >>> import learnmap as lm
    >>> found = lm.outcomes(lm.demo_course())
    >>> bool(found.measures.loc["Active days", "significant"])
    True
    """
    if isinstance(sessions, EventLog):
        sessions = sessions.sessions_or_days()
    held = (adjust,) if isinstance(adjust, str) else tuple(adjust)
    plan = Plan().asking(OUTCOMES, by=by, unit=unit, within=within, adjust=held).seeded(seed)
    return Analysis(sessions=sessions, plan=plan).require(OUTCOMES)
