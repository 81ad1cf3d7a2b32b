"""The numbers of an analysis as tables: those of its models, and those of its learners."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.analysis import Analysis
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.timelines.learner_tables import event_table
from learnmap.pipelines.figures.timelines.tracks import steps_of
from learnmap.pipelines.inference.comparison.sentences import largest_first
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.reports.tables import Table

MOST_WIDE_CELLS = 20_000_000
TEST_COLUMNS = ["first", "second", "difference", "low", "high", "p", "q", "significant"]


def model_tables(analysis: Analysis) -> dict[str, Table]:
    makers = (_map, _comparison, _clusters, _states, _others)
    return {table.name: table for maker in makers for table in maker(analysis)}


def learner_tables(analysis: Analysis) -> dict[str, Table]:
    return {table.name: _shuffled(table, analysis) for table in _by_learner(analysis)}


def wide_table(analysis: Analysis) -> Table:
    caption = "Each session's actions, step by step"
    return _shuffled(Table("sequences", caption, wide_sequences(analysis.sessions)), analysis)


def wide_sequences(sessions: Sequences) -> pd.DataFrame:
    """A row for each session, with its actions in T1, T2 and so on, as TraMineR, seqHMM and tna read them.

    A cell is missing where the action is, and after the session's end.
    """
    longest = int(sessions.lengths.max())
    if len(sessions) * longest > MOST_WIDE_CELLS:
        raise LearnmapError(
            f"{len(sessions):,} sessions of up to {longest:,} events make over {MOST_WIDE_CELLS:,} cells. "
            "Set a maximum length for sessions (--max-length), or filter the log."
        )
    grid = np.full((longest, len(sessions)), MISSING, np.int16)
    grid[steps_of(sessions.offsets), np.repeat(np.arange(len(sessions)), sessions.lengths)] = sessions.codes
    kind = pd.CategoricalDtype(sessions.actions)
    steps = {f"T{step}": pd.Categorical.from_codes(codes, dtype=kind) for step, codes in enumerate(grid, 1)}
    learners = sessions.log.learners.index[sessions.learner]
    return pd.DataFrame({"learner": learners, "session": sessions.numbers} | steps)


def _shuffled(table: Table, analysis: Analysis) -> Table:
    """Pseudonyms in the order of the real names would give those away."""
    if not analysis.anonymous:
        return table
    order = np.argsort(pd.factorize(table.frame.iloc[:, 0].astype("str"), sort=True)[0], kind="stable")
    return replace(table, frame=table.frame.iloc[order].reset_index(drop=True))


def _flat(name: str, caption: str, frame: pd.DataFrame, *index: str) -> Table:
    frame = frame.reset_index(names=list(index), allow_duplicates=True)
    return Table(name, caption, frame.rename_axis(columns=None))


def _matrix(name: str, caption: str, frame: pd.DataFrame, index: str) -> Table:
    return replace(_flat(name, caption, frame, index), is_matrix=True)


def _map(analysis: Analysis) -> Iterator[Table]:
    model = analysis.map
    actions = pd.DataFrame({"events": model.frequencies, "initial": model.initial})
    yield _flat("actions", "Each action's events, and its share of sessions' starts", actions, "action")
    caption = "Transition {}, from row to column"
    yield _matrix("transition-probabilities", caption.format("probabilities"), model.probabilities, "from")
    yield _matrix("transition-counts", caption.format("counts"), model.counts, "from")


def _comparison(analysis: Analysis) -> Iterator[Table]:
    if not (analysis.comparison and (shown := analysis.pair)):
        return
    pairs = analysis.comparison.pairs
    rows = [(one.first.name, one.first.size, one.second.name, one.second.size, one.p) for one in pairs]
    columns = ["first", "first learners", "second", "second learners", "p"]
    yield Table("group-tests", "The test of the whole map", pd.DataFrame(rows, columns=columns))
    others = [(f"-{number}", pair) for number, pair in enumerate(pairs, start=1) if pair is not shown]
    for ending, pair in [("", shown), *others]:
        for name, frame, keys in (
            ("transition", pair.edges, ["from", "to"]),
            ("start", pair.initial, ["action"]),
            ("action", pair.frequencies, ["action"]),
        ):
            caption = f"{name.capitalize()}s: {pair.name}, with 95% intervals"
            frame = largest_first(frame)[keys + TEST_COLUMNS].reset_index(drop=True)
            yield Table(f"{name}-differences{ending}", caption, frame)


def _clusters(analysis: Analysis) -> Iterator[Table]:
    if not (analysis.cluster_fits and (clusters := analysis.clusters)):
        return
    fit = clusters.fit
    yield Table("cluster-models", "The numbers of clusters that were tried", analysis.cluster_fits.table)
    yield _flat("cluster-sizes", f"The {clusters.unit}s of each cluster", clusters.sizes, "cluster")
    yield from cluster_tables(clusters)
    if fit.model.design.covariates and len(clusters.names) > 1:
        effects = clusters.effects(analysis.reference).drop(columns="step")
        yield Table("coefficients", f"Log-odds against {clusters.names[analysis.reference]}", effects)
    if strategies := analysis.strategies:
        mix = pd.concat([strategies.sizes, strategies.mix], axis="columns")
        yield _flat(
            "strategies", "Each strategy's learners, and their sessions in each cluster", mix, "strategy"
        )
    if grades := analysis.strategy_grades:
        caption = f"{grades.column} by strategy, where five or more learners have one"
        yield _flat("grades-by-strategy", caption, grades.tested, "strategy")


def cluster_tables(clusters: Clusters) -> Iterator[Table]:
    """Each cluster's transitions, and its emissions if it has hidden states."""
    fit = clusters.fit
    for position, name in enumerate(clusters.names):
        moves = _moves(fit.model.initial(position), fit.transitions(position))
        yield _matrix(f"cluster-{position + 1}-transitions", f"{name}: from row to column", moves, "from")
        if fit.model.hidden:
            emissions = fit.model.emissions(position)
            yield _matrix(f"cluster-{position + 1}-emissions", f"{name}: emissions", emissions, "state")


