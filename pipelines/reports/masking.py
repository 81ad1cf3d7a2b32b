"""Results that can be forwarded: the same numbers, over a log that names nobody.

Models are fitted to the real log and relabelled here. Fitting them to the pseudonymised one,
whose learners are shuffled, would change what every seed draws.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.rules import RuleSet
from learnmap.pipelines.analyses.activity import ACTIVITY
from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.conformance import CONFORMANCE
from learnmap.pipelines.analyses.core.analysis import Analysis, NotRunError, called
from learnmap.pipelines.analyses.core.definition import AnyDefinition, definition, definitions
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.flowchart import FLOWCHART
from learnmap.pipelines.analyses.patterns import PATTERNS
from learnmap.pipelines.analyses.robustness import ROBUSTNESS
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.figures.maps.view import MapView
from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.robustness import Robustness
from learnmap.pipelines.inference.tactics.cluster_names import numbered_if_alike
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.recipe import AttributeFilter, Filters
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.privacy.private_words import PrivateWords
from learnmap.pipelines.privacy.pseudonyms import pseudonymise

if TYPE_CHECKING:
    from learnmap.pipelines.models.data.covariates import Design
    from learnmap.pipelines.models.results.fitted import Selection
    from learnmap.pipelines.patterns.results import Patterns

SMALLEST_GROUP = 5
Names = Mapping[str, str]


def anonymous(real: Analysis, secret: str) -> Analysis:
    """Return the analysis under pseudonyms. What is not masked here is run again on the masked sessions."""
    mask = _Mask(real.sessions.log, secret)
    maskers: dict[AnyDefinition, Callable[[Any], Any]] = {
        COMPARE: mask.comparison,
        ROBUSTNESS: mask.robustness,
        CLUSTERS: mask.selection,
        STATES: mask.selection,
        ACTIVITY: lambda found: _Mask(found.sessions.log, secret).labels(found),
        ACTIVITY_HIDDEN: lambda found: found,  # it knows only the nine robot actions and their pace
        PATTERNS: mask.patterns,
        FLOWCHART: lambda found: replace(
            found, tree=found.tree.renamed(mask.actions), actions=mask.log.actions
        ),
        CONFORMANCE: lambda found: replace(
            found,
            sessions=mask.sessions(found.sessions),
            tasks=tuple(mask.actions[one] for one in found.tasks),
        ),
    }
    outcomes: dict[str, Any] = {}
    for one in definitions():
        if (one in maskers or one.is_job or called(one) in real.left_out) and real.result(one) is None:
            outcomes[one.name] = NotRunError("It was not run.")
        elif one in maskers:
            outcomes[one.name] = maskers[one](real.found(one))
    layout = real.layout
    masked = Analysis(
        sessions=mask.sessions(real.sessions),
        recipe=replace(real.recipe, filters=mask.filters(real.recipe.filters)),
        plan=real.plan,
        layout=layout and replace(layout, names=tuple(mask.actions[name] for name in layout.names)),
        outcomes=outcomes,
        notes=real.notes,
        left_out=dict.fromkeys(real.left_out, ""),
        simulated=real.simulated,
        anonymous=True,
    )
    masked = replace(masked, plan=replace(real.plan, tables=_own_names(real, masked, mask)))
    before, after = real.result(STATES), masked.result(STATES)
    nodes = {"states": dict(zip(before.names, after.names, strict=True)) if before and after else {}}
    views = {name: _view(view, nodes.get(name, mask.actions)) for name, view in real.plan.maps.items()}
    return replace(masked, plan=replace(masked.plan, maps=views))


def _own_names(real: Analysis, masked: Analysis, mask: "_Mask") -> dict[str, Settings]:
    """Return the plan's settings, with those that go by names which the mask has changed brought along."""

    def hidden(name: str | tuple[str, ...]) -> str | tuple[str, ...]:
        return mask.words.hide(name) if isinstance(name, str) else tuple(map(mask.words.hide, name))

    tables = dict(real.plan.tables)
    for name, settings in real.plan.tables.items():
        one, own = definition(name), getattr(settings, "names", None)
        if own and (before := real.result(one)) and (after := masked.result(one)):
            pairs = zip(one.proposed_names(before), one.proposed_names(after), strict=False)
            tables[name] = settings.changed(names={new: hidden(own[old]) for old, new in pairs if old in own})
    if comparison := real.result(COMPARE):
        pair = masked.require(COMPARE).pairs[comparison.pairs.index(COMPARE.pair(real))]
        tables[COMPARE.name] = real.settings(COMPARE).changed(pair=pair.names)
    return tables


