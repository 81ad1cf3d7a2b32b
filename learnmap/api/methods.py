"""A methods section for the results of a notebook or a script."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from learnmap.api.tactics import Clusters
from learnmap.api.timelines import HiddenStates
from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.analyses.clusters import about_grades, about_strategies
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.core.analysis import is_simulated
from learnmap.pipelines.analyses.core.definition import definitions
from learnmap.pipelines.analyses.core.model_methods import Chooser, Modelling, about_model
from learnmap.pipelines.analyses.patterns import about_patterns
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.tactics.matching import Partition
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.model import Scored
from learnmap.pipelines.models.results.fitted import Fit, Selection
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.reports import methods as writing

__all__ = ["methods"]


def methods(*results: object) -> str:
    """Write paragraphs for a paper, with their references: `print(lm.methods(sessions, fit, comparison))`.

    Each result says how it was made, and on which sessions. A range of models stands for its `best`,
    unless one of its fits is given too.
    """
    if not results:
        raise LearnmapError("Give the results to describe, as in lm.methods(sessions, fit, comparison).")
    sections: list[tuple[Sequences, list[str]]] = []
    section = None
    for result in _with_choices([part for one in results for part in _with_sources(one)]):
        sessions, sentences = _described(result)
        if sessions is not None:
            left_out = result.fit.left_out if isinstance(result, Modelling) else ()
            section = next((one for one in sections if _are_the_same(one[0], sessions, left_out)), None)
            if section is None:
                sections.append(section := (sessions, [" ".join(_about_data(sessions))]))
        if section is None:
            raise LearnmapError("Give the sessions first, as in lm.methods(sessions, result).")
        if (paragraph := " ".join(sentences)) not in section[1]:
            section[1].append(paragraph)
    return writing.as_text(*writing.completed(text for _, paragraphs in sections for text in paragraphs))


def _with_sources(result: object) -> list[Any]:
    """List a result after those that it was made from."""
    if isinstance(result, Strategies):
        return [*_with_sources(result.clusters), result]
    if isinstance(result, Clusters) and isinstance(result.source, Partition):
        return [result.source]
    return [result.labels, result] if isinstance(result, HiddenActivity) else [result]


def _with_choices(results: list[Any]) -> Iterator[Any]:
    """Yield each fit as a `Modelling`, from all that the results say of it."""
    named = [one for one in results if isinstance(one, Clusters | HiddenStates)]
    proposed = {one.fit: one.selection for one in named if one.selection}
    decoded = {one.fit for one in named if isinstance(one, HiddenStates)}
    given = {*(one for one in results if isinstance(one, Fit)), *(one.fit for one in named)}
    ranges = [one for one in results if isinstance(one, Selection)]
    for result in results:
        if isinstance(result, Selection) and not given.isdisjoint(result.fits):
            continue
        fit = result.fit if isinstance(result, Clusters | HiddenStates) else result
        fit = fit.best if isinstance(fit, Selection) else fit
        if not (isinstance(fit, Fit) and fit.request):
            yield fit
            continue
        among = proposed.get(fit) or next((one for one in ranges if fit in one.fits), None)
        by: Chooser = "criterion" if among and fit is among.best else "analyst"
        # Among mixtures, the proposal of `hidden_states` is the best.
        if any(one.fit is fit and one.selection and _has_own_rule(one) for one in named):
            by = "proposal"
        yield Modelling(fit, fit.request, among, by, fit in decoded)


def _has_own_rule(named: Clusters | HiddenStates) -> bool:
    fits = named.selection.fits if named.selection else ()
    return isinstance(named, Clusters) == any(fit.model.clusters[1:] for fit in fits)


def _described(result: object) -> tuple[Sequences | None, Iterable[str]]:
    """Return its sessions, if it holds them, and its sentences."""
    match result:
        case Sequences():
            return result, ()
        case Comparison():
            return result.grouping.sequences, COMPARE.methods(result)
        case Modelling():
            return result.fit.sequences, about_model(result)
        case Scored():
            return result.sequences, writing.about_scoring(result)
        case Strategies():
            return None, about_strategies(result)
        case StrategyGrades():
            return None, about_grades(result)
        case Patterns(seed=int()):
            return None, about_patterns(result)
    for one in definitions():
        if one.result_type and isinstance(result, one.result_type):
            held = (getattr(result, name, None) for name in ("sequences", "sessions"))
            return next((value for value in held if isinstance(value, Sequences)), None), one.methods(result)
    raise LearnmapError(
        f"There is no methods text for {type(result).__name__} objects. Give sessions, maps, comparisons, "
        "fits, clusters, hidden states, strategies, activity states, patterns, flowcharts or conformance."
    )


def _about_data(sessions: Sequences) -> Iterator[str]:
    return writing.about_data(sessions, sessions.log.recipe.coding, simulated=is_simulated(sessions))


def _are_the_same(whole: Sequences, used: Sequences, left_out: tuple[str, ...]) -> bool:
    """Say whether they are the same sessions, apart from those of the learners whom a model left out."""
    kept = whole.select(~whole.log.learners.index.isin(left_out)[whole.learner])
    return np.array_equal(kept.rows, used.rows) and list(_about_data(kept)) == list(_about_data(used))