def _states(analysis: Analysis) -> Iterator[Table]:
    if not (analysis.state_fits and (fit := analysis.state_fit)):
        return
    names = analysis.state_names
    tried = analysis.state_fits.table.drop(columns=["clusters", "smallest", "crispness"])
    yield Table("state-models", "The numbers of hidden states that were tried", tried)
    moves = _moves(fit.model.initial(), fit.transitions()).set_axis(names, axis="columns")
    moves = moves.set_axis(["(start)", *names])
    yield _matrix("state-transitions", "Transitions of hidden states, from row to column", moves, "from")
    for number, channel in enumerate(fit.model.channels):
        emissions = fit.model.emissions(channel=channel.name).set_axis(names)
        name = f"state-emissions-{number + 1}" if number else "state-emissions"
        yield _matrix(name, f"What each hidden state holds, by {channel.name}", emissions, "state")


def _moves(initial: pd.Series, transitions: pd.DataFrame) -> pd.DataFrame:
    """A state that is never left has no data."""
    moves = pd.concat([initial.to_frame("(start)").T, transitions])
    return moves.mask(moves.sum(axis="columns") == 0, axis="index")


def _others(analysis: Analysis) -> Iterator[Table]:
    if labels := analysis.activity:
        yield _flat(
            "activity-shares", "Each activity state's share of events", labels.shares.to_frame(), "state"
        )
    if hidden := analysis.hidden_activity:
        yield _flat("activity-models", "The hidden-state models of activity", hidden.table, "states")
        yield _flat("activity-state-names", "The hidden states' names in a session", hidden.names, "state")
    if patterns := analysis.patterns:
        yield _flat("patterns", "Each pattern's stretches and learners", patterns.table, "pattern")
    if conformance := analysis.conformance:
        yield _flat("intended-steps", "What became of each intended step", conformance.steps, "action")
        yield Table("departures", "Departures from the intended path", conformance.departures)


def _by_learner(analysis: Analysis) -> Iterator[Table]:
    if fading := analysis.fading:
        yield _flat("fallen-off", f"Sessions before and since {fading.since}", fading.table, "learner")
    if clusters := analysis.clusters:
        memberships = clusters.memberships
        memberships.insert(1, "session", clusters.sequences.numbers)
        yield Table("cluster-memberships", "Each session's most probable cluster", memberships)
    if strategies := analysis.strategies:
        mix = pd.concat([strategies.of_learner, strategies.clusters.mix], axis="columns")
        yield _flat(
            "learner-strategies", "Each learner's strategy, and their sessions in each", mix, "learner"
        )
    if states := analysis.decoded:
        yield _flat("time-in-states", f"Each learner's {states.unit}", states.time_by_learner, "learner")
        yield Table("decoded-states", "Each event's most probable hidden state", states.events())
    if labels := analysis.activity:
        events = event_table(labels.sessions).assign(
            State=pd.Categorical.from_codes(labels.codes, labels.states)
        )
        if hidden := analysis.hidden_activity:
            events["Hidden state"] = pd.Categorical.from_codes(hidden.codes, hidden.states)
        yield Table("activity-states", "Each event's activity state", events)
    if patterns := analysis.patterns:
        yield Table("pattern-stretches", "Each stretch's pattern", patterns.stretches.table)
    if conformance := analysis.conformance:
        yield _flat("following", "Who follows the intended path", conformance.learners, "learner")
