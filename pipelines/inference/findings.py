"""A class in a few plain sentences. Names are the user's text: escape them for a page.

Counts are stated as they are. Anything that compares is said only when its test supports it.
"""

from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.sentences import about_transitions, without_p
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.report import BLANK
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.phrases import listed

MOST_NAMED = 3
WORTH_TELLING = 0.05  # of a difference in probability
SLIGHT = 0.1  # of an effect


def about_grades(comparison: Comparison) -> str:
    """Return the verdict and the surest difference, if there is one that is more than a trifle."""
    verdict, pair = without_p(comparison.sentences[0]), comparison.main
    if not pair.tested:
        return verdict
    if not any(one.differs for one in comparison.pairs):
        return f"{verdict} A small difference could go unseen."
    surest = about_transitions(pair, pair.edges[pair.edges["difference"].abs() >= WORTH_TELLING])[:1]
    if not surest and size_of(comparison) < SLIGHT:
        return f"{verdict.removesuffix('.')}, but only slightly."
    return " ".join([verdict, *surest, "This shows how they differ, not why."])


def size_of(comparison: Comparison) -> float:
    """Return the largest effect among the pairs that differ reliably, or 0."""
    return max((pair.effect for pair in comparison.pairs if pair.differs and pair.effect > 0), default=0.0)


def never_seen(log: EventLog) -> list[str]:
    """Those in the gradebook whom the log does not know. A row may be unmatched for other reasons, too."""
    rows = log.report.match.only_in_table if log.report.match else ()
    staff = (one.person for one in log.report.staff)
    known = [BLANK, *log.learners.index, *log.identities.to_numpy().ravel(), *staff]
    # Staff and namesakes are in the log, though their rows match no learner.
    seen = {_words(name) for name in known} if rows else set()
    return [name for name in rows if _words(name) not in seen]


def _words(name: object) -> frozenset[str]:
    return frozenset(str(name).casefold().replace(",", " ").split())


def mostly_unmatched(log: EventLog) -> bool:
    return log.report.match is not None and len(never_seen(log)) > len(log.report.match.matched)


def about_never_seen(log: EventLog) -> str:
    """It names people who have no pseudonym, so it is for the owner alone. Empty if there are none."""
    names, match = never_seen(log), log.report.match
    if not names or match is None:
        return ""
    if mostly_unmatched(log):
        return (
            f"Most people in the gradebook ({len(names):,}, against {len(match.matched):,} found) match "
            "nobody in the log, so it cannot tell who never came. It may cover other classes, or write "
            "names differently."
        )
    sentence = (
        f"The gradebook has {counted(len(names), 'name')} that the log does not: {_some(names)}. "
        "They may never have opened the course, or the log may spell them differently."
    )
    if rowless := len(match.only_in_log):
        sentence += f" Check the spelling first: the log has {counted(rowless, 'learner')} with no grades."
    return sentence


def _some(names: list[str]) -> str:
    others = [f"{len(names) - MOST_NAMED:,} more"] if len(names) > MOST_NAMED else []
    return listed([*names[:MOST_NAMED], *others])
