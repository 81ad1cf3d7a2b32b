"""A class through its term: the items that it reached, its weeks, and whom to talk to."""

from datetime import date
from typing import TYPE_CHECKING

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.term import hindsight as checking
from learnmap.pipelines.inference.term.attention import Attention, whom_to_talk_to
from learnmap.pipelines.inference.term.course import Course, course_of
from learnmap.pipelines.inference.term.hindsight import Hindsight
from learnmap.pipelines.inference.term.weeks import Weeks, weekly_states
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Model

__all__ = ["Attention", "Course", "Hindsight", "Weeks", "attention", "course", "hindsight", "weeks"]


def course(log: EventLog | Sequences) -> Course:
    """Return the course's pages, files and quizzes in the order in which the class reached them.

    >>> import learnmap as lm
    >>> lm.course(lm.demo_course()).items["week"].is_monotonic_increasing
    True
    """
    return course_of(_log(log))


def weeks(log: EventLog | Sequences, *, model: "Model | None" = None, seed: int = 0) -> Weeks:
    """Fit a hidden Markov model to the learners' weeks, and return everyone's state in every week.

    With the `model` of another log's weeks, nothing is fitted.

    >>> import learnmap as lm
    >>> lm.weeks(lm.demo_course()).states[:2]
    ('Away', 'Light')
    """
    return weekly_states(_log(log), seed=seed, model=model)


def attention(log: EventLog | Sequences, *, as_of: date | str | None = None) -> Attention:
    """Rank the learners by their need of a word, on the log's last day or with nothing after `as_of`.

    >>> import learnmap as lm
    >>> lm.attention(lm.demo_course(), as_of="2025-09-28").week
    4
    """
    return whom_to_talk_to(_log(log), as_of=as_of)


def hindsight(log: EventLog | Sequences, by: str | None = None, *, below: float | None = None) -> Hindsight:
    """Check each week's ranking of `attention` against who ended with the grade `by` under `below`.

    By default these are the number that looks most like a final grade, and its lowest third.
    """
    return checking.hindsight(_log(log), by, below=below)


def _log(given: EventLog | Sequences) -> EventLog:
    """Every event counts, also those of sessions too short to keep. A selection would mean absences."""
    if isinstance(given, Sequences):
        if given.cut.sessions != len(given):
            raise LearnmapError("This needs whole learners and weeks. Use log.filter() in place of select().")
        return given.log
    return given
