"""The methods of hidden Markov and mixture models, from what each fit records."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from learnmap.pipelines.inference.states import SMALLEST_GAIN
from learnmap.pipelines.inference.tactics.clusters import SMALLEST_SHARE
from learnmap.pipelines.logs.pace import PACE
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import quoted

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Model
    from learnmap.pipelines.models.results.fitted import Fit, Request, Selection

BIC = "BIC (Schwarz, 1978)"
Chooser = Literal["analyst", "criterion", "proposal"]


@dataclass(frozen=True)
class Modelling:
    """A fit, and how it came to be the one."""

    fit: "Fit"
    request: "Request"
    among: "Selection | None" = None
    by: Chooser = "analyst"
    decoded: bool = False

    @property
    def tried(self) -> list["Model"]:
        return [one.model for one in (self.among.fits if self.among else [self.fit])]

    @property
    def is_mixture(self) -> bool:
        return any(model.clusters[1:] for model in self.tried)


def about_model(modelling: Modelling) -> Iterator[str]:
    fit, model = modelling.fit, modelling.fit.model
    if fit.applied:
        yield f"A saved model ({model.title}) was applied without fitting, with unseen actions as missing."
        return
    if hasattr(fit, "soundness"):
        yield from _about_tactics(modelling)
        yield from _about_covariates(fit)
        return
    yield _fitting(modelling)
    if any(PACE in channel.columns for channel in model.channels):
        yield f"The limits of pace were {' and '.join(model.channels[0].pace)}."
    if (fit.data.weights != 1).any():
        yield "Sessions were weighted."
    if modelling.request.grown:
        yield "Each number of states started from the one below, until another had stopped gaining."
    if modelling.request.from_start:
        yield "The first start was the analyst's own."
    if modelling.among and modelling.among.fits[1:]:
        yield _choice(modelling, modelling.among)
    yield (
        f"The fit {'converged' if fit.converged else 'had not converged'}, and {fit.starts_at_best:,} of "
        f"{counted(fit.starts, 'start')} reached its log-likelihood of {fit.loglik:,.1f} (df {fit.df:,}, "
        f"n {fit.n:,.0f}, BIC {fit.bic:,.1f})."
    )
    if fit.search.sampled:
        yield "Starts were compared on a sample, and the best were fitted to all the data."
    if fit.search.timed_out:
        yield "A time limit ended the search."
    yield from _about_covariates(fit)
    if modelling.decoded:
        from learnmap.pipelines.models.results.plain_chain import plain_chain

        yield "States were decoded by the Viterbi algorithm."
        if chain := modelling.among.chain if modelling.among else plain_chain(model, fit.data):
            yield f"A plain Markov chain on the same events had a BIC of {chain.bic:,.1f}."


def _about_tactics(modelling: Modelling) -> Iterator[str]:
    fit: Any = modelling.fit
    manner = ", its length and its transitions" * fit.model.has_manner
    yield (
        "Sessions were clustered by a mixture of multinomials over each session's counts of actions"
        f"{manner}, with navigation left out and a count taken as log2(1 + count). It was fitted by EM "
        f"(Dempster et al., 1977; seed {modelling.request.seed})"
        f"{', on a sample of the sessions' * fit.search.sampled}."
    )
    if fit.model.look_ins is not None:
        yield "Sessions with nothing but navigation formed a cluster of their own."
    size = counted(len(fit.model.clusters), "cluster")
    yield (
        f"The analyst chose {size}."
        if modelling.by == "analyst"
        else f"The model with {size} had the most tactics that were both distinct and stable."
    )
    if fit.soundness.difference is not None and fit.soundness.stability is not None:
        yield (
            "Models fitted to random halves of the learners sorted the sessions that were not look-ins "
            f"with a mean adjusted Rand index (Hubert & Arabie, 1985) of {fit.soundness.stability:.2f}."
        )


def _about_covariates(fit: "Fit") -> Iterator[str]:
    model = fit.model
    if fit.left_out:
        yield f"The model left out {counted(len(fit.left_out), 'learner')} for lack of a covariate."
    if model.design.covariates and model.clusters[1:]:
        yield (
            f"Membership was regressed on {quoted(one.name for one in model.design.covariates)} within the "
            "model, with standard errors from the full information matrix"
            f"{', robust by learner' * fit.robust}."
        )


def _fitting(modelling: Modelling) -> str:
    model, tried = modelling.fit.model, modelling.tried
    limits = "".join(f", {limit}" for limit in _limits(model))
    states = _numbers(count for one in tried for count in one.shape.states.tolist())
    how = (
        f"fitted by EM (Dempster et al., 1977; seed {modelling.request.seed}) "
        f"to {quoted(channel.name for channel in model.channels)}."
    )
    if modelling.is_mixture:
        parts = (
            f"hidden Markov models (Rabiner, 1989) of {states} states" if model.hidden else "Markov chains"
        )
        return (
            f"{'Learners' if model.per == 'learner' else 'Sessions'} were clustered by "
            f"{'mixtures' if tried[1:] else 'a mixture'} of {_numbers(len(one.clusters) for one in tried)} "
            f"{parts}{limits}, {how}"
        )
    kind, verb = ("Hidden Markov models", "were") if tried[1:] else ("A hidden Markov model", "was")
    subject = f"{kind} (Rabiner, 1989) of {states} states" if model.hidden else "One Markov chain"
    return f"{subject}{limits}{',' * bool(limits)} {verb} {how}"


def _limits(model: "Model") -> Iterator[str]:
    """Read from the fixed zeros, however they were asked for."""
    from learnmap.pipelines.models.vector import moves

    fixed = 1 - model.shape.allowed
    blocks = [moves(model.shape, fixed, cluster) for cluster in range(len(model.clusters))]
    backwards = [block[1:][np.tril_indices(block.shape[1], -1)] for block in blocks]
    named = {"left to right": backwards, "starting in the first state": [block[0, 1:] for block in blocks]}
    others = total = int(fixed.sum())
    for name, parts in named.items():
        cells = np.concatenate(parts)
        if model.hidden and len(cells) and cells.all():
            others -= len(cells)
            yield name
    if others:
        yield f"with {counted(others, 'other fixed zero' if others < total else 'fixed zero')}"


def _choice(modelling: Modelling, among: "Selection") -> str:
    model, folds = modelling.fit.model, modelling.request.folds
    sizes = model.shape.states.tolist()
    size = counted(len(sizes), "cluster") if modelling.is_mixture else counted(sizes[0], "state")
    if modelling.is_mixture and len({one.shape.states.max() for one in modelling.tried}) > 1:
        size += f" of {counted(max(sizes), 'state')}"
    held_out = "leave-one-out" if folds == "leave-one-out" else f"{folds} folds"
    criterion = {"bic": BIC, "aic": "AIC", "held_out": f"The likelihood of held-out learners ({held_out})"}[
        among.criterion
    ]
    if modelling.by == "analyst":
        return f"The analyst chose {size}."
    if modelling.by == "proposal" and modelling.is_mixture:
        return (
            f"The model with {size} was chosen, by the lowest {BIC} among those with no cluster under "
            f"{SMALLEST_SHARE:.0%}, or else as the simplest."
        )
    if modelling.fit is among.best:
        return f"{criterion} chose {size}."
    return (
        f"{criterion} was best with {len(among.best.model.all_states)} states; {sizes[0]} were kept, because "
        f"one more added under {SMALLEST_GAIN:.0%} of that model's gain in log-likelihood over a single "
        "state."
    )


def _numbers(counts: Iterable[int]) -> str:
    """Such as "3", "2 to 6" or "2, 4 and 8"."""
    *first, last = sorted(set(counts))
    if not first:
        return str(last)
    is_range = last - first[0] == len(first)
    return f"{first[0]} to {last}" if is_range else f"{', '.join(map(str, first))} and {last}"
