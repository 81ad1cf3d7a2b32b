"""Running a recipe's plan on a log. What does not suit the log is left out, with its reason."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from learnmap.pipelines.analyses.core.analysis import Analysis, NotRunError, called, is_simulated
from learnmap.pipelines.analyses.core.definition import AnyDefinition, definition, definitions
from learnmap.pipelines.analyses.core.plan import Plan
from learnmap.pipelines.analyses.core.recipe_reuse import CarriedLog
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel

Kind = TypeVar("Kind", bound=Analysis)


def prepared(carried: CarriedLog, plan: Plan, kind: type[Kind]) -> Kind:
    """Fit a plan to a log. Nothing is run yet."""
    sessions, notes = carried.log.sessions_or_days(), list(carried.notes)
    tables, failures = dict(plan.tables), {}
    for name, settings in plan.tables.items():
        try:
            tables[name], more = definition(name).carried(settings, sessions)
            notes += more
        except LearnmapError as error:
            failures[name] = error
    return kind(
        sessions=sessions,
        recipe=carried.recipe,
        plan=replace(plan, tables=tables),
        attempts=failures,
        notes=notes,
        simulated=is_simulated(sessions),
    )


def run(
    carried: CarriedLog,
    plan: Plan,
    kind: type[Kind],
    *,
    by: str | None = None,
    split: str | None = None,
    seed: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Kind:
    """Run the jobs and all that the plan has a table for. The quick rest runs when it is asked for.

    `by` and `split` replace the plan's groups, and it is an error if they cannot be compared.
    """
    from learnmap.pipelines.analyses.compare import COMPARE
    from learnmap.pipelines.figures.maps.markov_map import markov_scene

    if by or split:
        groups = dict.fromkeys(("levels", "periods", "pair"))
        plan = plan.asking(COMPARE, **groups, by=by or plan.of(COMPARE).by, split=split)
    analysis = prepared(carried, plan if seed is None else plan.seeded(seed), kind)
    with suppress(LearnmapError):  # a log without a map
        whole = MarkovModel(carried.whole.sessions())
        scene = markov_scene(whole, by_probability=analysis.maps_by_probability)
        analysis = replace(analysis, layout=scene.layout)
    if by or split:
        analysis.require(COMPARE)
    for one in definitions():
        if not analysis.wants(one) or not (one.is_job or one.name in plan.tables):
            continue
        if progress:
            progress(f"Working on {called(one)}")
        try:
            if one.name in plan.tables or not one.why_not(analysis.settings(one), analysis):
                analysis.notes.extend(notes_on(one, analysis))
        except LearnmapError as error:
            if one.name in plan.tables or not isinstance(error, NotRunError):
                analysis.left_out[called(one)] = str(error)
    return analysis


def notes_on(one: AnyDefinition, analysis: Analysis) -> Iterator[str]:
    """Run an analysis, and say which of the recipe's choices and names did not apply to its result."""
    result, names = analysis.require(one), getattr(analysis.settings(one), "names", {})
    if unused := len(names.keys() - set(one.proposed_names(result))):
        yield f"The recipe has {counted(unused, 'name')} for {called(one)} that this log's model lacks."
    yield from one.notes(result, analysis)
