"""Clusters of sessions or learners, as tactics or by a mixture of chains, and learners' strategies."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.chosen_clusters import ChosenClusters, ClusterSettings
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    Chart,
    Finding,
    Map,
    ResultTable,
    SmallMaps,
    Words,
    flat,
    matrix,
)
from learnmap.pipelines.analyses.core.fits import ModelSearch, moves_table, search
from learnmap.pipelines.analyses.core.model_methods import Modelling, about_model
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts import cluster_charts
from learnmap.pipelines.figures.maps.cluster_maps import cluster_difference_scene, cluster_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.tactics import sentences
from learnmap.pipelines.inference.tactics.clusters import Clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades
from learnmap.pipelines.logs.navigation import navigation_actions
from learnmap.pipelines.logs.wording import counted

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Model
    from learnmap.pipelines.models.results.fitted import Selection

REFERENCES = {
    "Hubert & Arabie, 1985": "Hubert, L., & Arabie, P. (1985). Comparing partitions. Journal of "
    "Classification, 2(1), 193–218."
}


class ClusterSearch(ModelSearch[ClusterSettings, ChosenClusters]):
    name = "clusters"
    title = "Clusters"
    settings = ClusterSettings
    references = REFERENCES

    def question(self, settings: ClusterSettings, analysis: Analysis) -> ClusterSettings:
        return settings.without_shown().settled(analysis.sessions)

    def search(self, settings: ClusterSettings, analysis: Analysis) -> "Selection":
        from learnmap.pipelines.models.tactics.search import find_tactics

        if settings.kind == "chains":
            return search(analysis.sessions, analysis, **settings.fit_options(analysis.sessions))
        return find_tactics(
            analysis.sessions,
            clusters=settings.counts,
            covariates=settings.formula,
            seed=settings.seed,
            progress=lambda step: analysis.reporter.progress(step.fraction, step.message),
            cancel=analysis.reporter.cancelled,
        )

    def saved_model(self, text: str) -> "Model":
        from learnmap.pipelines.models.building import model_from_json

        model = model_from_json(text)
        if model.hidden and not model.clusters[1:]:
            raise LearnmapError("This saved model holds hidden states, not tactics. Choose another file.")
        return model

    def model_to_save(self, chosen: ChosenClusters) -> "Model":
        return replace(chosen.fit.model, cluster_names=chosen.clusters.names)

    def choose(self, found: "Selection", settings: ClusterSettings, analysis: Analysis) -> ChosenClusters:
        return ChosenClusters(found, settings, analysis)

    def proposed_names(self, chosen: ChosenClusters) -> tuple[str, ...]:
        return chosen.described.names

    def mixes(self, chosen: ChosenClusters) -> pd.DataFrame | None:
        if chosen.fit.applied:  # it has its own names
            return None
        found = chosen.described
        actions = found.actions.copy()
        if found.by_purpose:
            working = np.arange(chosen.count) != found.look_ins
            actions.loc[working, list(navigation_actions(found.sequences))] = 0
        return actions.div(actions.sum(axis="columns").clip(1e-9), axis="index")

    def notes(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[str]:
        if chosen.reference != chosen.settings.reference and chosen.settings.covariates:
            yield "The recipe's reference cluster was not found, so odds are against the first."

    def findings(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[Finding]:
        found = chosen.clusters
        # Kinds matter as far as a second one takes up much of the class's work, and is found again.
        shares = np.delete(found.sizes["share"].to_numpy(), [] if found.look_ins is None else found.look_ins)
        second = np.sort([0, *shares])[-2]
        stability = 1 if found.stability is None else max(found.stability, 0)
        yield Finding("Ways of studying", sentences.about_clusters(found), float(second * stability))

    def sentences(self, chosen: ChosenClusters, analysis: Analysis) -> list[str]:
        found = chosen.clusters
        said = [sentences.about_clusters(found), sentences.about_stability(found), *chosen.fit.notes]
        if found.are_tactics and chosen.count > 1:
            said.append(sentences.about_strategies(chosen.strategies))
        if chosen.grades:
            said.append(sentences.about_strategy_grades(chosen.grades))
        return list(filter(None, said))

    def as_json(self, chosen: ChosenClusters, analysis: Analysis) -> dict[str, Any]:
        found = chosen.clusters
        clusters = [
            {"name": name, **profile, "actions": found.actions.loc[name].to_dict()}
            for name, profile in found.profiles.to_dict("index").items()
        ]
        return {
            "sentences": self.sentences(chosen, analysis),
            "clusters": clusters,
            "stability": found.stability,
            "kind": "tactics" if found.by_purpose else "chains",
            "candidates": chosen.selection.table.to_dict("records"),
            "strategies": [
                {"name": name, "learners": size} for name, size in chosen.strategies.sizes.items()
            ],
            "unseen": chosen.fit.unknown,
        }

    def as_text(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[str]:
        yield from self.sentences(chosen, analysis)
        for position, name in enumerate(chosen.clusters.names if chosen.count > 1 else ()):
            yield from ("", name, f"  {_about(chosen.clusters, position, analysis)}")

    def tables(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[ResultTable]:
        found, names = chosen.clusters, chosen.clusters.names
        yield ResultTable("cluster-models", "The numbers of clusters that were tried", chosen.selection.table)
        yield flat("cluster-sizes", f"The {found.unit}s of each cluster", found.profiles, "cluster")
        yield matrix(
            "cluster-actions", "Each action's share of the events of each cluster", found.actions, "cluster"
        )
        yield from cluster_tables(found)
        if chosen.count == 1:
            return
        certainty = chosen.fit.classification.set_axis(names).set_axis(names, axis="columns")
        caption = f"Classification: the mean probability of each cluster, for the {found.unit}s of each row"
        yield matrix("cluster-classification", caption, certainty, "cluster")
        if chosen.has_effects:
            effects = found.effects(chosen.reference).drop(columns="step")
            yield ResultTable("coefficients", f"Log-odds against {names[chosen.reference]}", effects)
        mix = pd.concat([chosen.strategies.sizes, chosen.strategies.mix], axis="columns")
        yield flat(
            "strategies", "Each strategy's learners, and their sessions in each cluster", mix, "strategy"
        )
        if grades := chosen.grades:
            caption = f"{grades.column} by strategy, where five or more learners have one"
            yield flat("grades-by-strategy", caption, grades.tested, "strategy")
            if len(pairs := grades.pairs):
                yield ResultTable("grades-by-pair", f"{grades.column} between every two strategies", pairs)

    def learner_tables(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[ResultTable]:
        memberships = chosen.clusters.memberships
        memberships.insert(1, "session", chosen.clusters.sequences.numbers)
        yield ResultTable("cluster-memberships", "Each session's most probable cluster", memberships)
        if chosen.count > 1:
            mix = pd.concat([chosen.strategies.of_learner, chosen.clusters.mix], axis="columns")
            yield flat(
                "learner-strategies", "Each learner's strategy, and their sessions in each", mix, "learner"
            )

    def maps(self, chosen: ChosenClusters, analysis: Analysis) -> dict[str, Scene]:
        from learnmap.pipelines.figures.maps.state_graph import state_scene

        def scene(position: int) -> Scene:
            if chosen.fit.model.hidden:
                return state_scene(chosen.fit, position)
            if chosen.settings.view == "difference":
                own = cluster_difference_scene(chosen.clusters, position, analysis.map, analysis.class_scene)
            else:
                own = cluster_scene(chosen.clusters, position, analysis.class_scene)
            arranged = analysis.arranged(own, "clusters")
            if chosen.shares_layout:
                return arranged
            return replace(arranged, view=arranged.view.model_copy(update={"positions": {}}))

        return {f"cluster-{position + 1}": scene(position) for position in range(chosen.count)}

    def section(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[Block]:
        found = chosen.clusters
        yield Words(sentences.about_clusters(found), role="lead")
        hints = [chosen.about_number, sentences.about_stability(found), *chosen.fit.notes]
        yield Words(" ".join(filter(None, hints)), role="hint")
        if chosen.count > 1:
            maps = [
                Map(scene, found.names[position], _about(found, position, analysis))
                for position, scene in enumerate(analysis.maps_of(self).values())
            ]
            yield SmallMaps(maps, linked=chosen.shares_layout)
            yield from self.charts(chosen, analysis)
        if grades := chosen.grades:
            yield Words(
                sentences.about_strategy_grades(grades, "strategies" if found.are_tactics else "clusters")
            )
            yield analysis.tables_of(self)["grades-by-strategy"]
        yield from self.folded(
            analysis,
            "cluster-models",
            "cluster-classification",
            "coefficients",
            "strategies",
            "grades-by-pair",
        )

    def charts(self, chosen: ChosenClusters, analysis: Analysis) -> Iterator[Chart]:
        found = chosen.clusters
        with suppress(LearnmapError):  # a log without weeks
            yield Chart(cluster_charts.weekly_plot(found), "Week by week")
        if chosen.has_effects:
            effects = found.effects(chosen.reference)
            about = sentences.about_effects(effects, found.names[chosen.reference])
            yield Chart(cluster_charts.effects_plot(effects), "Who tends to be in which cluster", about)
        if found.are_tactics:
            about = sentences.about_strategies(chosen.strategies)
            yield Chart(cluster_charts.mix_plot(chosen.strategies.mix), "Strategies", about)

    def methods(self, chosen: ChosenClusters) -> Iterator[str]:
        from learnmap.pipelines.models.results.fitted import Request

        request, own = Request(seed=chosen.settings.seed), chosen.settings.count == chosen.count
        yield from about_model(
            Modelling(chosen.fit, request, chosen.selection, "analyst" if own else "proposal")
        )
        if chosen.count > 1:
            yield "The classification table gives each cluster's mean posterior probabilities."
            yield from about_strategies(chosen.strategies)
        if chosen.grades:
            yield from about_grades(chosen.grades)


def _about(found: Clusters, position: int, analysis: Analysis) -> str:
    count, share = found.sizes.iloc[position]
    size = f"{counted(int(count), found.unit)} ({share:.0%})."
    return f"{size} {sentences.about_cluster(found, position, analysis.map)}"


def cluster_tables(clusters: Clusters) -> Iterator[ResultTable]:
    """Yield each cluster's transitions, and its emissions if it has hidden states."""
    fit = clusters.fit
    for position, name in enumerate(clusters.names):
        moves = moves_table(fit.initial(position), fit.transitions(position))
        yield matrix(f"cluster-{position + 1}-transitions", f"{name}: from row to column", moves, "from")
        if fit.model.hidden:
            emissions = fit.model.emissions(position)
            yield matrix(f"cluster-{position + 1}-emissions", f"{name}: emissions", emissions, "state")


def about_strategies(strategies: Strategies) -> Iterator[str]:
    if strategies.clusters.are_tactics:
        yield (
            "Strategies were sought by mixtures in which a learner's number of sessions is log-normal and "
            "their mix of clusters Dirichlet-multinomial."
        )


def about_grades(grades: StrategyGrades) -> Iterator[str]:
    if not np.isnan(grades.p):
        yield f"“{grades.column}” was compared between the strategies by a Kruskal-Wallis test."
        yield "Pairs of strategies had Mann-Whitney tests, with Holm's correction (Holm, 1979)."


CLUSTERS = ClusterSearch()
