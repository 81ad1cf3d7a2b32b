"""The job that finds the patterns, and its result under the names that the user gave."""

from dataclasses import replace
from typing import Any

from dash import ALL

from learnmap.dashboard import analyses
from learnmap.dashboard.jobs import Job, Reporter, Saved, Shortcut
from learnmap.dashboard.jobs.task import TASKS
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.patterns import PATTERNS, PatternSettings, fingerprint
from learnmap.pipelines.figures.charts.pattern_plots import loss_curve
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.patterns.discovery import cluster_again
from learnmap.pipelines.patterns.results import Patterns

NAMES = {"type": "pattern-name", "cluster": ALL}


class PatternChoices(Choices):
    """What the page is merely looking at, which no recipe holds."""

    stored_as = "patterns page"

    clusters_before: int | None = None  # the setting of the latest result, whose network may serve again
    names: tuple[str, ...] = ()
    colour: str = "pattern"
    attribute: str | None = None


def same_network(scope: Scope, asked: PatternSettings) -> Saved | None:
    """Return the result that the user came from, if it differs in nothing but the number of clusters."""
    settings = replace(asked.settings, clusters=scope.chosen(PatternChoices).clusters_before)
    found = Job(scope, TRAIN, PatternSettings(settings=settings)).result()
    return None if found is None else PATTERNS.save(found)


def regroup(earlier: Saved, sessions: Sequences, asked: PatternSettings, reporter: Reporter) -> Saved:
    found = PATTERNS.load(earlier, sessions)
    return PATTERNS.save(cluster_again(found, sessions, asked.settings, reporter.progress))


def train(sessions: Sequences, asked: PatternSettings, reporter: Reporter) -> Saved:
    """Run the usual task from this module, which the worker then imports, and so finds the shortcut."""
    return _USUAL.run(sessions, asked, reporter)


_USUAL = TASKS[PATTERNS.name]
TRAIN = replace(_USUAL, run=train, sketch=loss_curve, shortcut=Shortcut(same_network, regroup))


def job_of(scope: Scope) -> Job[PatternSettings, Patterns]:
    return analyses.job_of(scope, PATTERNS)


def patterns_of(scope: Scope) -> Patterns:
    return analyses.required(scope, PATTERNS).patterns


def names_in(patterns: Patterns, controls: list[dict[str, Any]]) -> tuple[str, ...]:
    """The clusters' names once the controls' values count. An empty one changes nothing."""
    names = patterns.model.names
    given = [(names[one["id"]["cluster"]], (one.get("value") or "").strip()) for one in controls]
    return patterns.model.renamed({old: new for old, new in given if new and new != old}).names


def keep_names(scope: Scope, patterns: Patterns, names: tuple[str, ...] | None) -> None:
    """Keep a name for each cluster. No names go back to the proposed ones."""
    analyses.rename(scope, PATTERNS, names or ())
    scope.change(PatternChoices, names=(fingerprint(patterns),) if names else ())
