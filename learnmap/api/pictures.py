"""Each result has one main picture, which its `plot()` returns. The dashboard draws the same figures."""

from dataclasses import replace
from functools import singledispatch
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from learnmap.api.drawing import Map, notebook_html, on_paper
from learnmap.api.inference import (
    CentralityComparison,
    CentralityStability,
    Comparison,
    LagAnalysis,
    Reliability,
    Times,
)
from learnmap.api.maps import MarkovMap, save_chart
from learnmap.api.tactics import Clusters, clusters
from learnmap.api.timelines import HiddenStates, hidden_states, index_plot, states_plot, timelines
from learnmap.pipelines.activity.agreement import Agreement
from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts import (
    activity_charts,
    cluster_charts,
    comparison_charts,
    evidence_charts,
    outcome_charts,
    pattern_plots,
)
from learnmap.pipelines.figures.charts.activity_plot import fading_plot
from learnmap.pipelines.figures.charts.conformance_chart import steps_chart
from learnmap.pipelines.figures.charts.forest_plot import forest_plot
from learnmap.pipelines.figures.charts.state_charts import emission_heat_map
from learnmap.pipelines.figures.maps import evidence_figures
from learnmap.pipelines.figures.maps.comparison_maps import pair_scene
from learnmap.pipelines.figures.maps.covariate_maps import effect_scene, scene_at
from learnmap.pipelines.figures.maps.tested_maps import lag_scene, stable_scene
from learnmap.pipelines.figures.state_colours import colours_for_states
from learnmap.pipelines.figures.term import course_charts, week_charts
from learnmap.pipelines.figures.term.attention_chart import attention_chart
from learnmap.pipelines.figures.timelines import sequence_plots
from learnmap.pipelines.figures.timelines.learner_rows import timeline_plot
from learnmap.pipelines.figures.timelines.sections import sectioned_plot
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.comparison.compared_maps import MapPair
from learnmap.pipelines.inference.comparison.differences import ShareComparison, SharePair
from learnmap.pipelines.inference.comparison.groups import Group, Grouping
from learnmap.pipelines.inference.comparison.robustness import Robustness
from learnmap.pipelines.inference.fading import Fading
from learnmap.pipelines.inference.intervals import MapIntervals
from learnmap.pipelines.inference.maps.order import OrderTest
from learnmap.pipelines.inference.maps.structure import Communities, LongRun
from learnmap.pipelines.inference.outcomes.outcomes import Outcomes
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades
from learnmap.pipelines.inference.term.attention import Attention
from learnmap.pipelines.inference.term.course import Course
from learnmap.pipelines.inference.term.hindsight import Hindsight
from learnmap.pipelines.inference.term.weeks import Weeks
from learnmap.pipelines.inference.timelines.rows import Rows
from learnmap.pipelines.mining.conformance import Conformance
from learnmap.pipelines.models.model import Model, Scored
from learnmap.pipelines.models.results.fitted import Selection
from learnmap.pipelines.models.results.scores import Paths
from learnmap.pipelines.models.similarity.sorting import by_start
from learnmap.pipelines.models.varying.result import CovariateFit, Values
from learnmap.pipelines.patterns.against_markov import Worth
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.stretches import Stretches
from learnmap.pipelines.patterns.theory import LineUp
from learnmap.pipelines.result import Result

Cluster = int | str | None


def picture(result: Result, **options: Any) -> Map | Figure:
    drawn = draw(result, **options)
    return on_paper(drawn, result) if isinstance(drawn, Figure) else drawn


def save_picture(drawn: Map | Figure, path: str | PathLike[str], style: dict[str, Any]) -> None:
    if isinstance(drawn, Map):
        drawn.save(Path(path), **style)
    else:
        save_chart(drawn, Path(path), **style)


def in_notebook(result: Result) -> str:
    """Return the result's map as HTML, above what the result says of itself."""
    sentences = getattr(result, "sentences", None) or [repr(result).removeprefix("<").removesuffix(">")]
    return notebook_html([draw(result)], sentences=sentences)


@singledispatch
def draw(result: object, **options: Any) -> Any:
    raise NotImplementedError(f"No picture is registered for {type(result).__name__}.")


# Maps and their evidence

draw.register(MarkovMap, lambda model: Map(model._scene, model.sequences.log))
draw.register(OrderTest, evidence_figures.order_plot)


@draw.register
def _intervals(found: MapIntervals) -> Map:
    return Map(evidence_figures.interval_scene(MarkovMap(found.sequences)._scene, found), found.sequences.log)


@draw.register
def _communities(found: Communities) -> Map:
    return Map(
        evidence_figures.community_scene(MarkovMap(found.sequences)._scene, found), found.sequences.log
    )


@draw.register
def _long_run(found: LongRun) -> Figure:
    return evidence_figures.long_run_bars(found.stationary, MarkovMap(found.sequences).frequencies)


draw.register(LagAnalysis, lambda found: Map(lag_scene(found), found.sequences.log))
draw.register(
    Reliability,
    lambda found: Map(stable_scene(MarkovMap(found.sequences)._scene, found), found.sequences.log),
)
draw.register(CentralityStability, evidence_charts.dropping_plot)
draw.register(Times, evidence_charts.times_plot)

# Groups


@draw.register
def _covariates(fit: CovariateFit, *, contrast: str | None = None, at: Values | None = None) -> Map:
    if at is not None:
        scene = scene_at(fit, at)
        has_level = any(isinstance(value, str) for value in at.values())
        return Map(scene, fit.sequences.log, (scene.title,) if has_level else ())
    scene, chosen = effect_scene(fit, contrast), fit.contrasts[contrast or next(iter(fit.contrasts))]
    return Map(scene, fit.sequences.log, chosen.sides if isinstance(chosen.first, str) else ())


