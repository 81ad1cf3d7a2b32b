"""The Clusters page: the kinds of session or learner that a model finds."""

from learnmap.dashboard.page import Page, Section
from learnmap.dashboard.pages.clusters import covariates, maps, number, sequences, tactics
from learnmap.dashboard.pages.clusters.frame import with_clusters

PAGE = Page(
    "clusters",
    "Tactics",
    "circles",
    (
        Section("", "Maps", with_clusters(maps.render)),
        Section("number", "How many", with_clusters(number.render)),
        Section("sequences", "Sequences", with_clusters(sequences.render)),
        Section("weeks", "By week", with_clusters(tactics.render_weeks)),
        Section("strategies", "Strategies", with_clusters(tactics.render_strategies)),
        Section("covariates", "Who is in which", with_clusters(covariates.render)),
    ),
)