def _view(view: MapView, nodes: Names) -> MapView:
    positions = {nodes[name]: point for name, point in view.positions.items() if name in nodes}
    return view.model_copy(update={"positions": positions, "isolated": nodes.get(view.isolated or "")})


class _Mask:
    """The pseudonymised log in the real one's order, so that every code and position still holds.

    That order is the alphabet's. Whatever lists learners must therefore sort them anew.
    """

    def __init__(self, real: EventLog, secret: str) -> None:
        self.real, self.words = real, PrivateWords(real)
        self.log = pseudonymise(real, secret=secret, shuffle=False)
        self.log = replace(self.log, filters=tuple(map(self.filters, real.filters)))
        self.actions = dict(zip(real.actions, self.log.actions, strict=True))

    def sessions(self, real: Sequences, log: EventLog | None = None) -> Sequences:
        left_out = {reason: np.arange(count) for reason, count in real.report.dropped.items()}
        return replace(real, log=log or self.log, report=replace(self.log.report, left_out=left_out))

    def attribute(self, name: object) -> str:
        return str(name) if name in self.log.learners else "a hidden attribute"

    def filters(self, real: Filters) -> Filters:
        attributes = tuple(AttributeFilter(self.attribute(one.column)) for one in real.attributes)
        learners = tuple(map(str, range(len(real.learners))))  # they are only counted
        return replace(real, attributes=attributes, learners=learners)

    def hide(self, labels: Iterable[str]) -> dict[str, str]:
        distinct = list(dict.fromkeys(labels))
        return dict(zip(distinct, numbered_if_alike([self.words.hide(one) for one in distinct]), strict=True))

    def comparison(self, real: Comparison) -> Comparison:
        """A group's name tells its members' grades, and its neighbour's name tells them too."""
        grouping, names, values = real.grouping, real.grouping.names, real.grouping.values
        if values is not None:
            if values.name not in self.log.learners or min(one.size for one in real.groups) < SMALLEST_GROUP:
                names = tuple(f"Group {letter}" for letter in ascii_uppercase[: len(names)])
            title = values.name if names == grouping.names else "a hidden attribute"
            learners = self.log.learners.index[np.unique(grouping.sequences.learner)]
            values = pd.Series(np.where(values.isna(), np.nan, 0), learners, name=title)
        grouping = replace(
            grouping, sequences=self.sessions(grouping.sequences), names=names, values=values, cuts=()
        )
        groups = dict(zip(real.groups, grouping.groups, strict=True))
        pairs = (
            replace(
                pair,
                first=groups[pair.first],
                second=groups[pair.second],
                edges=self._with_actions(pair.edges, "from", "to"),
                initial=self._with_actions(pair.initial, "action"),
                frequencies=self._with_actions(pair.frequencies, "action"),
            )
            for pair in real.pairs
        )
        return replace(real, grouping=grouping, pairs=tuple(pairs))

    def robustness(self, real: Robustness) -> Robustness:
        """The names of other cuts' groups would tell grades."""
        return Robustness(
            real.variants.assign(first="The first group", second="The second group"),
            self._with_actions(real.details, "from", "to"),
            self._with_actions(real.findings, "from", "to"),
        )

    def _with_actions(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table.assign(**{column: table[column].map(self.actions) for column in columns})

    def selection(self, real: "Selection") -> "Selection":
        from learnmap.pipelines.models.data.channels import ACTION

        model, data, events = real.fits[0].model, real.fits[0].data, self.log.events
        columns: dict[str, str] = {}
        values: dict[str, Names] = {ACTION: self.actions}
        for column in dict.fromkeys(one for channel in model.channels for one in channel.columns):
            if column == ACTION or column not in self.real.events:
                continue
            if column not in events:
                columns[column] = f"column {len(columns) + 1}"
                numbered = _numbered(self.real.events[column], "Value")
                events = events.assign(**{columns[column]: numbered})
            values[column] = _pairs(self.real.events[column], events[columns.get(column, column)])
        channels = tuple(
            replace(
                channel,
                columns=tuple(columns.get(one, one) for one in channel.columns),
                values=tuple(
                    tuple(
                        values[column][part] if column in values else part
                        for column, part in zip(channel.columns, symbol, strict=True)
                    )
                    for symbol in channel.values
                ),
            )
            for channel in model.channels
        )
        design, covariates = self._design(model.design, data.covariates)
        data = replace(
            data,
            sequences=self.sessions(data.sequences, replace(self.log, events=events)),
            left_out=tuple(
                self.log.learners.index[self.real.learners.index.get_indexer(list(data.left_out))]
            ),
            covariates=covariates,
        )
        fits = (
            replace(fit, data=data, model=replace(fit.model, channels=channels, design=design))
            for fit in real.fits
        )
        return replace(real, fits=tuple(fits))

    def _design(self, real: "Design", table: pd.DataFrame) -> tuple["Design", pd.DataFrame]:
        from learnmap.pipelines.models.data.covariates import Covariate, Design, Factor

        names, levels = {}, {}
        for number, one in enumerate(real.covariates, start=1):
            values = self.real.learners[one.name]
            names[one.name] = one.name if one.name in self.log.learners else f"Attribute {number}"
            sizes = values.astype("str").value_counts()
            levels[one.name] = {
                level: level
                if one.name in self.log.learners and sizes[level] >= SMALLEST_GROUP
                else f"Level {place}"
                for place, level in enumerate(one.levels, start=1)
            }
        design = Design(
            formula=" + ".join(names.values()) or None,
            covariates=tuple(Covariate(names[name], tuple(levels[name].values())) for name in names),
            terms=tuple(
                tuple(
                    Factor(names[one.covariate], levels[one.covariate].get(one.level or "")) for one in term
                )
                for term in real.terms
            ),
            redundant=tuple(f"Term {place}" for place, _ in enumerate(real.redundant, start=1)),
        )
        columns = {
            names[name]: table[name].map(levels[name]) if levels[name] else table[name] for name in names
        }
        return design, pd.DataFrame(columns, table.index).reset_index(drop=True)

    def labels(self, real: Labels) -> Labels:
        names, rules = self.hide(real.states), real.rules.model_dump(by_alias=True)
        rules["default"] = names[rules["default"]]
        for rule in rules["rule"]:
            rule["label"] = names[rule["label"]]
        return replace(
            real,
            sessions=self.sessions(real.sessions),
            rules=RuleSet.model_validate(rules),
            outcomes=tuple((names[label], "") for label, _ in real.outcomes),
        )

    def patterns(self, real: "Patterns") -> "Patterns":
        names = self.hide(real.model.names)
        if self.log.actions != self.real.actions:
            # A proposed name may hold a piece of an action's, which no longer looks like a person's.
            names = {name: f"Pattern {number}" for number, name in enumerate(names, start=1)}
        trace = replace(real.trace, sequences=self.sessions(real.trace.sequences))
        masked = replace(real, stretches=replace(real.stretches, trace=trace))
        return masked.with_names(tuple(names[name] for name in real.model.names))


def _numbered(values: pd.Series, noun: str) -> pd.Categorical:
    codes, distinct = pd.factorize(values)
    return pd.Categorical.from_codes(codes, [f"{noun} {at + 1}" for at in range(len(distinct))])


def _pairs(old: pd.Series, new: pd.Series) -> dict[str, str]:
    first = ~old.duplicated()
    return dict(zip(map(str, old[first]), map(str, new[first]), strict=True))
