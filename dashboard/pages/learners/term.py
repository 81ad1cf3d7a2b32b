"""One learner's whole term, silences included, and where they stand in their class."""

from dash import html

from learnmap.dashboard.analyses import analysis_of
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card
from learnmap.dashboard.pages.learners.conversations import conversation
from learnmap.dashboard.pages.learners.who import Learner
from learnmap.pipelines.analyses.attention import ATTENTION, visits_of
from learnmap.pipelines.analyses.weeks import WEEKS
from learnmap.pipelines.figures.term.week_charts import learner_weeks
from learnmap.pipelines.inference.term.visits import date_of


def term_card(learner: Learner) -> html.Section | None:
    scope, analysis = learner.scope, analysis_of(learner.scope)
    if (found := analysis.result(ATTENTION)) is None:
        return None
    weeks, reasons = analysis.result(WEEKS), found.learners["reasons"].get(learner.name, ())
    return card(
        html.P(f"On {found.as_of.day} {found.as_of:%B}: {'; '.join(reasons)}.") if reasons else None,
        weeks and chart(learner_weeks(weeks, learner.name, dark=scope.dark), "learner-weeks"),
        conversation(scope, learner.name, found.as_of),
        title="The term",
    )


def whole_term(learner: Learner) -> list[str]:
    """Return the first and the last day of an axis with the learner's events and their cohort's term."""
    visits = visits_of(analysis_of(learner.scope))
    days = visits.day[visits.learner == learner.position].tolist()
    days += [
        day for one in visits.cohorts if learner.position in one.members for day in (one.first, one.last)
    ]
    return [str(date_of(min(days))), str(date_of(max(days) + 1))]
