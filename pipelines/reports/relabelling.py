"""Costly results with a mask's labels in place of the real ones. No number changes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
import pandas as pd

from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.rules import RuleSet
from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.robustness import Robustness
from learnmap.pipelines.privacy.derived import group_names, lettered_groups, pattern_names, phase_names
from learnmap.pipelines.privacy.mask import HIDDEN_ATTRIBUTE, Mask
from learnmap.pipelines.text.names import told_apart

if TYPE_CHECKING:
    from learnmap.pipelines.models.data.covariates import Design
    from learnmap.pipelines.models.results.fitted import Selection
    from learnmap.pipelines.patterns.results import Patterns

Names = Mapping[str, str]


def comparison(mask: Mask, real: Comparison) -> Comparison:
    grouping, names, values = real.grouping, real.grouping.names, real.grouping.values
    if values is not None:
        shown = group_names(mask, values, names, min(one.size for one in real.groups))
        names, title = (
            shown or lettered_groups(names),
            mask.attribute(values.name) if shown else HIDDEN_ATTRIBUTE,
        )
        learners = mask.log.learners.index[np.unique(grouping.sequences.learner)]
        values = pd.Series(np.where(values.isna(), np.nan, 0), learners, name=title)
    elif grouping.event_column:
        names = phase_names(mask, grouping.event_column, names)
    grouping = replace(
        grouping,
        sequences=mask.sessions(grouping.sequences),
        names=names,
        values=values,
        cuts=(),
        design=grouping.design.renamed(mask.attributes, HIDDEN_ATTRIBUTE),
    )
    groups = dict(zip(real.groups, grouping.groups, strict=True))
    pairs = (
        replace(
            pair,
            first=groups[pair.first],
            second=groups[pair.second],
            edges=_with_actions(mask, pair.edges, "from", "to"),
            initial=_with_actions(mask, pair.initial, "action"),
            frequencies=_with_actions(mask, pair.frequencies, "action"),
        )
        for pair in real.pairs
    )
    return replace(real, grouping=grouping, pairs=tuple(pairs))


def robustness(mask: Mask, real: Robustness) -> Robustness:
    """The names of other cuts' groups would tell grades."""
    return Robustness(
        real.variants.assign(first="The first group", second="The second group"),
        _with_actions(mask, real.details, "from", "to"),
        _with_actions(mask, real.findings, "from", "to"),
    )


def _with_actions(mask: Mask, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return table.assign(**{column: table[column].map(mask.actions) for column in columns})


def selection(mask: Mask, real: "Selection") -> "Selection":
    from learnmap.pipelines.models.data.channels import ACTION
    from learnmap.pipelines.models.masked import masked_json
    from learnmap.pipelines.models.saving import NAMES

    model, data, events = real.fits[0].model, real.fits[0].data, mask.log.events
    columns: dict[str, str] = {}
    values: dict[str, Names] = {ACTION: mask.actions}
    for column in dict.fromkeys(one for channel in model.channels for one in channel.columns):
        if column == ACTION or column not in mask.real.events:
            continue
        if column not in events:
            columns[column] = f"column {len(columns) + 1}"
            numbered = _numbered(mask.real.events[column], "Value")
            events = events.assign(**{columns[column]: numbered})
        values[column] = _pairs(mask.real.events[column], events[columns.get(column, column)])
    channels = tuple(
        replace(
            channel,
            columns=tuple(columns.get(one, one) for one in channel.columns),
            values=tuple(
                tuple(
                    values[column].get(part, f"Earlier value {place}") if column in values else part
                    for column, part in zip(channel.columns, symbol, strict=True)
                )
                for place, symbol in enumerate(channel.values, start=1)  # a saved model may know others
            ),
        )
        for channel in model.channels
    )
    design, covariates = _design(mask, model.design, data.covariates)
    data = replace(
        data,
        sequences=mask.sessions(data.sequences, replace(mask.log, events=events)),
        left_out=tuple(mask.log.learners.index[mask.real.learners.index.get_indexer(list(data.left_out))]),
        covariates=covariates,
    )
    # Without its names, a model makes new ones from its masked actions. A saved one keeps them if it can.
    shown = orjson.loads(masked_json(model.to_json(), mask)) if real.fits[0].applied else {}
    names: Any = {key: tuple(shown[key]) if key in shown else None for key in NAMES}
    relabelled = partial(replace, channels=channels, design=design, log=mask.log, **names)
    fits = (replace(fit, data=data, model=relabelled(fit.model)) for fit in real.fits)
    return replace(real, fits=tuple(fits))


def _design(mask: Mask, real: "Design", table: pd.DataFrame) -> tuple["Design", pd.DataFrame]:
    from learnmap.pipelines.models.data.covariates import Covariate, Design, Factor

    names, levels = {}, {}
    for number, one in enumerate(real.covariates, start=1):
        names[one.name] = mask.attributes.get(one.name, f"Attribute {number}")
        shown = mask.levels(one.name)
        if one.name in mask.attributes and not shown:  # true and false
            shown = dict(zip(one.levels, one.levels, strict=True))
        levels[one.name] = {
            level: shown.get(level, f"Level {at}") for at, level in enumerate(one.levels, start=1)
        }
    design = Design(
        formula=" + ".join(names.values()) or None,
        covariates=tuple(Covariate(names[name], tuple(levels[name].values())) for name in names),
        terms=tuple(
            tuple(Factor(names[one.covariate], levels[one.covariate].get(one.level or "")) for one in term)
            for term in real.terms
        ),
        redundant=tuple(f"Term {place}" for place, _ in enumerate(real.redundant, start=1)),
    )
    columns = {names[name]: table[name].map(levels[name]) if levels[name] else table[name] for name in names}
    return design, pd.DataFrame(columns, table.index).reset_index(drop=True)


def labels(mask: Mask, real: Labels) -> Labels:
    names, rules = _hidden(mask, real.states), real.rules.model_dump(by_alias=True)
    rules["default"] = names[rules["default"]]
    for rule in rules["rule"]:
        rule["label"] = names[rule["label"]]
    return replace(
        real,
        sessions=mask.sessions(real.sessions),
        rules=RuleSet.model_validate(rules),
        outcomes=tuple((names[label], "") for label, _ in real.outcomes),
    )


def patterns(mask: Mask, real: "Patterns") -> "Patterns":
    names = pattern_names(mask, real.model.names)
    trace = replace(real.trace, sequences=mask.sessions(real.trace.sequences))
    masked = replace(real, stretches=replace(real.stretches, trace=trace))
    return masked.with_names(tuple(names[name] for name in real.model.names))


def _hidden(mask: Mask, typed: Iterable[str]) -> dict[str, str]:
    distinct = list(dict.fromkeys(typed))
    return dict(zip(distinct, told_apart(map(mask.hide, distinct)), strict=True))


def _numbered(values: pd.Series, noun: str) -> pd.Categorical:
    codes, distinct = pd.factorize(values)
    return pd.Categorical.from_codes(codes, [f"{noun} {at + 1}" for at in range(len(distinct))])


def _pairs(old: pd.Series, new: pd.Series) -> dict[str, str]:
    first = ~old.duplicated()
    return dict(zip(map(str, old[first]), map(str, new[first]), strict=True))
