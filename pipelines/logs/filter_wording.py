"""The filters that a log has been through, in words, for a methods text and under a figure."""

from collections.abc import Iterable

from learnmap.pipelines.logs.recipe import Filters
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted


def restrictions(filters: Iterable[Filters]) -> str:
    """Return what the filters keep, as a list within a sentence. It is empty without filters."""
    return ", ".join(limit for one in dict.fromkeys(filters) for limit in _limits(one))


def filter_note(filters: Iterable[Filters]) -> str:
    """Return the sentence by which a figure says that it shows only a part of the log."""
    kept = restrictions(filters)
    return kept and f"Filtered to {kept}."


def _limits(filters: Filters) -> list[str]:
    return [
        *([f"days from {filters.start}"] if filters.start else []),
        *([f"days up to {filters.end}"] if filters.end else []),
        *([counted(len(filters.learners), "chosen learner")] if filters.learners else []),
        *(
            f"learners chosen by {one.column}"
            + f" ({quoted(one.values)})" * bool(one.values)
            + f" from {one.low}" * (one.low is not None)
            + f" up to {one.high}" * (one.high is not None)
            for one in filters.attributes
        ),
    ]
