"""The hidden Markov model of a robot class, under the user's number of states and names."""

from typing import TYPE_CHECKING

from pydantic import Field

from learnmap.dashboard.jobs import Job, Reporter, Saved, Settings, Task
from learnmap.dashboard.jobs.fits import fingerprint, rebuild_fit, run_fit
from learnmap.dashboard.pages.activity.labelled import labels_key, labels_of, mapping_key, sessions_of
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.activity.hidden import STATE_COUNTS, HiddenActivity, fit_options
from learnmap.pipelines.activity.robot import robot_sessions
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Selection


class Search(Settings):
    mapping: tuple[tuple[str, str], ...]
    pace: tuple[str, str]


def search(sessions: Sequences, settings: Search, reporter: Reporter) -> Saved:
    mapped = robot_sessions(sessions.log, dict(settings.mapping))
    return run_fit(mapped, reporter, states=STATE_COUNTS, **fit_options(mapped, settings.pace))


# The fits are rebuilt here, against the mapped sessions.
SEARCH = Task("activity-hidden", Search, search, lambda saved, _: saved, time_limit=1800)


class HiddenChoices(Choices):
    stored_as = "activity hidden states"
    count: int | None = None
    # By model, because "State 2" of one fit has nothing to do with that of another.
    names: dict[str, dict[str, tuple[str, str]]] = Field(default_factory=dict)


def hidden_job(scope: Scope) -> Job[Search, Saved]:
    return Job(scope, SEARCH, Search(mapping=mapping_key(scope), pace=labels_of(scope).rules.pace))


def required_hidden(scope: Scope) -> HiddenActivity:
    job, chosen = hidden_job(scope), scope.chosen(HiddenChoices)
    if (saved := job.result()) is None:
        raise LearnmapError("The hidden states are no longer there. Reload the page to find them again.")

    def build() -> HiddenActivity:
        selection: Selection = scope.cached(("fits", job.key), lambda: rebuild_fit(saved, sessions_of(scope)))
        hidden = HiddenActivity(labels=labels_of(scope), selection=selection, count=chosen.count)
        return hidden.named(chosen.names.get(fingerprint(hidden.fit), {}))

    return scope.cached((job.key, labels_key(scope), chosen.model_dump_json()), build)


def current_hidden(scope: Scope) -> HiddenActivity | None:
    """None until its job has ended. It starts nothing."""
    return None if hidden_job(scope).result() is None else required_hidden(scope)
