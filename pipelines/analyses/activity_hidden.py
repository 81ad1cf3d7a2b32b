"""A second opinion on a robot log's activity states, from a hidden Markov model."""

from collections.abc import Iterator

import pandas as pd
from pydantic import Field

from learnmap.pipelines.activity.hidden import FLATTERY, STATE_COUNTS, HiddenActivity, fit_options
from learnmap.pipelines.activity.sentences import about_choice, about_hidden
from learnmap.pipelines.analyses.activity import ACTIVITY, ActivitySettings
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Chart,
    ResultTable,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.fits import fingerprint, loaded_fits, saved_fits, search
from learnmap.pipelines.analyses.core.settings import Seed, Settings, Shown
from learnmap.pipelines.figures.charts.activity_charts import confusion_heat_map
from learnmap.pipelines.logs.sequences import Sequences


class HiddenActivitySettings(Settings):
    seed: Seed = 0
    count: Shown[int | None] = None
    # By a hidden state's number and the activity states that are proposed for it, early and late.
    names: Shown[dict[str, tuple[str, str]]] = Field(default_factory=dict)


class Observed(Settings):
    """All that the model takes from the activity states. It outlives a change to the rules."""

    mapping: tuple[tuple[str, str], ...]
    pace: tuple[str, str]
    seed: Seed = 0


class ActivityHidden(Definition[HiddenActivitySettings, HiddenActivity]):
    """What it finds stays in the stored form, since only `choose` has the robot actions to apply it to."""

    name = "activity-hidden"
    title = "A second opinion, without rules"
    called = "the hidden states of activity"
    part_of = ACTIVITY.title
    settings = HiddenActivitySettings
    question_type = Observed
    always = False
    is_job = True
    time_limit = 1800
    result_type = HiddenActivity

    def question(self, settings: HiddenActivitySettings, analysis: Analysis) -> Observed:
        mapping = tuple(sorted(analysis.settings(ACTIVITY).mapping.items()))
        return Observed(mapping=mapping, pace=analysis.require(ACTIVITY).rules.pace, seed=settings.seed)

    def run(self, settings: Observed, analysis: Analysis) -> Saved:
        if ACTIVITY.name in analysis.plan.tables:
            sessions = analysis.require(ACTIVITY).sessions
        else:  # a job, which is not given the rules
            sessions = ACTIVITY.sessions(ActivitySettings(mapping=dict(settings.mapping)), analysis)
        return saved_fits(
            search(
                sessions,
                analysis,
                states=STATE_COUNTS,
                seed=settings.seed,
                **fit_options(sessions, settings.pace),
            )
        )

    def save(self, found: Saved) -> Saved:
        return found

    def load(self, saved: Saved, sessions: Sequences) -> Saved:
        return saved

    def choose(self, found: Saved, settings: HiddenActivitySettings, analysis: Analysis) -> HiddenActivity:
        labels = analysis.require(ACTIVITY)
        fits = analysis.cached(found, lambda: loaded_fits(found, labels.sessions))
        hidden = analysis.cached(
            (fits, labels, settings.count),
            lambda: HiddenActivity(labels=labels, selection=fits, count=settings.count),
        )
        states = zip(hidden.proposed.index, self.proposed_names(hidden), strict=True)
        names = {state: settings.names[key] for state, key in states if key in settings.names}
        return analysis.cached((hidden, *names.items()), lambda: hidden.named(names)) if names else hidden

    def proposed_names(self, hidden: HiddenActivity) -> tuple[str, ...]:
        return tuple(f"{state}: {early}, {late}" for state, early, late in hidden.proposed.itertuples())

    def mixes(self, hidden: HiddenActivity) -> pd.DataFrame:
        return hidden.fit.model.emissions()

    def fingerprint(self, hidden: HiddenActivity) -> str:
        return fingerprint(hidden.fit)

    def sentences(self, hidden: HiddenActivity, analysis: Analysis) -> list[str]:
        return [about_hidden(hidden), FLATTERY]

    def tables(self, hidden: HiddenActivity, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("activity-models", "The hidden-state models of activity", hidden.table, "states")
        yield flat("activity-state-names", "The hidden states' names in a session", hidden.names, "state")

    def charts(self, hidden: HiddenActivity, analysis: Analysis) -> Iterator[Chart]:
        yield Chart(confusion_heat_map(hidden.agreement), "Where the two agree")

    def methods(self, hidden: HiddenActivity) -> Iterator[str]:
        yield f"They were set beside a hidden Markov model (Rabiner, 1989) of {len(hidden.names)} states."
        if len(hidden.table) > 1:
            yield f"Of the numbers of states tried, {about_choice(hidden)}"


ACTIVITY_HIDDEN = ActivityHidden()
