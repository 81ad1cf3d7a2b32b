"""Why a number of clusters is proposed, and how sure the model is of its clusters."""

from typing import Any

import pandas as pd
from dash import html

from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, hint, lead, row
from learnmap.dashboard.components.table import table
from learnmap.dashboard.components.whole_table import csv_download
from learnmap.dashboard.pages.clusters.current import Found, shown_clusters
from learnmap.dashboard.pages.clusters.frame import count_switch
from learnmap.pipelines.figures.charts.cluster_charts import criterion_plot

CRITERIA = {  # the usual name, a plain one, and what it means
    "bic": (
        "BIC",
        "Fit for its size",
        "Misfit, plus a penalty for complexity, known as BIC. Lower is better.",
    ),
    "held_out": (
        "Held-out log-likelihood",
        "Prediction",
        "How well unseen learners are predicted. Higher is better.",
    ),
    "stability": (
        "Adjusted Rand index",
        "Stability",
        "How well random halves of the class agree. 80% is good. It is measured where the kinds differ.",
    ),
    "difference": ("Difference", "The two most alike", "How much they differ, in purpose or in order."),
    "smallest": (
        "Smallest cluster",
        "Smallest cluster",
        "Its share of the whole. A tiny cluster is seldom of use.",
    ),
    "crispness": ("Crispness", "Sureness", "How sure the model is, on average, of where each belongs."),
}
TITLES = {name: title for name, (title, *_) in CRITERIA.items()} | {
    "clusters": "Clusters",
    "by": "Told apart by",
    "distinct": "Distinct",
    "states": "Hidden states",
    "loglik": "Log-likelihood",
    "aic": "AIC",
    "converged": "Converged",
    "starts": "Starts",
    "starts_at_best": "Starts at best",
}

memberships_button = csv_download(
    "memberships", lambda scope: shown_clusters(scope).clusters.memberships, "Who is in which (CSV)"
)


def render(found: Found) -> list[Any]:
    clusters, candidates = found.clusters, found.table
    if "stability" in candidates:  # a single kind has nothing to agree on
        candidates = candidates.assign(
            stability=candidates["stability"].where(candidates["difference"].notna())
        )
    plots = [
        card(
            chart(
                criterion_plot(
                    candidates[name].rename(axis),
                    found.count,
                    share=name not in ("bic", "held_out"),
                    dark=found.scope.dark,
                ),
                f"clusters-{name}",
            ),
            title=title,
            about=about,
        )
        for name, (axis, title, about) in CRITERIA.items()
        if name in candidates and candidates[name].notna().any() and len(candidates) > 1
    ]
    classification = clusters.named(clusters.fit.classification)
    sizes = clusters.sizes.set_axis([f"{clusters.unit.capitalize()}s", "Share"], axis="columns")
    return [
        lead(found.about_number),
        row(count_switch(found)),
        html.Div(plots, className="criteria"),
        card(
            table(
                pd.concat([sizes, classification], axis="columns").reset_index(
                    names="Most probable cluster", allow_duplicates=True
                ),
                "classification",
                rows_shown=12,
            ),
            row(memberships_button()),
            title="Classification table",
            about=f"For the {clusters.unit}s placed in each row's cluster, their mean probability of "
            "each column's. Values near 1 on the diagonal mean that the clusters are well apart.",
        ),
        card(
            folded(
                "Every model that was tried",
                table(candidates.reset_index().rename(columns=TITLES), "candidates", rows_shown=12),
                *map(hint, clusters.fit.notes),
            )
        ),
    ]
