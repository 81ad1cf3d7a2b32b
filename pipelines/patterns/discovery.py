"""From sessions to patterns: train, embed, cluster, project."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.patterns import clustering
from learnmap.pipelines.patterns.against_markov import Round, judge, split_learners
from learnmap.pipelines.patterns.describing import propose_names
from learnmap.pipelines.patterns.inputs import Pace, Singles
from learnmap.pipelines.patterns.model import PatternModel
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.settings import Settings, require_extra
from learnmap.pipelines.patterns.stretches import Stretches
from learnmap.pipelines.patterns.trace import Trace, Windows, trace_of

CLUSTERED, SHOWN, FEWEST_WINDOWS = 15_000, 3_000, 10
# The size of the network for logs of up to so many actions.
DIMENSIONS = {5_000: 16, 40_000: 32}
LARGEST_DEFAULT = 64


@dataclass(frozen=True)
class PatternProgress:
    """This says how far a search for patterns has come, with the curve of its loss so far."""

    fraction: float
    message: str
    curve: tuple[Round, ...]


Listener = Callable[[PatternProgress], None]
Report = Callable[[float, str], None]  # the share that is done, and the present step


def find_patterns(sessions: Sequences, *, progress: Listener | None = None, **settings: Any) -> Patterns:
    """Learn embeddings of windows of actions by predicting the next action, and cluster them.

    `settings` are `preset` ("sized" or "flora"), `window`, `dimensions`, `clusters`, `merge_repeats`,
    `idle` (seconds), `rounds` and `seed`. What is left out is sized to the data.
    """
    chosen = Settings(**settings).with_preset()
    require_extra()
    trace = trace_of(sessions, idle=chosen.idle, merge_repeats=chosen.merge_repeats)
    windows, pieces = _windows(trace, chosen), trace.in_pieces()
    sequences = pieces.sequences
    split = split_learners(sequences, chosen.seed)
    curve: tuple[Round, ...] = ()

    def report(fraction: float, message: str) -> None:
        if progress:
            progress(PatternProgress(fraction, message, curve))

    def report_round(so_far: tuple[Round, ...]) -> None:
        nonlocal curve
        curve = so_far
        report(
            0.6 * len(curve) / (len(curve) + 6), f"Learning to predict the next action: round {len(curve)}"
        )

    report(0, "Preparing the network")
    from threadpoolctl import threadpool_limits

    from learnmap.pipelines.patterns import network, training

    learnt = np.repeat(np.isin(np.arange(len(sequences)), split.learn), sequences.lengths)
    usual = Pace.learnt(sequences.codes[learnt], trace.seconds[learnt], len(sequences.actions))
    pace = usual.of(sequences.codes, trace.seconds)
    sized = next((size for most, size in DIMENSIONS.items() if len(pace) <= most), LARGEST_DEFAULT)
    trained = training.train(
        pieces,
        pace,
        learn=split.learn,
        stop=split.stop,
        dimensions=chosen.dimensions or sized,
        rounds=chosen.rounds,
        seed=chosen.seed,
        report=report_round,
    )
    report(0.6, "Comparing with Markov chains")
    worth = judge(sequences, training.losses(trained, pieces, pace, split.test))
    states = np.concatenate(list(network.mean_states(trained, sequences.codes, pace, windows)))
    centre = states.mean(axis=0)
    embeddings = clustering.unit(states - centre)
    model = PatternModel(
        actions=sequences.actions,
        window=int(windows.length[0]),
        idle=chosen.idle,
        merge_repeats=trace.merged,
        pace=usual,
        weights=network.weights_of(trained),
        centre=centre,
        centroids=embeddings[:0],
        names=(),
        log=sequences.log,
    )
    model, stretches, candidates = _clustered(model, sessions, trace, windows, embeddings, chosen, report)
    report(0.8, "Laying the windows out")
    with threadpool_limits(1):
        points = clustering.project(embeddings[:SHOWN], chosen.seed)
    return Patterns(
        model=model,
        stretches=stretches,
        sample=windows.take(slice(SHOWN)),
        embeddings=embeddings[:SHOWN].copy(),
        points=points,
        curve=curve,
        candidates=candidates,
        worth=worth,
        seed=chosen.seed,
    )


def cluster_again(found: Patterns, sessions: Sequences, settings: Settings, report: Report) -> Patterns:
    """What `find_patterns` gives, without training, when only the number of clusters has changed."""
    chosen, trace = settings.with_preset(), found.trace
    windows = _windows(trace, chosen)
    embeddings = np.concatenate(list(found.model.embed(trace, windows)))
    model, stretches, candidates = _clustered(
        found.model, sessions, trace, windows, embeddings, chosen, report
    )
    return replace(found, model=model, stretches=stretches, candidates=candidates)


def _clustered(
    model: PatternModel,
    sessions: Sequences,
    trace: Trace,
    windows: Windows,
    embeddings: Singles,
    chosen: Settings,
    report: Report,
) -> tuple[PatternModel, Stretches, tuple[clustering.Candidate, ...]]:
    """The model with its centroids and names, the largest cluster first."""
    _check_variety(clustering.distinct_windows(embeddings[:SHOWN]), chosen.clusters)

    import sklearn.cluster  # noqa: F401  loads the thread pool that is limited below
    from threadpoolctl import threadpool_limits

    # Threads would add up k-means' sums in an order of their own, and one seed must give one result.
    with threadpool_limits(1):
        candidates = clustering.candidates(
            embeddings,
            chosen.clusters,
            chosen.seed,
            lambda done: report(0.62 + 0.13 * done, "Finding clusters"),
        )
        count = chosen.clusters or clustering.proposed(candidates)
        centroids = clustering.k_means(embeddings, count, chosen.seed)
    report(0.76, "Labelling the log")
    stretches = replace(model, centroids=centroids, names=()).label(sessions)
    order = np.argsort(-np.bincount(stretches.cluster, minlength=count), kind="stable")
    pace = model.pace.of(trace.sequences.codes, trace.seconds)
    names = tuple(
        propose_names(trace, pace, windows, clustering.nearest(embeddings, centroids[order]), count)
    )
    return (
        replace(model, centroids=centroids[order], names=names),
        replace(stretches, cluster=np.argsort(order)[stretches.cluster], names=names),
        candidates,
    )


def check_trainable(sessions: Sequences, settings: Settings) -> None:
    """Raises at once what `find_patterns` would before it trains."""
    trace = trace_of(sessions, idle=settings.idle, merge_repeats=settings.merge_repeats)
    _windows(trace, settings.with_preset())
    split_learners(trace.sequences, settings.seed)


def _windows(trace: Trace, settings: Settings) -> Windows:
    if np.ptp(trace.sequences.codes) == 0:
        raise LearnmapError(
            "This log has only one kind of action, so no patterns. Choose a finer level of actions."
        )
    window = settings.window or trace.usual_window()
    windows = trace.sliding(window, CLUSTERED, np.random.default_rng(settings.seed))
    if len(windows) < (needed := max(FEWEST_WINDOWS, settings.clusters or 0)):
        raise LearnmapError(
            f"The sessions hold {len(windows)} windows of {window} "
            f"actions, and at least {needed} are needed. "
            "Choose a shorter window, a longer session gap or wider filters."
        )
    return windows


def _check_variety(distinct: int, clusters: int | None) -> None:
    if distinct < 2:
        raise LearnmapError(
            "All windows are alike, so there are no patterns to tell apart. Shorten the window."
        )
    if distinct < (clusters or 0):
        raise LearnmapError(
            f"There are only {distinct} different windows. Ask for no more clusters than that."
        )
