"""The hidden-state model that a scope has now, for this page and for others."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from learnmap.dashboard.jobs import Job, Reporter, Saved, Task
from learnmap.dashboard.jobs.fits import fingerprint, rebuild_fit, run_fit
from learnmap.dashboard.pages.states.choices import StateChoices, StateSearch
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.states import propose_states
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.figures.timelines.decoded import Decoded
    from learnmap.pipelines.models.results.fitted import Fit, Selection


def find_states(sessions: Sequences, search: StateSearch, reporter: Reporter) -> Saved:
    from learnmap.pipelines.models.similarity.distances import similarity_scores

    saved = run_fit(sessions, reporter, **search.fit_options(sessions))
    # Compiles the sort here, so that the page's first drawing does not wait for it.
    similarity_scores(np.zeros(1, np.int32), np.arange(2))
    return saved


FIND_STATES = Task("states", StateSearch, find_states, rebuild_fit)


@dataclass(frozen=True, eq=False)
class CurrentStates:
    scope: Scope
    selection: "Selection"
    fit: "Fit"  # the one that the user chose, or else the proposal

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.fit)

    @cached_property
    def decoded(self) -> "Decoded":
        """Under the user's names for the states."""
        from learnmap.pipelines.figures.timelines.decoded import decode

        decoded = self.scope.cached(("decoded", self.fingerprint), lambda: decode(self.fit))
        names = self.scope.chosen(StateChoices).names.get(self.fingerprint)
        return decoded.named(names) if names else decoded

    @property
    def names(self) -> tuple[str, ...]:
        return self.decoded.states.labels


def states_job(scope: Scope) -> Job[StateSearch, "Selection"]:
    return Job(scope, FIND_STATES, scope.chosen(StateChoices).search)


def current_states(scope: Scope) -> CurrentStates | None:
    """None until hidden states have been found for these sessions and settings. It starts nothing."""
    if (selection := states_job(scope).result()) is None:
        return None
    shown = scope.chosen(StateChoices).shown
    chosen = (fit for fit in selection.fits if len(fit.model.all_states) == shown)
    return CurrentStates(scope, selection, next(chosen, None) or propose_states(selection))


def required_states(scope: Scope) -> CurrentStates:
    """For callbacks, whose page may have outlived its model."""
    if (current := current_states(scope)) is None:
        raise LearnmapError("These hidden states are out of date. Reload the page.")
    return current
