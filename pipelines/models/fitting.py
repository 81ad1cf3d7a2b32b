"""Fitting one model, or choosing among a range of them."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from typing import Any, TypedDict, Unpack, overload

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.pace import DEFAULT_PACE
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.data.channels import ACTION, find_channels
from learnmap.pipelines.models.data.covariates import design_for
from learnmap.pipelines.models.data.dataset import Dataset, Per, Weights, dataset_for, learners_of
from learnmap.pipelines.models.model import Model, Scored
from learnmap.pipelines.models.naming import names_from_members
from learnmap.pipelines.models.parameters import Parameters, flatten, restricted
from learnmap.pipelines.models.results.fitted import CRITERIA, Criterion, Fit, Request, Selection
from learnmap.pipelines.models.results.plain_chain import one_state_loglik, plain_chain
from learnmap.pipelines.models.search.candidates import Candidate, Folds, deal_folds
from learnmap.pipelines.models.search.compiling import warm_up
from learnmap.pipelines.models.search.ladder import Yardsticks, climb_ladder, is_ladder
from learnmap.pipelines.models.search.racing import SearchReport
from learnmap.pipelines.models.search.remote import connected
from learnmap.pipelines.models.search.running import Progress, Runner, Steps
from learnmap.pipelines.models.search.shapes import Counts, shapes_for
from learnmap.pipelines.models.search.starts import flat
from learnmap.pipelines.models.varying.fitting import fit_with_covariates
from learnmap.pipelines.models.varying.result import CovariateFit

MOST_STARTS = 10_000
MOST_STARTING_VALUES = 2e7


class ConvergenceWarning(UserWarning):
    """A search ended before its best start stopped improving, so a better fit may exist."""


class FitOptions(TypedDict, total=False):
    """These are the keywords of `fit` that do not decide whether it returns a `Fit` or a `Selection`."""

    states_per_cluster: Sequence[int] | None
    channels: str | Sequence[str]
    combine: bool
    pace: tuple[str, str]
    covariates: str | None
    per: Per
    weights: Weights
    start: Parameters | None
    allowed: Parameters | None
    left_to_right: bool
    one_start_state: bool
    starts: int | None
    grow: bool
    seed: int
    folds: Folds
    criterion: Criterion | None
    time_limit: float | None
    progress: Callable[[Progress], None] | None
    cancel: Callable[[], bool] | None
    executor: Executor | None
    workers: int | None
    cluster: str | None


@overload
def fit(
    sequences: Sequences,
    *,
    states: int | None = None,
    initial_by: str,
    transitions_by: str | None = None,
    **options: Unpack[FitOptions],
) -> CovariateFit: ...
@overload
def fit(
    sequences: Sequences,
    *,
    states: int | None = None,
    initial_by: None = None,
    transitions_by: str,
    **options: Unpack[FitOptions],
) -> CovariateFit: ...
@overload
def fit(
    sequences: Sequences,
    *,
    clusters: int | None = None,
    states: int | None = None,
    **options: Unpack[FitOptions],
) -> Fit: ...
@overload
def fit(
    sequences: Sequences, *, clusters: Iterable[int], states: Counts = None, **options: Unpack[FitOptions]
) -> Selection: ...
@overload
def fit(
    sequences: Sequences, *, clusters: Counts = None, states: Iterable[int], **options: Unpack[FitOptions]
) -> Selection: ...
@overload
def fit(
    sequences: Sequences, *, clusters: Counts = None, states: Counts = None, **options: Unpack[FitOptions]
) -> Fit | Selection: ...
def fit(
    sequences: Sequences,
    *,
    clusters: Counts = None,
    states: Counts = None,
    states_per_cluster: Sequence[int] | None = None,
    channels: str | Sequence[str] = ACTION,
    combine: bool = False,
    pace: tuple[str, str] = DEFAULT_PACE,
    covariates: str | None = None,
    initial_by: str | None = None,
    transitions_by: str | None = None,
    per: Per = "sequence",
    weights: Weights = None,
    start: Parameters | None = None,
    allowed: Parameters | None = None,
    left_to_right: bool = False,
    one_start_state: bool = False,
    starts: int | None = None,
    grow: bool = False,
    seed: int = 0,
    folds: Folds = None,
    criterion: Criterion | None = None,
    time_limit: float | None = None,
    progress: Callable[[Progress], None] | None = None,
    cancel: Callable[[], bool] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Fit | Selection | CovariateFit:
    """Fit a hidden Markov model (`states`), a mixture of chains (`clusters`) or a mixture of HMMs (both).

    Numbers give a `Fit`. A range or list of either gives a `Selection`. Both have `.best`.
    A fit that did not converge gives a `ConvergenceWarning`.

    states_per_cluster: the hidden states of each cluster, where they differ.
    channels: "action", "pace" or columns of the log; `combine` makes them one alphabet.
    covariates: a formula over the learners' attributes that explains cluster membership.
    initial_by, transitions_by: formulas that explain the starts and moves of one chain or hidden Markov
        model, which gives a `CovariateFit`. They may also name "step", "week" and columns of the log.
    per: whether a cluster belongs to a "sequence" or to a "learner" with all their sequences.
    weights: how many times each sequence counts, or a column of the table of learners.
    start: values for the first start. Its zeros are not fixed; those of `allowed` are.
    starts: run exactly this many to convergence, in place of the default search.
    grow: start each number of states from the one below, and stop where more have stopped gaining.
    folds: also score held-out learners, in this many folds or "leave-one-out", and choose by that.
    time_limit: seconds after which the best fit so far is returned.
    cancel: polled during the search; when it returns true, `Cancelled` is raised.
    executor, workers: where the work runs, and into how many pieces it is cut. Neither changes the answer.
    cluster: the address of a Dask scheduler to run on, such as "tcp://host:8786".

    >>> import learnmap as lm
    >>> lm.fit(lm.sequences(["abab", "baba", "aaaa", "bbbb"]), clusters=2).sizes["count"].tolist()
    [2.0, 2.0]
    """
    criterion = criterion or ("bic" if folds is None else "held_out")
    _check_settings(criterion, folds, seed, time_limit, workers)
    if cluster is not None and executor is not None:
        raise LearnmapError("Give either a cluster or an executor, not both.")
    design = design_for(covariates, learners_of(sequences))
    found = find_channels(sequences, channels, combine=combine, pace=pace)
    shapes = [
        restricted(
            shape, found, allowed=allowed, left_to_right=left_to_right, one_start_state=one_start_state
        )
        for shape in shapes_for(clusters, states, states_per_cluster, found, len(design.terms))
    ]
    if design.covariates and all(len(shape.states) == 1 for shape in shapes):
        raise LearnmapError("Covariates explain cluster membership. Ask for two clusters or more.")
    most = min(MOST_STARTS, int(MOST_STARTING_VALUES / max(shape.size for shape in shapes)))
    if starts is not None and not (isinstance(starts, int) and 1 <= starts <= most):
        raise LearnmapError(f"The number of starts must be from 1 to {most:,} for this model, not {starts}.")
    is_plain = all(one is None for one in (weights, start, folds, clusters, states_per_cluster)) and not grow
    if (initial_by or transitions_by) and not (is_plain and shapes[0].allowed.all() and not shapes[1:]):
        raise LearnmapError(
            "Covariates on starts and transitions take one chain, or one number of hidden states. "
            "Leave out clusters, ranges, weights, folds, starting values and fixed zeros."
        )
    data = dataset_for(sequences, channels=found, design=design, per=per, weights=weights)
    fold_of = np.empty(0, np.int64) if folds is None else deal_folds(data, folds, seed)
    given = [flatten(start or Parameters(), shape, found) for shape in shapes]
    models = [Model(shape=one, vector=flat(one), channels=found, design=design, per=per) for one in shapes]
    if grow and (starts or folds or start or not is_ladder(shapes)):
        raise LearnmapError(
            "Only a plain range of hidden states can grow, such as states=range(2, 10). "
            "Leave out clusters, fixed zeros, starts and folds, or leave out grow."
        )

    with nullcontext() if cluster is None else connected(cluster) as remote:
        warm_up(progress)  # before the clock starts
        runner = Runner(
            executor=remote or executor,
            workers=workers or (remote.threads if remote else os.cpu_count()) or 1,
            progress=progress,
            cancel=cancel,
            check=remote.check if remote else None,
            time_limit=time_limit,
        )
        if initial_by or transitions_by:
            varying = fit_with_covariates(
                sequences,
                shapes[0],
                found,
                initial_by=initial_by,
                transitions_by=transitions_by,
                starts=starts,
                seed=seed,
                runner=runner,
            )
            _warn_of_unconverged([(varying.title, varying.search)])
            return varying
        candidates = [
            Candidate.of(shape, data, given=values, starts=starts, seed=seed)
            for shape, values in zip(shapes, given, strict=True)
        ]
        pooled, numbers = data.pooled_weights(), np.unique(fold_of).tolist()
        searches: list[Steps[Any]] = [candidate.fit(pooled, runner) for candidate in candidates]
        searches += [one.hold_out(data, fold_of, fold, runner) for one in candidates for fold in numbers]
        answers = iter(_grown(models, data, runner, seed) if grow else runner.run(searches))
        seconds, fits = runner.seconds, []
    for model, (vector, report) in zip(models, list(islice(answers, len(models))), strict=False):
        scores = list(islice(answers, len(numbers)))
        fits.append(
            Fit(
                model=replace(model, vector=vector),
                data=data,
                search=replace(report, timed_out=report.timed_out or any(late for _, late in scores)),
                request=Request(seed=seed, folds=folds, from_start=start is not None, grown=grow),
                seconds=seconds,
                held_out=sum(score for score, _ in scores) if scores else None,
            )
        )
    _warn_of_unconverged([(one.model.title, one.search) for one in fits])
    fits = [_named(one) if one.model.clusters[1:] else one for one in fits]
    if isinstance(clusters, Iterable) or isinstance(states, Iterable):
        return Selection(fits=tuple(fits), criterion=criterion, seconds=seconds)
    return fits[0]


def _grown(models: list[Model], data: Dataset, runner: Runner, seed: int) -> list[Any]:
    chain, units = plain_chain(models[0], data), data.units_for(models[-1].shape)
    marks = Yardsticks(
        one_state=one_state_loglik(Scored(model=models[0], data=data)),
        chain_bic=chain.bic if chain else np.inf,
        n=data.n,
    )
    shapes = [model.shape for model in models]
    return climb_ladder(shapes, units, data.pooled_weights(), marks, runner=runner, seed=seed)


def _named(fit: Fit) -> Fit:
    """Return a mixture with its clusters' names in its model, which keeps them for any later log."""
    names = names_from_members(fit.sequences, fit.sequence_clusters, len(fit.model.clusters))
    return replace(fit, model=replace(fit.model, cluster_names=names))


def _warn_of_unconverged(searches: list[tuple[str, SearchReport]]) -> None:
    if unconverged := {title: search for title, search in searches if not search.converged}:
        remedy = (
            "The time limit ended the search. Allow more time."
            if any(one.timed_out for one in unconverged.values())
            else "The best start was still improving. Try fewer clusters or states, or another seed."
        )
        titles = "; ".join(unconverged)
        warnings.warn(f"Did not converge: {titles}. {remedy}", ConvergenceWarning, stacklevel=3)


def _check_settings(
    criterion: str, folds: Folds, seed: int, time_limit: float | None, workers: int | None
) -> None:
    if criterion not in CRITERIA:
        raise LearnmapError(f"“{criterion}” is not a criterion. Choose from {', '.join(CRITERIA)}.")
    if criterion == "held_out" and folds is None:
        raise LearnmapError("To choose by held-out learners, give a number of folds, or leave-one-out.")
    if seed < 0 or (time_limit is not None and not time_limit > 0) or (workers is not None and workers < 1):
        raise LearnmapError(
            "The seed cannot be negative, and the time limit and the workers must be above zero."
        )
