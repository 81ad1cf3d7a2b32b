"""Tactics, states and patterns, taken wherever sequences of actions are."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.result import Result

Arguments = ParamSpec("Arguments")
Found = TypeVar("Found")
Labelled = Sequences | Result  # sessions, or a result that labels them


def as_sequences(labelled: Labelled) -> Sequences:
    """Return tactics, weekly states, hidden states, activity states or patterns as `Sequences` of labels.

    Tactics and weekly states make one sequence for each learner, and the others one for each session.

    >>> import learnmap as lm
    >>> sessions = lm.sequences(["aa", "bb", "aa", "bb"], learners=["Ann", "Ann", "Ann", "Bo"])
    >>> lm.as_sequences(lm.cluster_sequences(sessions, clusters=2, names=["A", "B"])).to_lists()
    [['A', 'B', 'A'], ['B']]
    """
    if isinstance(labelled, Sequences):
        return labelled
    from learnmap.pipelines.analyses.core.labelled import sequences_of

    return sequences_of(getattr(labelled, "_decoded", labelled))


def taking_labels(
    compute: Callable[Concatenate[Sequences, Arguments], Found],
) -> Callable[Concatenate[Labelled, Arguments], Found]:
    """Let a function of sequences take any labels in their place."""

    @wraps(compute)
    def taking(sequences: Labelled, *arguments: Any, **settings: Any) -> Found:
        return compute(as_sequences(sequences), *arguments, **settings)

    return taking
