"""The fixed list of analyses. It holds only names, so that reading a log imports none of them."""

# In the report's order. "two-words" is defined by TWO_WORDS in pipelines/analyses/two_words.py.
ANALYSES = (
    "attention",
    "hindsight",
    "course",
    "weeks",
    "map",
    "intervals",
    "reliability",
    "centralities",
    "centrality-stability",
    "lag",
    "covariates",
    "times",
    "outcomes",
    "compare",
    "paths",
    "robustness",
    "time-differences",
    "centrality-differences",
    "clusters",
    "matching",
    "states",
    "timelines",
    "fading",
    "activity",
    "activity-hidden",
    "patterns",
    "labels",
    "flowchart",
    "conformance",
)

# Where a recipe holds the settings of each.
RECIPE_TABLES = {name: name for name in ANALYSES} | {
    "activity-hidden": "activity.hidden",
    "conformance": "intended",
}

# The keys of a recipe that do not say how its log is read.
PLAN_KEYS = frozenset(
    {"maps", "figures", "shown", *(table.split(".")[0] for table in RECIPE_TABLES.values())}
)
