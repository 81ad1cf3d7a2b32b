"""A learner's study tactics, from the Tactics page's current clusters."""

from typing import Any

import pandas as pd

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, columns, folded, link_button, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.clusters.current import found_clusters
from learnmap.dashboard.pages.learners.who import Learner
from learnmap.pipelines.figures.charts.cluster_charts import mix_plot, weekly_plot


def tactics_card(learner: Learner) -> Any:
    scope = learner.scope
    if (found := found_clusters(scope)) is None:
        about = "Tactics are kinds of session. Theirs show here once the Tactics page has found them."
        return card(
            row(link_button("Find the tactics", scope.link("/clusters"))), title="Tactics", about=about
        )
    clusters = found.clusters
    if found.count == 1:
        return None
    if learner.name not in clusters.mix.index:
        return card(title="Tactics", about="This learner lacks a covariate, so the clusters leave them out.")
    own = clusters.mix.loc[learner.name]
    if not clusters.are_tactics:
        chance = clusters.fit.posterior.iloc[clusters.fit.data.learner == learner.position].to_numpy().max()
        return card(title="Cluster", about=f"Most likely in “{own.idxmax()}”, with probability {chance:.2f}.")
    both = pd.DataFrame([own, clusters.mix.sum()], ["This learner", "The class"])
    figures = [chart(mix_plot(both, dark=scope.dark), "learner-tactics")]
    numbers = both.reset_index(names="Sessions of", allow_duplicates=True)
    if scope.whole.clock == "calendar":
        weeks = clusters.by_week.loc[learner.name]
        by_week = weekly_plot(clusters, learner.name, height=130, dark=scope.dark)
        figures.append(chart(by_week, "learner-tactics-by-week"))
        numbers = weeks.reset_index(names="Week", allow_duplicates=True)
    return card(
        columns(*figures),
        folded("As a table", table(numbers, "learner-tactics")),
        title="Tactics",
        about=f"Their commonest kind of session is “{own.idxmax()}”: {own.max():,} of {own.sum():,}.",
    )
