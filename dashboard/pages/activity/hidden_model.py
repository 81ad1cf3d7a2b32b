"""The hidden Markov model of a robot class, under the user's number of states and names."""

from typing import Any

from learnmap.dashboard.analyses import job_of, required
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN


def hidden_job(scope: Scope) -> Job[Any, Any]:
    return job_of(scope, ACTIVITY_HIDDEN)


def required_hidden(scope: Scope) -> HiddenActivity:
    return required(scope, ACTIVITY_HIDDEN)
