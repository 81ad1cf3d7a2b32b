"""Hidden states of events, by a hidden Markov model."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Chart,
    Map,
    ResultTable,
    Words,
    flat,
    matrix,
)
from learnmap.pipelines.analyses.core.definition import Saved
from learnmap.pipelines.analyses.core.fits import (
    APPLIED,
    ModelSearch,
    fingerprint,
    moves_table,
    renamed,
    search,
)
from learnmap.pipelines.analyses.core.model_methods import Modelling, about_model
from learnmap.pipelines.analyses.core.settings import Named, SavedModel, Seed, Shown
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts import state_charts
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.states import StatesWorth, propose_states, states_worth
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.figures.timelines.decoded import Decoded
    from learnmap.pipelines.models.model import Model
    from learnmap.pipelines.models.parameters import Parameters
    from learnmap.pipelines.models.results.fitted import Fit, Selection

FEWEST_STATES, MOST_STATES, MOST_STARTS = 2, 9, 1_000
INSTEAD = "How learners' weeks differ says more: see the weekly states."
StateCount = Annotated[int, Field(ge=FEWEST_STATES, le=MOST_STATES)]


class StateSettings(Named):
    """Fixed zeros number the states from 1."""

    states: StateCount | None = None  # None tries them all
    channels: tuple[str, ...] = ("action",)
    combine: bool = False
    starts: Annotated[int, Field(ge=1, le=MOST_STARTS)] | None = None
    seed: Seed = 0
    left_to_right: bool = False
    one_start_state: bool = False
    never_moves: tuple[tuple[int, int], ...] = ()
    never_shows: tuple[tuple[int, str], ...] = ()
    grow: bool = True  # False searches every number of states afresh
    model: SavedModel = None
    anyway: Shown[bool] = False  # show the states even if they add nothing to the map
    shown: Shown[StateCount | None] = None  # None takes the proposal
    combine_below: Shown[Annotated[int, Field(ge=0, le=50)]] = 5  # per cent
    view: Shown[Literal["clock", "step", "session"]] = "clock"
    sort: Shown[str] = "similarity"

    @property
    def grows(self) -> bool:
        fixed = self.left_to_right or self.one_start_state or self.never_moves or self.never_shows
        return self.grow and not (self.states or self.starts or fixed)

    def fit_options(self, sessions: Sequences) -> dict[str, Any]:
        passed_on = {"channels", "combine", "starts", "seed", "left_to_right", "one_start_state"}
        return self.model_dump(include=passed_on) | {
            "states": [self.states] if self.states else range(FEWEST_STATES, MOST_STATES + 1),
            "allowed": self._allowed(sessions),
        }

    def _allowed(self, sessions: Sequences) -> "Parameters | None":
        from learnmap.pipelines.models.parameters import Parameters

        if not self.never_moves and not self.never_shows:
            return None
        count = self.states or 0
        numbers = [*np.ravel(self.never_moves), *(state for state, _ in self.never_shows)]
        if not 1 <= min(numbers) <= max(numbers) <= count:
            raise LearnmapError(
                "Fixed zeros need one number of states to try, no lower than any state they name."
            )
        moves, shows = np.ones((count, count)), np.ones((count, len(sessions.actions)))
        for source, target in self.never_moves:
            moves[source - 1, target - 1] = 0
        for state, action in self.never_shows:
            if action not in sessions.actions or self.combine or "action" not in self.channels:
                raise LearnmapError(f"No state can show “{action}” by itself here. Remove that fixed zero.")
            shows[state - 1, sessions.actions.index(action)] = 0
        return Parameters(transitions=moves, emissions={"action": shows} if self.never_shows else None)


@dataclass(frozen=True, eq=False)
class ChosenStates:
    """The models that were tried, under the user's choice of number and names."""

    selection: "Selection"
    settings: StateSettings
    analysis: Analysis

    @cached_property
    def fit(self) -> "Fit":
        chosen = (fit for fit in self.selection.fits if len(fit.model.all_states) == self.settings.shown)
        return next(chosen, None) or self.proposed

    @cached_property
    def proposed(self) -> "Fit":
        return propose_states(self.selection, beat_chain=self.settings.grow)

    @cached_property
    def worth(self) -> StatesWorth:
        return self.analysis.cached((self.fit, "worth"), lambda: states_worth(self.fit, self.selection.chain))

    @property
    def is_shown(self) -> bool:
        """Whether the states add something to the map, or the user has asked for them."""
        own = self.settings
        return bool(own.anyway or own.shown or own.states or self.fit.applied) or self.worth.adds

    @property
    def cautions(self) -> list[str]:
        return [*([] if self.fit.applied or self.worth.adds else [self.worth.reason]), *self.fit.notes]

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.analysis.cached(self.selection, lambda: self.selection.table)

    @property
    def candidates(self) -> pd.DataFrame:
        """The models that were tried, after the plain chain if it sees the same events."""
        tried = self.table.drop(columns=["clusters", "smallest", "crispness", "chain_bic"], errors="ignore")
        tried.insert(0, "model", [f"{count} hidden states" for count in tried["states"]])
        if not (chain := self.selection.chain):
            return tried
        figures = {name: getattr(chain, name) for name in ("loglik", "df", "n", "aic", "bic")}
        plain = {"model": "Plain chain", "states": 0, "converged": True, "starts": 1, "starts_at_best": 1}
        return pd.concat([pd.DataFrame([plain | figures]), tried], ignore_index=True)[tried.columns]

    @property
    def about_number(self) -> str:
        proposed = len(self.proposed.model.all_states)
        return APPLIED if self.fit.applied else state_charts.about_number(self.table, proposed)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.fit)

    @cached_property
    def described(self) -> tuple[str, ...]:
        """The names that learnmap proposes."""
        from learnmap.pipelines.inference.timelines.state_names import state_names

        return state_names(self.fit.model)

    @property
    def names(self) -> tuple[str, ...]:
        return renamed(self.described, self.settings.names)

    @cached_property
    def decoded(self) -> "Decoded":
        from learnmap.pipelines.figures.timelines.decoded import decode

        return self.analysis.cached((self.fit, "decoded"), lambda: decode(self.fit)).named(self.names)


