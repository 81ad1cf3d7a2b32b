"""The hidden-state model that a scope has now, for this page and for others."""

from typing import Any

from learnmap.dashboard.analyses import job_of, required, result_of
from learnmap.dashboard.jobs import Job
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.states import STATES, ChosenStates


def states_job(scope: Scope) -> Job[Any, Any]:
    return job_of(scope, STATES)


def current_states(scope: Scope) -> ChosenStates | None:
    """Return None until hidden states have been found for these sessions and settings."""
    return result_of(scope, STATES)


def shown_states(scope: Scope) -> ChosenStates | None:
    """Return the states for another page, which leaves out those that add nothing to the map."""
    return current if (current := current_states(scope)) and current.is_shown else None


def required_states(scope: Scope) -> ChosenStates:
    """Return them for a callback, whose page may have outlived its model."""
    return required(scope, STATES)
