"""Finding tactics: grow them, keep those that are distinct, and see whether halves of the class agree."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.navigation import navigation_actions
from learnmap.pipelines.logs.pace import DEFAULT_PACE
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.models.data.channels import ACTION, find_channels
from learnmap.pipelines.models.data.covariates import design_for, whitening
from learnmap.pipelines.models.data.dataset import dataset_for, learners_of
from learnmap.pipelines.models.kernels.em import Climbs, climb
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.results.fitted import Request
from learnmap.pipelines.models.search.compiling import warm_up
from learnmap.pipelines.models.search.racing import CONVERGED
from learnmap.pipelines.models.search.running import Progress, Runner, Steps
from learnmap.pipelines.models.tactics.distinctness import Distinctness
from learnmap.pipelines.models.tactics.growing import Grown, TacticGround
from learnmap.pipelines.models.tactics.model import (
    Soundness,
    TacticData,
    TacticFit,
    TacticModel,
    TacticSelection,
)
from learnmap.pipelines.models.tactics.traits import Tallies, Traits
from learnmap.pipelines.models.vector import coefficients, normalised

MOST_TACTICS = 12
CLUSTERS = range(1, 9)
SMALLEST_SHARE, FEWEST_SESSIONS = 0.03, 5
FEWEST_LOOK_INS = 0.02  # fewer get no cluster of their own
SAMPLED_SESSIONS, SAMPLED_COUNTS = 6_000, 100_000
PATIENCE = 2  # two tactics can be a blur where three are distinct
REFINES = 0.9
SPLITS = 5
FEWEST_TO_HALVE = 6  # learners; with fewer, their sessions are halved


def find_tactics(
    sessions: Sequences,
    *,
    clusters: Iterable[int] = CLUSTERS,
    covariates: str | None = None,
    seed: int = 0,
    progress: Callable[[Progress], None] | None = None,
    cancel: Callable[[], bool] | None = None,
) -> TacticSelection:
    """Fit a model of tactics for each number of `clusters`, in which look-ins count as one."""
    counts = sorted(set(clusters))
    if not counts or not all(
        isinstance(one, int | np.integer) and 1 <= one <= MOST_TACTICS for one in counts
    ):
        raise LearnmapError(f"The number of tactics must be a whole number from 1 to {MOST_TACTICS}.")
    if seed < 0:
        raise LearnmapError("The seed cannot be negative.")
    design = design_for(covariates, learners_of(sessions))
    channels = find_channels(sessions, ACTION, combine=False, pace=DEFAULT_PACE)
    plain = dataset_for(sessions, channels=channels, design=design, per="sequence", weights=None)
    data = TacticData.of(plain, _traits(plain.sequences))
    look_ins = float(data.tallies.look_in[data.kind].mean())
    apart = look_ins >= FEWEST_LOOK_INS
    warm_up(progress)
    runner = Runner(progress=progress, cancel=cancel)
    sample = Sample.of(data, seed)
    wanted = [max(count - apart, 1) for count in counts]
    grown, soundness = _search(sample, wanted, runner)

    fits = []
    for count, tactics in zip(counts, wanted, strict=True):
        one, added = grown[tactics - 1], count > tactics
        shape = data.traits.shape(count, manner=one.manner)
        vector = normalised(shape, _with_look_ins(one, look_ins, added=added))
        model = TacticModel(
            shape=shape, vector=vector, channels=channels, design=design, per="sequence", traits=data.traits
        )
        fits.append(
            TacticFit(
                model=_with_covariates(model, data) if covariates is not None else model,
                data=data,
                search=replace(one.report, sampled=sample.partial),
                request=Request(seed=seed),
                seconds=runner.seconds,
                soundness=soundness[tactics - 1],
            )
        )
    return TacticSelection(fits=tuple(fits), criterion="bic", seconds=runner.seconds)


def _traits(sessions: Sequences) -> Traits:
    frequencies = np.bincount(sessions.codes[sessions.codes != MISSING], minlength=len(sessions.actions))
    navigation = tuple(map(sessions.actions.index, navigation_actions(sessions)))
    return Traits.of(frequencies, navigation if np.delete(frequencies, list(navigation)).any() else ())


@dataclass(frozen=True, eq=False)
class Sample:
    """These are the sessions in which tactics are sought: no look-ins, and a sample of a large log's."""

    traits: Traits
    tallies: Tallies
    learner: NDArray[np.intp]
    partial: bool
    seed: int

    @classmethod
    def of(cls, data: TacticData, seed: int) -> "Sample":
        tallies = data.tallies
        working = np.random.default_rng(seed).permutation(np.flatnonzero(tallies.lengths[data.kind]))
        drawn = working[:SAMPLED_SESSIONS]
        counts = np.cumsum(np.diff(tallies.steps.indptr + tallies.actions.indptr)[data.kind[drawn]])
        drawn = drawn[: max(np.searchsorted(counts, SAMPLED_COUNTS), SAMPLED_SESSIONS // 10)]
        learners, learner = np.unique(data.learner[drawn], return_inverse=True)
        owner = learner if len(learners) >= FEWEST_TO_HALVE else np.arange(len(drawn))
        return cls(data.traits, tallies.take(data.kind[drawn]), owner, len(drawn) < len(working), seed)

    @cached_property
    def grounds(self) -> tuple[TacticGround, TacticGround]:
        """Return the ground for purpose alone, and that with manner."""
        return TacticGround(self.traits, self.tallies, manner=False), TacticGround(
            self.traits, self.tallies, manner=True
        )

    def judge(self, grown: Grown) -> Soundness:
        posterior = grown.posterior
        if posterior.shape[1] == 1:
            return Soundness(distinct=True, smallest=1.0, difference=None, stability=1.0)
        fewest = int(np.bincount(posterior.argmax(axis=1), minlength=posterior.shape[1]).min())
        distinctness = Distinctness(self.tallies, posterior)
        large = fewest >= max(FEWEST_SESSIONS, SMALLEST_SHARE * len(posterior))
        return Soundness(
            distinct=large and distinctness.all_differ(manner=grown.manner),
            smallest=fewest / len(posterior),
            difference=distinctness.least_difference,
            stability=None,
        )

    def grow(self, manners: list[bool], chosen: Floats, stream: int) -> Steps[list[Grown]]:
        """Fit 1, 2 and more tactics to the chosen sessions, each number with or without manner."""
        random, grown = np.random.default_rng([self.seed, stream]), [self.grounds[0].whole(chosen)]
        for manner in manners[1:]:
            grown.append((yield from self.grounds[manner].grow(grown[-1], chosen, random)))
        return grown

    def halves(self) -> list[Floats]:
        """Return which sessions are in each half of each of some random splits of the class."""
        random, learners = np.random.default_rng(self.seed), self.learner.max() + 1
        sides = [random.permutation(learners)[self.learner] % 2 for _ in range(SPLITS)]
        return [(side == half).astype(float) for side in sides for half in (0, 1)]


def _search(sample: Sample, wanted: list[int], runner: Runner) -> tuple[list[Grown], list[Soundness]]:
    """Return a model and its soundness for each number of tactics from 1 to the most that is wanted."""
    everyone, most = np.ones(len(sample.learner)), wanted[-1]
    (grown,) = runner.part(0, 0.2).run([sample.grow([False] * most, everyone, 0)])
    soundness = list(map(sample.judge, grown))
    # Where purpose tells no more sessions apart, their length or order may.
    found = max(count for count, one in enumerate(soundness, start=1) if one.distinct)
    random, parent = np.random.default_rng([sample.seed, 0, 1]), grown[found - 1]
    purposes = parent if found > 1 and Distinctness(sample.tallies, parent.posterior).cohesive else None
    lineage = [False] * found
    while len(lineage) < min(most, found + PATIENCE):
        (parent,) = runner.part(0.2, 0.2).run([sample.grounds[1].grow(parent, everyone, random)])
        lineage.append(True)
        verdict = sample.judge(parent)
        if purposes and not _refines(parent, purposes):
            break
        if verdict.distinct:
            found = len(lineage)
            grown[found - 1], soundness[found - 1] = parent, verdict
    tested = max(found, wanted[0])
    if tested > 1 and len(everyone) > 1:
        manners = lineage[:tested] if grown[tested - 1].manner else [False] * tested
        searches = [
            sample.grow(manners, half, stream) for stream, half in enumerate(sample.halves(), start=1)
        ]
        halves = runner.part(0.3, 1).run(searches)
        for at in (at for at in range(1, tested) if grown[at].manner == manners[at]):
            labels = [half[at].posterior.argmax(axis=1) for half in halves]
            stability = np.mean(
                [adjusted_rand(*pair) for pair in zip(labels[::2], labels[1::2], strict=True)]
            )
            soundness[at] = replace(soundness[at], stability=float(stability))
    return grown, soundness


def _refines(finer: Grown, coarser: Grown) -> bool:
    """Return whether the finer tactics split the coarser ones, and hardly move a session between them."""
    shared = finer.posterior.T @ coarser.posterior
    return bool(shared.max(axis=1).sum() >= REFINES * shared.sum())


def adjusted_rand(first: NDArray[np.integer], second: NDArray[np.integer]) -> float:
    """Return how far two sortings of the same things agree: 0 by chance, and 1 if they are the same."""
    size = max(first.max(), second.max()) + 1
    table = np.bincount(first * size + second, minlength=size**2).reshape(size, size).astype(float)
    both, one, other, every = (
        (counts * (counts - 1)).sum() for counts in (table, table.sum(axis=0), table.sum(axis=1), table.sum())
    )
    chance = one * other / every
    return float((both - chance) / most) if (most := (one + other) / 2 - chance) else 1.0


def _with_look_ins(grown: Grown, look_ins: float, *, added: bool) -> Floats:
    """Return the parameter vector, with the largest tactic first and any cluster of look-ins last."""
    order = np.argsort(-grown.shares, kind="stable")
    rows, shares = grown.rows[order], grown.shares[order]
    if added:
        rows, shares = np.vstack([rows, shares @ rows]), np.append(shares * (1 - look_ins), look_ins)
        rows[-1, :2] = 1, 0
    else:
        rows[:, :2] = look_ins, 1 - look_ins
    return np.concatenate([rows.ravel(), np.log(shares / shares[0])])


def _with_covariates(model: TacticModel, data: TacticData) -> TacticModel:
    """Return the model after EM has gone on with the covariates, from the same tactics."""
    shape = model.shape._replace(terms=len(model.design.terms))
    units = data.units_for(shape)
    matrix, vector = whitening(units.design), np.zeros(shape.size)
    units = units._replace(design=units.design @ matrix)
    vector[: len(shape.allowed)] = model.rows.ravel()
    constant = np.linalg.lstsq(units.design, np.ones(len(units.design)))[0]
    coefficients(shape, vector)[:] = coefficients(model.shape, model.vector) * constant
    vector = climb(shape, units, data.pooled_weights(), Climbs.begin(vector[None]), 60, CONVERGED).parameters[
        0
    ]
    coefficients(shape, vector)[:] = coefficients(shape, vector) @ matrix.T
    return replace(model, shape=shape, vector=vector)