class StateSearch(ModelSearch[StateSettings, ChosenStates]):
    name = "states"
    title = "Hidden states"
    settings = StateSettings

    def search(self, settings: StateSettings, analysis: Analysis) -> "Selection":
        from learnmap.pipelines.models.fitting import ConvergenceWarning

        options = settings.fit_options(analysis.sessions)
        with warnings.catch_warnings():  # the shown model's notes say if it has not converged
            warnings.simplefilter("ignore", ConvergenceWarning)
            return search(analysis.sessions, analysis, **options, grow=settings.grows)

    def saved_model(self, text: str) -> "Model":
        from learnmap.pipelines.inference.term.weekly_states import is_weekly
        from learnmap.pipelines.models.building import model_from_json

        model = model_from_json(text)
        if not model.hidden or model.clusters[1:] or is_weekly(model):
            holds = "weekly states" if is_weekly(model) else "clusters"
            raise LearnmapError(
                f"This saved model holds {holds}, not the states of events. Choose another file."
            )
        return model

    def model_to_save(self, chosen: ChosenStates) -> "Model":
        return replace(chosen.fit.model, state_names=chosen.names)

    def save(self, found: "Selection") -> Saved:
        from learnmap.pipelines.models.similarity.distances import similarity_scores

        # Compiles the sort in the worker, so that the page's first drawing does not wait for it.
        similarity_scores(np.zeros(1, np.int32), np.arange(2))
        return super().save(found)

    def choose(self, found: "Selection", settings: StateSettings, analysis: Analysis) -> ChosenStates:
        return ChosenStates(found, settings, analysis)

    def proposed_names(self, chosen: ChosenStates) -> tuple[str, ...]:
        return chosen.described

    def mixes(self, chosen: ChosenStates) -> pd.DataFrame | None:
        return None if chosen.fit.applied else chosen.fit.model.emissions()

    def fingerprint(self, chosen: ChosenStates) -> str:
        return chosen.fingerprint

    def sentences(self, chosen: ChosenStates, analysis: Analysis) -> list[str]:
        if not chosen.is_shown:
            return [chosen.worth.reason, *[INSTEAD] * (analysis.sessions.log.clock == "calendar")]
        said = [state_charts.about_time(chosen.decoded), chosen.about_number]
        return [*said, *chosen.cautions]

    def as_json(self, chosen: ChosenStates, analysis: Analysis) -> dict[str, Any]:
        names = chosen.names if chosen.is_shown else ()
        holds = chosen.fit.model.emissions().to_dict("records")
        return {
            "sentences": self.sentences(chosen, analysis),
            "states": list(names),
            "verdict": chosen.worth.verdict,
            "emissions": dict(zip(names, holds, strict=False)),
            "candidates": chosen.candidates.to_dict("records"),
            "unseen": chosen.fit.unknown,
        }

    def as_text(self, chosen: ChosenStates, analysis: Analysis) -> Iterator[str]:
        yield from self.sentences(chosen, analysis)
        if chosen.is_shown:
            shares = chosen.decoded.shares_by_learner.mean()
            yield from ("", *(f"{share:4.0%}  {name}" for name, share in shares.items()))
        tried = chosen.candidates[["model", "loglik", "df", "n", "bic"]]
        yield from ("", tried.to_string(index=False, float_format="{:.1f}".format))

    def tables(self, chosen: ChosenStates, analysis: Analysis) -> Iterator[ResultTable]:
        fit, names = chosen.fit, chosen.names
        yield ResultTable("state-models", "The numbers of hidden states that were tried", chosen.candidates)
        moves = moves_table(fit.model.initial(), fit.transitions()).set_axis(names, axis="columns")
        moves = moves.set_axis(["(start)", *names])
        yield matrix("state-transitions", "Transitions of hidden states, from row to column", moves, "from")
        for number, channel in enumerate(fit.model.channels):
            emissions = fit.model.emissions(channel=channel.name).set_axis(names)
            name = f"state-emissions-{number + 1}" if number else "state-emissions"
            yield matrix(name, f"What each hidden state holds, by {channel.name}", emissions, "state")

    def learner_tables(self, chosen: ChosenStates, analysis: Analysis) -> Iterator[ResultTable]:
        states = chosen.decoded
        yield flat("time-in-states", f"Each learner's {states.unit}", states.time_by_learner, "learner")
        yield ResultTable("decoded-states", "Each event's most probable hidden state", states.events())

    def maps(self, chosen: ChosenStates, analysis: Analysis) -> dict[str, Scene]:
        from learnmap.pipelines.figures.maps.state_graph import state_scene

        scene = state_scene(chosen.fit, names=chosen.names, combine_below=chosen.settings.combine_below / 100)
        return {"hidden-states": analysis.arranged(scene, "states")}

    def section(self, chosen: ChosenStates, analysis: Analysis) -> Iterator[Block]:
        lead, *rest = self.sentences(chosen, analysis)
        yield Words(lead, role="lead")
        if rest:
            yield Words(" ".join(rest), role="hint")
        if not chosen.is_shown:
            yield from self.folded(analysis, "state-models")
            return
        about = "A pie shows what learners do in a state. An arrow shows the chance of the next state."
        yield Map(analysis.maps_of(self)["hidden-states"], about=about)
        yield Chart(state_charts.time_by_period_plot(chosen.decoded), "Time in each state")
        yield from self.folded(analysis, "state-models", "state-transitions", "state-emissions")

    def methods(self, chosen: ChosenStates) -> Iterator[str]:
        from learnmap.pipelines.models.results.fitted import Request

        request = Request(seed=chosen.settings.seed, grown=chosen.settings.grows)
        own = chosen.settings.shown == len(chosen.names)
        yield from about_model(
            Modelling(chosen.fit, request, chosen.selection, "analyst" if own else "proposal", decoded=True)
        )


STATES = StateSearch()
