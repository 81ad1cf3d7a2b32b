"""The hidden Markov model of a robot class, under the user's number of states and names."""

from typing import Any

from learnmap.dashboard.analyses import job_of, required, result_of
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN


def hidden_job(scope: Scope) -> Job[Any, Any]:
    return job_of(scope, ACTIVITY_HIDDEN)


def required_hidden(scope: Scope) -> HiddenActivity:
    return required(scope, ACTIVITY_HIDDEN)


def current_hidden(scope: Scope) -> HiddenActivity | None:
    """Return None until its job has ended. This starts nothing."""
    return result_of(scope, ACTIVITY_HIDDEN)
