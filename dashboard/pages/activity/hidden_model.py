"""The hidden Markov model of a robot class, under the user's number of states and names."""

from typing import Any

from pydantic import Field

from learnmap.dashboard.analyses import change_settings, job_of, rename, required, result_of
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN


class HiddenChoices(Choices):
    stored_as = "activity hidden states"
    count: int | None = None
    names: dict[str, dict[str, tuple[str, str]]] = Field(default_factory=dict)


def hidden_job(scope: Scope) -> Job[Any, Any]:
    return job_of(scope, ACTIVITY_HIDDEN)


def required_hidden(scope: Scope) -> HiddenActivity:
    if (chosen := scope.chosen(HiddenChoices)) != HiddenChoices():
        scope.choose(HiddenChoices())
        if chosen.count:
            change_settings(scope, ACTIVITY_HIDDEN, count=chosen.count)
        for names in chosen.names.values():
            rename(scope, ACTIVITY_HIDDEN, names)
    return required(scope, ACTIVITY_HIDDEN)


def current_hidden(scope: Scope) -> HiddenActivity | None:
    """Return None until its job has ended. This starts nothing."""
    return result_of(scope, ACTIVITY_HIDDEN)
