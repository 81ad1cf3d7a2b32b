"""A model's JSON with the labels that others may see, and the way back for whoever has the same log."""

from collections.abc import Mapping
from typing import Any

import orjson

from learnmap.pipelines.checking import adapter
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Design
from learnmap.pipelines.models.saving import NAMES
from learnmap.pipelines.privacy.derived import seal
from learnmap.pipelines.privacy.labels import holds_a_piece
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.text.names import told_apart

Names = Mapping[str, str]
SEAL = "masked_for"


def masked_json(text: str, mask: Mask, *, sealed: bool = True) -> str:
    """Return a model with its actions, other symbols and levels as the mask shows them.

    If any has changed, the model is sealed, so that `real_labels` knows the log when it meets it again.
    """
    plain = orjson.loads(text)
    symbols, levels = _names(plain, mask)
    shown = _relabelled(plain, symbols, levels)
    if sealed and shown != plain:
        shown[SEAL] = seal(mask, symbols, levels)
    for key in NAMES:
        names = shown.pop(key, ())
        # Without its names, a model makes new ones from its masked actions.
        if names and not any(holds_a_piece(name, labels) for name in names for labels in symbols.values()):
            shown[key] = told_apart(map(mask.hide, names))
    return text if shown == plain else orjson.dumps(shown).decode()


def real_labels(
    channels: tuple[Channel, ...], design: Design, sealed: str, mask: Mask
) -> tuple[tuple[Channel, ...], Design] | None:
    """Return a masked model's channels and design with the log's own labels, or None for another log.

    In another class “Group A” may be another group, which would give wrong numbers.
    """
    plain = orjson.loads(orjson.dumps({"channels": channels, "design": design}))
    symbols, levels = _names(plain, mask)
    if seal(mask, symbols, levels) != sealed:
        return None
    real = _relabelled(plain, _inverted(symbols), _inverted(levels))
    return adapter(tuple[tuple[Channel, ...], Design]).validate_python((real["channels"], real["design"]))


def _names(plain: dict[str, Any], mask: Mask) -> tuple[dict[str, Names], dict[str, Names]]:
    """What stands for the labels of each column of events, and for the levels of each covariate."""
    columns = [name for channel in plain["channels"] for name in channel["columns"]]
    covariates = [one["name"] for one in plain["design"]["covariates"] if one["levels"]]
    return (
        {name: mask.labels(name) for name in columns if name in mask.real.events},
        {name: mask.levels(name) for name in covariates if name in mask.real.learners},
    )


def _relabelled(plain: dict[str, Any], symbols: dict[str, Names], levels: dict[str, Names]) -> dict[str, Any]:
    def symbol(column: str, label: str) -> str:
        return symbols.get(column, {}).get(label, label)

    def level(covariate: str, label: str) -> str:
        return levels.get(covariate, {}).get(label, label)

    channels = [
        channel | {"values": [list(map(symbol, channel["columns"], parts)) for parts in channel["values"]]}
        for channel in plain["channels"]
    ]
    design = plain["design"]
    covariates = [
        one | {"levels": [level(one["name"], label) for label in one["levels"]]}
        for one in design["covariates"]
    ]
    terms = [
        [one | {"level": level(one["covariate"], one["level"])} for one in term] for term in design["terms"]
    ]
    redundant = design["redundant"]
    if covariates != design["covariates"]:  # their names hold levels
        redundant = [f"Term {number}" for number, _ in enumerate(redundant, start=1)]
    design = design | {"covariates": covariates, "terms": terms, "redundant": redundant}
    return plain | {"channels": channels, "design": design}


def _inverted(names: dict[str, Names]) -> dict[str, Names]:
    return {column: {shown: real for real, shown in pairs.items()} for column, pairs in names.items()}
