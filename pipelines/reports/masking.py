"""Results that can be forwarded: the same numbers, over a log that names nobody.

An analysis needs no code here: it is run again on the masked log, with masked settings. Only the
results that are costly to find are relabelled instead.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from learnmap.pipelines.analyses.activity import ACTIVITY
from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.conformance import CONFORMANCE
from learnmap.pipelines.analyses.core.analysis import Analysis, NotRunError, called
from learnmap.pipelines.analyses.core.definition import AnyDefinition, definition, definitions
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.flowchart import FLOWCHART
from learnmap.pipelines.analyses.matching import MATCHING
from learnmap.pipelines.analyses.patterns import PATTERNS
from learnmap.pipelines.analyses.robustness import ROBUSTNESS
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.analyses.weeks import WEEKS
from learnmap.pipelines.figures.maps.masked import masked_view
from learnmap.pipelines.inference.term.weekly_states import terms_in
from learnmap.pipelines.inference.term.weeks import Weeks
from learnmap.pipelines.privacy.disclosure import Disclosure, by_default
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.reports import relabelling


def disclosure_of(analysis: Analysis) -> Disclosure:
    """Return the attributes that the plan says to show, or else those that its analyses compare."""
    if analysis.plan.shown is not None:
        return analysis.plan.shown
    used = (
        name
        for settings in analysis.plan.tables.values()
        if not settings.skip
        for name in settings.used_attributes
    )
    return by_default(analysis.sessions.log, *used)


def anonymous(real: Analysis, secret: str) -> Analysis:
    """Return the analysis as others may see it. What is not relabelled is run again on the masked log."""
    mask = Mask(real.sessions.log, disclosure_of(real), secret)
    maskers: dict[AnyDefinition, Callable[[Any], Any]] = {
        COMPARE: partial(relabelling.comparison, mask),
        ROBUSTNESS: partial(relabelling.robustness, mask),
        CLUSTERS: partial(relabelling.selection, mask),
        MATCHING: lambda found: found,
        STATES: partial(relabelling.selection, mask),
        WEEKS: lambda found: Weeks.of(terms_in(mask.log), found.model, applied=found.applied),
        ACTIVITY: lambda found: relabelling.labels(replace(mask, real=found.sessions.log), found),
        ACTIVITY_HIDDEN: lambda found: found,  # it knows only the nine robot actions and their pace
        PATTERNS: partial(relabelling.patterns, mask),
        FLOWCHART: lambda found: replace(
            found, tree=found.tree.renamed(mask.actions), actions=mask.log.actions
        ),
        CONFORMANCE: lambda found: replace(
            found,
            sessions=mask.sessions(found.sessions),
            tasks=tuple(mask.actions[one] for one in found.tasks),
        ),
    }
    attempts: dict[str, Any] = {}
    for one in definitions():
        if (one in maskers or one.is_job or called(one) in real.left_out) and real.result(one) is None:
            attempts[one.name] = NotRunError("It was not run.")
        elif one in maskers:
            attempts[one.name] = maskers[one](real.found(one))
    layout = real.layout
    masked = Analysis(
        sessions=mask.sessions(real.sessions),
        recipe=replace(real.recipe, filters=mask.filters(real.recipe.filters)),
        plan=replace(
            real.plan, tables={name: mask.settings(one) for name, one in real.plan.tables.items()}, shown=None
        ),
        layout=layout and replace(layout, names=tuple(mask.actions[name] for name in layout.names)),
        attempts=attempts,
        notes=real.notes,
        left_out=dict.fromkeys(real.left_out, ""),
        simulated=real.simulated,
        anonymous=True,
    )
    masked = replace(masked, plan=replace(masked.plan, tables=_own_names(real, masked, mask)))
    before, after = real.result(STATES), masked.result(STATES)
    nodes = {"states": dict(zip(before.names, after.names, strict=True)) if before and after else {}}
    views = {name: masked_view(view, nodes.get(name, mask.actions)) for name, view in real.plan.maps.items()}
    return replace(masked, plan=replace(masked.plan, maps=views))


def _own_names(real: Analysis, masked: Analysis, mask: Mask) -> dict[str, Settings]:
    """Return the plan's settings, with those that go by names which the mask has changed brought along."""

    def hidden(name: str | tuple[str, ...]) -> str | tuple[str, ...]:
        return mask.hide(name) if isinstance(name, str) else tuple(map(mask.hide, name))

    tables = dict(masked.plan.tables)
    for name, settings in real.plan.tables.items():
        one, own = definition(name), getattr(settings, "names", None)
        if own and (before := real.result(one)) and (after := masked.result(one)):
            pairs = zip(one.proposed_names(before), one.proposed_names(after), strict=False)
            tables[name] = tables[name].changed(
                names={new: hidden(own[old]) for old, new in pairs if old in own}
            )
    if comparison := real.result(COMPARE):
        pair = masked.require(COMPARE).pairs[comparison.pairs.index(COMPARE.pair(real))]
        tables[COMPARE.name] = masked.settings(COMPARE).changed(pair=pair.names)
    return tables
