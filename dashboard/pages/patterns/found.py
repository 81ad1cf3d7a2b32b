"""The job that finds the patterns, and its result under the names that the user gave."""

import hashlib
from dataclasses import replace
from typing import Any

from dash import ALL
from pydantic import Field

from learnmap.dashboard.jobs import Job, Reporter, Saved, Shortcut, Task
from learnmap.dashboard.jobs import Settings as JobSettings
from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.pattern_plots import loss_curve
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.patterns.discovery import PatternProgress, cluster_again, find_patterns
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.settings import Settings
from learnmap.pipelines.patterns.storing import from_parts, to_parts

TIME_LIMIT = 30 * 60
NAMES = {"type": "pattern-name", "cluster": ALL}


class PatternChoices(Choices):
    stored_as = "patterns"

    settings: Settings = Settings()
    clusters_before: int | None = None  # the setting of the latest result, whose network may serve again
    # By the fingerprint of the clusters, so that names never land on those of another training.
    names: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    colour: str = "pattern"
    attribute: str | None = None


class Training(JobSettings):
    settings: Settings


def train(sessions: Sequences, training: Training, reporter: Reporter) -> Saved:
    def report(step: PatternProgress) -> None:
        reporter.progress(step.fraction, step.message, [list(one) for one in step.curve] or None)

    return Saved(*to_parts(find_patterns(sessions, progress=report, **vars(training.settings))))


def rebuild(saved: Saved, sessions: Sequences) -> Patterns:
    return from_parts(saved.data, saved.arrays, sessions)


def same_network(scope: Scope, training: Training) -> Saved | None:
    """The result that the user came from, if it differs in nothing but the number of clusters."""
    settings = replace(training.settings, clusters=scope.chosen(PatternChoices).clusters_before)
    found = Job(scope, TRAIN, Training(settings=settings)).result()
    return None if found is None else Saved(*to_parts(found))


def regroup(earlier: Saved, sessions: Sequences, training: Training, reporter: Reporter) -> Saved:
    found = cluster_again(rebuild(earlier, sessions), sessions, training.settings, reporter.progress)
    return Saved(*to_parts(found))


TRAIN: Task[Training, Patterns] = Task(
    "patterns",
    Training,
    train,
    rebuild,
    time_limit=TIME_LIMIT,
    sketch=loss_curve,
    shortcut=Shortcut(same_network, regroup),
)


def job_of(scope: Scope) -> Job[Training, Patterns]:
    return Job(scope, TRAIN, Training(settings=scope.chosen(PatternChoices).settings))


def fingerprint(patterns: Patterns) -> str:
    return hashlib.blake2b(patterns.model.centroids.tobytes(), digest_size=8).hexdigest()


def patterns_of(scope: Scope) -> Patterns:
    job = job_of(scope)
    if (found := job.result()) is None:
        raise LearnmapError("These patterns are no longer at hand. Reload the page, and find them again.")
    names = scope.chosen(PatternChoices).names.get(fingerprint(found))
    return scope.cached((job.key, names), lambda: found.with_names(names)) if names else found


def names_in(patterns: Patterns, controls: list[dict[str, Any]]) -> tuple[str, ...]:
    """The clusters' names once the controls' values count. An empty one changes nothing."""
    names = patterns.model.names
    given = [(names[one["id"]["cluster"]], (one.get("value") or "").strip()) for one in controls]
    return patterns.model.renamed({old: new for old, new in given if new and new != old}).names


def keep_names(scope: Scope, patterns: Patterns, names: tuple[str, ...] | None) -> None:
    """`None` goes back to the proposed names."""
    others = {
        key: one for key, one in scope.chosen(PatternChoices).names.items() if key != fingerprint(patterns)
    }
    scope.change(PatternChoices, names=others | ({fingerprint(patterns): names} if names else {}))