@draw.register
def _outcomes(found: Outcomes, *, measure: str | None = None) -> Figure:
    return outcome_charts.scatter_chart(found, measure) if measure else outcome_charts.measures_chart(found)


draw.register(
    Group,
    lambda group: Map(replace(group.model._scene, title=group.name), group.sequences.log, (group.name,)),
)
draw.register(Grouping, lambda groups: sectioned_plot(groups.sequences, groups.group, groups.names))
draw.register(Comparison, lambda comparison: comparison._difference(comparison.main))
draw.register(
    MapPair, lambda pair: Map(pair_scene(pair, layout=None), pair.first.sequences.log, pair.grouping)
)
draw.register(SharePair, lambda pair: comparison_charts.difference_plot(pair, pair.table))
draw.register(ShareComparison, lambda comparison: draw(comparison.main))
draw.register(CentralityComparison, evidence_charts.centrality_difference_plot)
draw.register(Robustness, comparison_charts.robustness_grid)

# Models

draw.register(Strategies, lambda strategies: cluster_charts.mix_plot(strategies.mix))
draw.register(StrategyGrades, cluster_charts.grades_plot)
draw.register(Fading, fading_plot)


@draw.register
def _model(model: Model, *, cluster: Cluster = None) -> Figure:
    """Without sequences there are no counts for a map, so this draws the probabilities themselves."""
    chosen = model.clusters if cluster is None else [model.clusters[model.position(cluster)]]
    tables = [
        model.emissions(one) if model.hidden else model.transitions(one).add_prefix("After ", axis="index")
        for one in chosen
    ]
    if len(tables) > 1:
        tables = [one.add_prefix(f"{name}: ", axis="index") for name, one in zip(chosen, tables, strict=True)]
    return emission_heat_map(pd.concat(tables))


@draw.register
def _scored(scored: Scored, *, cluster: Cluster = None) -> Map | Figure:
    if scored.model.hidden and (cluster is not None or len(scored.model.clusters) == 1):
        return hidden_states(scored).graph(cluster)
    return _clusters(clusters(scored), cluster=cluster)  # type: ignore[arg-type]


@draw.register
def _clusters(found: Clusters, *, cluster: Cluster = None) -> Map | Figure:
    if cluster is None and len(found.names) > 1:
        return sectioned_plot(found.sequences, found.codes, found.names)
    return found.map(cluster or 0)


@draw.register
def _hidden_states(states: HiddenStates, *, cluster: Cluster = None) -> Map | Figure:
    return index_plot(states) if cluster is None and states.fit.model.clusters[1:] else states.graph(cluster)


@draw.register
def _paths(paths: Paths) -> Figure:
    colours = colours_for_states(paths.states)
    track = Track(title="Hidden states", codes=paths.codes, labels=paths.states, colours=colours)
    rows = Rows(offsets=paths.offsets, order=by_start(paths.codes, paths.offsets))
    return sequence_plots.index_plot([track], rows)


@draw.register
def _selection(selection: Selection) -> Figure:
    table = selection.table
    if "bic" not in table:  # tactics
        values = table.set_index("clusters")["stability"].rename("Stability")
        return cluster_charts.criterion_plot(values, len(selection.best.model.clusters), share=True)
    if table["clusters"].is_unique:
        values = table.set_index("clusters")[selection.criterion].sort_index()
        title = (
            "Held-out log-likelihood" if selection.criterion == "held_out" else selection.criterion.upper()
        )
        return cluster_charts.criterion_plot(values.rename(title), len(selection.best.model.clusters))
    if table["clusters"].nunique() == 1:
        return states_plot(selection)
    return _dots([one.model.title for one in selection.fits], table["bic"], "BIC (lower is better)", ",.0f")


# The term

draw.register(Attention, attention_chart)
draw.register(Hindsight, week_charts.hindsight_chart)


@draw.register
def _course(course: Course, *, by_grade: bool = False, moves: bool = False) -> Figure:
    if by_grade and moves:
        raise LearnmapError("The map of moves is not split by grade. Ask for one of by_grade and moves.")
    if by_grade and course.by_grade is None:
        raise LearnmapError("There are no grades to split by. Give read_log a gradebook as `learners`.")
    return (
        course_charts.moves_chart(course) if moves else course_charts.items_chart(course, by_grade=by_grade)
    )


@draw.register
def _weeks(weeks: Weeks, *, graph: bool = False) -> Map | Figure:
    return (
        Map(week_charts.weeks_scene(weeks), weeks.terms.log) if graph else week_charts.weeks_timeline(weeks)
    )


# Process mining, activity states and patterns

draw.register(Conformance, steps_chart)
draw.register(Agreement, activity_charts.confusion_heat_map)
draw.register(
    Labels, lambda found: timeline_plot(found.sessions, [activity_charts.rules_track(found)], by="step")
)
draw.register(Patterns, pattern_plots.scatter_by_pattern)
draw.register(Stretches, lambda stretches: timelines(stretches.sessions(), by="step"))
draw.register(LineUp, pattern_plots.agreement_heat_map)


@draw.register
def _hidden_activity(hidden: HiddenActivity) -> Figure:
    tracks = activity_charts.hidden_tracks(hidden)
    return activity_charts.with_one_legend(timeline_plot(hidden.labels.sessions, tracks, by="step"))


@draw.register
def _worth(worth: Worth) -> Figure:
    table = worth.table
    return _dots(list(table["model"]), table["held_out_loss"], "Held-out loss (lower is better)", ".3f")


def _dots(labels: list[str], values: pd.Series, title: str, number_format: str) -> Figure:
    table = pd.DataFrame({"value": values, "low": np.nan, "high": np.nan})
    return forest_plot(table, labels, title=title, value="value", reference=None, number_format=number_format)
