"""Every result that labels what learners do, as sequences of its labels. A new kind needs one function."""

from functools import singledispatch

import numpy as np
import pandas as pd

from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.activity_charts import state_colours
from learnmap.pipelines.figures.charts.pattern_plots import natural_order
from learnmap.pipelines.figures.palette import action_colours, cluster_colours
from learnmap.pipelines.figures.term.week_charts import COLOURS
from learnmap.pipelines.figures.timelines.decoded import Decoded
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.inference.term.weeks import Weeks
from learnmap.pipelines.logs.from_labels import NO_ROW, labelled_events, labelled_steps
from learnmap.pipelines.logs.labelling import Labelling
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.stretches import Stretches


@singledispatch
def sequences_of(source: object) -> Sequences:
    raise LearnmapError(
        "This works on sequences. Pass log.sessions(), not the log; or tactics, weekly states, hidden "
        "states, activity states or patterns."
    )


@sequences_of.register
def _tactics(clusters: Clusters) -> Sequences:
    """A learner's sessions are the steps of one sequence."""
    if not clusters.are_tactics:
        raise LearnmapError(
            "Each learner is in one of these clusters, so nobody moves between them. Cluster the sessions."
        )
    sessions, colours = clusters.sequences, cluster_colours(len(clusters.names))
    labelling = Labelling(
        sessions=sessions, noun="tactic", step="session", is_by_learner=True, colours=colours
    )
    return labelled_events(labelling, clusters.codes, clusters.names, sessions.offsets[:-1])


def clusters_of_events(clusters: Clusters) -> Sequences:
    """Return the sessions with every event under its session's cluster, which keeps their length in time."""
    sessions = clusters.sequences
    labelling = Labelling(sessions=sessions, noun="cluster", colours=cluster_colours(len(clusters.names)))
    return labelled_events(labelling, np.repeat(clusters.codes, sessions.lengths), clusters.names)


@sequences_of.register
def _weeks(weeks: Weeks) -> Sequences:
    """A break is missing, as nothing was seen in it."""
    terms, log = weeks.terms, weeks.terms.log
    row, week = np.nonzero(terms.in_term)
    first = np.concatenate([np.full(len(part.cohort.members), part.first) for part in terms.parts])
    steps = {
        "learner": pd.Categorical.from_codes(terms.learners[row], dtype=log.events["learner"].dtype),
        "time": (first[row] + terms.step * week).astype("datetime64[D]").astype("datetime64[us]"),
        "case": 0,
        "row": NO_ROW,
    }
    colours = tuple(COLOURS[state] for state in weeks.states)
    labelling = Labelling(
        sessions=log.sessions_or_days(), noun="state", step=weeks.unit, is_by_learner=True, colours=colours
    )
    codes = np.where(terms.at_work, weeks.codes, MISSING)[row, week]
    return labelled_steps(pd.DataFrame(steps), codes, weeks.states, labelling)


@sequences_of.register
def _hidden_states(states: Decoded) -> Sequences:
    labelling = Labelling(sessions=states.sequences, noun="state", colours=states.colours)
    return labelled_events(labelling, states.path, states.names)


@sequences_of.register(Labels)
@sequences_of.register(HiddenActivity)
def _activity_states(found: Labels | HiddenActivity) -> Sequences:
    sessions = found.sessions if isinstance(found, Labels) else found.labels.sessions
    colours = tuple(state_colours(found.states).values())
    labelling = Labelling(sessions=sessions, noun="state", colours=colours)
    return labelled_events(labelling, found.codes, found.states)


@sequences_of.register(Patterns)
@sequences_of.register(Stretches)
def _patterns(found: Patterns | Stretches) -> Sequences:
    stretches = found if isinstance(found, Stretches) else found.stretches
    sessions, names = stretches.trace.sequences, tuple(natural_order(set(stretches.names)))
    colours = tuple(action_colours(names).values())
    labelling = Labelling(sessions=sessions, noun="pattern", step="stretch", colours=colours)
    codes = stretches.pattern.set_categories(names).codes
    return labelled_events(labelling, codes, names, stretches.windows.start)
