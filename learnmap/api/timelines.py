"""Distances between sequences, and pictures of sequences and hidden states."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from learnmap.api.drawing import Map, notebook_html, on_paper
from learnmap.api.labelled import Labelled, as_sequences, taking_labels
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts import state_charts
from learnmap.pipelines.figures.maps.state_graph import COMBINE_BELOW, state_scene
from learnmap.pipelines.figures.timelines import sequence_plots
from learnmap.pipelines.figures.timelines.decoded import Decoded, decode
from learnmap.pipelines.figures.timelines.learner_rows import Axis, busy_timeline_plot, timeline_plot
from learnmap.pipelines.figures.timelines.tracks import Track, action_track
from learnmap.pipelines.inference.states import propose_states
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.inference.timelines.row_order import SIMILARITY, START, sorted_rows
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.model import Scored
from learnmap.pipelines.models.results.fitted import Selection
from learnmap.pipelines.models.similarity.distances import distances as between
from learnmap.pipelines.result import Result

__all__ = [
    "HiddenStates",
    "distances",
    "distribution_plot",
    "hidden_states",
    "index_plot",
    "states_plot",
    "timelines",
]


@dataclass(frozen=True, eq=False, repr=False)
class HiddenStates(Result):
    """This is a hidden Markov model with its states named and decoded. A notebook shows its graphs."""

    fit: Scored
    _decoded: Decoded
    selection: Selection | None = None  # from which the fit was proposed

    @property
    def names(self) -> tuple[str, ...]:
        """Return the name of each hidden state."""
        return self._decoded.states.labels

    @property
    def events(self) -> pd.DataFrame:
        """Return each event with its state on the most probable path, and that state's probability."""
        return self._decoded.events()

    @property
    def time_by_learner(self) -> pd.DataFrame:
        """Return each learner's time in each state, in minutes or, in a log with no times, in events."""
        return self._decoded.time_by_learner

    @property
    def time_by_period(self) -> pd.DataFrame:
        """Return the class's time in each state for each period of the course."""
        return self._decoded.time_by_period

    def shares_by_group(self, by: str | None = None) -> pd.DataFrame:
        """Return the learners' mean shares of time, for each level or quarter of an attribute."""
        return self._decoded.shares_by_group(by)

    def graph(self, cluster: int | str | None = None, *, combine_below: float = COMBINE_BELOW) -> Map:
        """Draw the states as pies, in which emissions rarer than `combine_below` share a slice."""
        names = self._names_in(cluster)
        return Map(
            state_scene(self.fit, cluster, names=names, combine_below=combine_below), self.fit.sequences.log
        )

    def heat_map(self, cluster: int | str | None = None, *, channel: str | None = None) -> Figure:
        """Draw what each state emits as a heat map."""
        emissions = self.fit.model.emissions(cluster, channel=channel)
        return on_paper(state_charts.emission_heat_map(emissions.set_axis(self._names_in(cluster))), self)

    def group_plot(self, by: str | None = None) -> Figure:
        """Draw `shares_by_group` as a bar for each group."""
        return on_paper(state_charts.time_by_group_plot(self._decoded, by), self)

    def course_plot(self) -> Figure:
        """Draw `time_by_period` as a bar for each period."""
        return on_paper(state_charts.time_by_period_plot(self._decoded), self)

    def _names_in(self, cluster: int | str | None) -> list[str]:
        model = self.fit.model
        position = model.position(cluster)
        first, last = model.shape.first_state[position : position + 2]
        return [name.removeprefix(f"{model.clusters[position]}: ") for name in self.names[first:last]]

    def __repr__(self) -> str:
        return f"<Hidden states: {', '.join(self.names)}>"

    def _repr_html_(self) -> str:
        clusters = self.fit.model.clusters
        return notebook_html(map(self.graph, clusters), titles=clusters if clusters[1:] else ())


