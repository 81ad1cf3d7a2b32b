"""A hidden Markov model beside the rules: choosing it, naming its states, and combining the two."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learnmap.pipelines.activity.agreement import Agreement
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.pace import moments_of, paces_of
from learnmap.pipelines.activity.settings_files import microseconds
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import PACE
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.result import Result
from learnmap.pipelines.text.names import quoted

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection

STATE_COUNTS = range(2, 10)
# Leaving each learner out costs learners times events, so a large log is dealt into folds.
MOST_LEFT_OUT_SINGLY, MOST_WORK, FOLDS = 100, 1_000_000, 10
EARLY, EARLY_STEPS = "6min", 10
FEWEST_TO_NAME = 10  # events, for a part of the session to get a name of its own
EVEN_TRUST = 15
PHASES = ("early", "late")
FLATTERY = (
    "Names were proposed from the overlap with the rules, on these same events, so this agreement "
    "flatters the model. It shows how alike the two can be made to look, not that either is right."
)


def fit_options(sessions: Sequences, pace: tuple[str, str]) -> dict[str, Any]:
    """For `fit`: action and pace, with each learner left out in turn."""
    from learnmap.pipelines.models.data.channels import ACTION

    learners = len(np.unique(sessions.learner))
    singly = max(FOLDS, min(MOST_LEFT_OUT_SINGLY, MOST_WORK // len(sessions.codes)))
    return {
        "channels": (ACTION, PACE) if (paces_of(sessions, pace) != MISSING).any() else (ACTION,),
        "pace": pace,
        "folds": None if learners < 2 else "leave-one-out" if learners <= singly else FOLDS,
    }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HiddenActivity(Result):
    """This result sets a hidden Markov model's states beside the states that the rules give."""

    labels: Labels
    selection: "Selection"
    count: int | None = None  # of hidden states, if not the best by `table`
    renamed: tuple[tuple[str, str, str], ...] = ()  # a hidden state, its early name and its late one
    early: str = EARLY
    even_trust: int = EVEN_TRUST  # the events of history at which model and rules weigh the same

    @cached_property
    def table(self) -> pd.DataFrame:
        """Return a row for each number of hidden states.

        `rank` is the mean of its ranks by the three criteria.
        """
        fits = self.selection.fits
        table = pd.DataFrame(
            [(one.held_out, one.aic, one.bic, one.loglik, one.df, one.n) for one in fits],
            pd.Index([len(one.model.states()) for one in fits], name="states"),
            ["held_out", "aic", "bic", "loglik", "df", "n"],
        ).astype({"held_out": float})
        return table.assign(rank=(table[["held_out", "aic", "bic"]] * [-1, 1, 1]).rank().mean(axis="columns"))

    @property
    def best_count(self) -> int:
        """The smaller model wins a tie."""
        return int(self.table["rank"].sort_index().idxmin())

    @cached_property
    def fit(self) -> "Fit":
        """Return the fit with the chosen number of hidden states."""
        count = self.count or self.best_count
        if count not in self.table.index:
            raise LearnmapError(
                f"No model with {count} hidden states was fitted. Choose from {quoted(self.table.index)}."
            )
        return self.selection.fits[self.table.index.get_loc(count)]

    @cached_property
    def path(self) -> NDArray[np.int32]:
        """The most probable hidden state of each event, given its whole session."""
        return self.fit.paths().codes

    @cached_property
    def history(self) -> NDArray[np.int64]:
        """How many events of its session came before each."""
        sessions = self.labels.sessions
        return np.arange(len(sessions.codes)) - np.repeat(sessions.offsets[:-1], sessions.lengths)

    @cached_property
    def phase(self) -> NDArray[np.int64]:
        """Positions in PHASES."""
        if self.labels.sessions.log.clock == "steps":
            return (self.history >= EARLY_STEPS).astype(np.int64)
        times = moments_of(self.labels.sessions)
        elapsed = times - times[np.arange(len(times)) - self.history]
        return (elapsed >= microseconds(self.early)).astype(np.int64)

    @property
    def early_text(self) -> str:
        timeless = self.labels.sessions.log.clock == "steps"
        return f"the first {EARLY_STEPS} events" if timeless else f"the first {self.early}"

    @cached_property
    def proposed(self) -> pd.DataFrame:
        """The activity state that each hidden state overlaps most, early and late in a session."""
        hidden, states, codes = self.fit.model.states(), self.labels.states, self.labels.codes
        overlap = np.zeros((len(hidden), len(PHASES), len(states) + 1), np.int64)
        np.add.at(overlap, (self.path, self.phase, codes), 1)
        overlap = overlap[..., :-1]  # without missing actions
        enough = overlap.sum(axis=2, keepdims=True) >= FEWEST_TO_NAME
        overlap = np.where(enough, overlap, overlap.sum(axis=1, keepdims=True))
        best = np.where(overlap.any(axis=2), overlap.argmax(axis=2), len(states) - 1)
        return pd.DataFrame(np.array(states, object)[best], pd.Index(hidden, name="hidden state"), PHASES)

    @cached_property
    def names(self) -> pd.DataFrame:
        """Return the name of each hidden state, early and late in a session."""
        names = self.proposed.copy()
        for hidden, *both in self.renamed:
            names.loc[hidden] = both
        return names

    def named(self, names: Mapping[str, str | tuple[str, str]]) -> "HiddenActivity":
        """With other names: `{"State 1": "Acting", "State 2": ("Forethought", "Monitoring and Testing")}`."""
        pairs = [(hidden, *([name] * 2 if isinstance(name, str) else name)) for hidden, name in names.items()]
        if unknown := [hidden for hidden in names if hidden not in self.proposed.index]:
            raise LearnmapError(f"There is no {quoted(unknown)}. Choose from {quoted(self.proposed.index)}.")
        if any(len(pair) != 3 or not all(0 < len(name.strip()) <= 100 for name in pair) for pair in pairs):
            raise LearnmapError("Give a hidden state one name or two, each of 1 to 100 characters.")
        given = tuple((hidden, early.strip(), late.strip()) for hidden, early, late in pairs)
        return replace(self, renamed=self.renamed + given)

    def with_states(self, count: int) -> "HiddenActivity":
        """Another of the fitted models, with names proposed afresh."""
        return replace(self, count=count, renamed=())

    @cached_property
    def states(self) -> tuple[str, ...]:
        """Return the rules' states, then any other names."""
        return tuple(dict.fromkeys([*self.labels.states, *self.names.to_numpy().ravel()]))

    @cached_property
    def _name_codes(self) -> NDArray[np.int32]:
        return self.names.map(self.states.index).to_numpy(np.int32)

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """Return the name of each event's hidden state, as a position in `states`."""
        return self._name_codes[self.path, self.phase]

    @cached_property
    def agreement(self) -> Agreement:
        """Return how often the model and the rules give an event the same state."""
        return Agreement.between(self.labels.codes, self.codes, self.states, ("rules", "model"))

    @property
    def unnamed(self) -> tuple[str, ...]:
        """Return the states that the model has no name for, and that the combined estimate leaves to the
        rules.
        """
        return tuple(state for state in self.labels.states if state not in self.names.to_numpy())

    @cached_property
    def combined(self) -> NDArray[np.int32]:
        """A vote, as positions in `states`. The rules weigh history / (history + even_trust).

        The model spreads the rest by its probabilities given the events so far. From `even_trust`
        on it cannot outvote the rules, so only earlier events are scored.
        """
        ruled = self.labels.codes
        open_ = np.flatnonzero((self.history < self.even_trust) & np.isin(ruled, self._name_codes))
        trust = self.history[open_] / (self.history[open_] + self.even_trust)
        probabilities = self.fit.state_probabilities(filtered=True).to_numpy()[open_]
        votes, each = np.zeros((len(open_), len(self.states))), np.arange(len(open_))
        votes[each, ruled[open_]] = trust
        for hidden, by_phase in enumerate(self._name_codes):
            votes[each, by_phase[self.phase[open_]]] += (1 - trust) * probabilities[:, hidden]
        combined = ruled.copy()
        combined[open_] = votes.argmax(axis=1)
        return combined

    @property
    def events(self) -> pd.DataFrame:
        """Return `labels.events`, with the hidden state, its name and the combined estimate."""
        return self.labels.events.assign(
            hidden=pd.Categorical.from_codes(self.path, self.fit.model.states()),
            hidden_name=pd.Categorical.from_codes(self.codes, self.states),
            combined=pd.Categorical.from_codes(self.combined, self.states),
        )

    def __repr__(self) -> str:
        return (
            f"<{self.fit.model.title}, agreeing with the rules on {self.agreement.overall:.0%} of events "
            f"(kappa {self.agreement.kappa:.2f}). {FLATTERY}>"
        )


def hidden_activity(
    labels: Labels,
    *,
    states: int | Iterable[int] = STATE_COUNTS,
    early: str = EARLY,
    even_trust: int = EVEN_TRUST,
    **options: Any,
) -> HiddenActivity:
    """Fit hidden Markov models to the events of `labels`, and set the best beside the rules.

    `early` is how long the early part of a session lasts. Other keywords are those of `fit`.
    """
    from learnmap.pipelines.models.fitting import fit

    microseconds(early)
    counts = [states] if isinstance(states, int) else list(states)
    selection = fit(
        labels.sessions, states=counts, **fit_options(labels.sessions, labels.rules.pace) | options
    )
    return HiddenActivity(labels=labels, selection=selection, early=early, even_trust=even_trust)