def hidden_states(fit: Scored | Selection, names: Sequence[str] | None = None) -> HiddenStates:
    """Decode a fit, or the one among several that `propose_states` takes.

    Without `names`, a state is called after what it emits most.

    >>> import learnmap as lm
    >>> fit = lm.fit(lm.sequences(["aaaaaabbbb"] * 5), states=2)
    >>> lm.hidden_states(fit, names=["Early", "Late"]).events["Hidden state"].value_counts().to_dict()
    {'Early': 30, 'Late': 20}
    """
    fitted = propose_states(fit) if isinstance(fit, Selection) else fit
    if not isinstance(fitted, Scored) or not fitted.model.hidden:
        raise LearnmapError("This needs a model with hidden states, such as lm.fit(sessions, states=3).")
    decoded = decode(fitted)
    selection = fit if isinstance(fit, Selection) else None
    return HiddenStates(fitted, decoded if names is None else decoded.named(names), selection)


def index_plot(source: Labelled, *, sort: str = START) -> Figure:
    """Draw a row for each session or, for tactics and weekly states, for each learner.

    `sort` is "start", "similarity", "first active" or a learners' attribute.
    """
    sequences, tracks = _tracks(source)
    by_learner = sequences.log.labelling and sequences.log.labelling.is_by_learner
    rows = sorted_rows(sequences, tracks[0].codes, per="learner" if by_learner else "session", sort=sort)
    return on_paper(sequence_plots.index_plot(tracks, rows), sequences)


def timelines(
    source: Labelled, *, by: Axis = "clock", sort: str = SIMILARITY, all_days: bool = False
) -> Figure:
    """Draw a row for each learner, by "clock" or by "step". `sort` is as in `index_plot`.

    Stray visits long before or after the course are counted under the axis, and drawn only with `all_days`.
    """
    if isinstance(source, Clusters) and by == "clock":
        from learnmap.pipelines.analyses.core.labelled import clusters_of_events

        source = clusters_of_events(source)
    sequences, tracks = _tracks(source)
    if sequences.log.labelling and sequences.log.labelling.is_by_learner:
        by = "step"  # a session or a week has a start, but no end
    rows = sorted_rows(sequences, tracks[0].codes, per="learner", sort=sort)
    plot = timeline_plot if all_days else busy_timeline_plot
    return on_paper(plot(sequences, tracks, rows, by=by), sequences)


def distribution_plot(source: Labelled, *, cluster: int | str | None = None) -> Figure:
    """Draw the mix of actions, and of any hidden states, at each step of a session.

    With a mixture of hidden Markov models, `cluster` keeps the sessions that most probably belong to it.
    """
    sequences, tracks = _tracks(source)
    if cluster is not None:
        if not isinstance(source, HiddenStates):
            raise LearnmapError("Sequences have no clusters. Pass lm.clusters(fit).members(cluster).")
        members = source.fit.sequence_clusters == source.fit.model.position(cluster)
        if not members.any():
            raise LearnmapError("Nothing belongs to this cluster. Choose another, or fit fewer.")
        tracks = [track.select(np.repeat(members, sequences.lengths)) for track in tracks]
        sequences = sequences.select(members)
    return on_paper(sequence_plots.distribution_plot(tracks, sequences.offsets), sequences)


def states_plot(selection: Selection) -> Figure:
    """Draw BIC and AIC for each number of states that was tried."""
    table = selection.table if isinstance(selection, Selection) else pd.DataFrame()
    if "states" not in table or table["states"].duplicated().any():
        raise LearnmapError("This compares numbers of states. Pass lm.fit(sessions, states=range(2, 10)).")
    return on_paper(
        state_charts.states_plot(table, len(propose_states(selection).model.states(0))), selection
    )


def _tracks(source: Labelled) -> tuple[Sequences, list[Track]]:
    if isinstance(source, HiddenStates):
        return source.fit.sequences, source._decoded.tracks
    if not isinstance(source, Sequences | Result) or not len(sequences := as_sequences(source)):
        raise LearnmapError("There are no sequences to draw. Pass log.sessions(), or lm.hidden_states(fit).")
    return sequences, [action_track(sequences)]


distances = taking_labels(between)
