"""The JSON form of a model. It holds labels and parameters, and nothing about any learner."""

from dataclasses import dataclass, fields
from typing import Any, Literal

import orjson

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models import vector as flat
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Design
from learnmap.pipelines.models.data.dataset import Per
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.parameters import Parameters

# Only a model of tactics needs version 2. Others are still written in version 1, with their names added.
VERSION, TACTICS_VERSION = 1, 2
NAMES = ("cluster_names", "state_names")
OPTIONAL = (*NAMES, "masked_for")
DAMAGED = "This is not a saved learnmap model, or it is damaged. Save the model again."
Matrix = list[list[float]]


@dataclass(frozen=True, kw_only=True)
class SavedProbabilities:
    """Each list has one entry for each cluster."""

    initial: Matrix
    transitions: list[Matrix]
    emissions: dict[str, list[Matrix]]  # by channel; empty for chains

    def as_parameters(self, coefficients: Matrix | None = None) -> Parameters:
        return Parameters(
            initial=self.initial,
            transitions=self.transitions,
            emissions=self.emissions or None,
            coefficients=coefficients,
        )


@dataclass(frozen=True, kw_only=True)
class SavedLabels:
    format: Literal["learnmap model"]
    version: int
    per: Per
    channels: tuple[Channel, ...]
    design: Design
    cluster_names: tuple[str, ...] | None = None
    state_names: tuple[str, ...] | None = None
    masked_for: str | None = None  # see masked.py


@dataclass(frozen=True, kw_only=True)
class SavedTactics(SavedLabels):
    navigation: tuple[int, ...]  # positions among the actions
    ordered: tuple[int, ...]
    tactics: Matrix  # (clusters, cells) as `Traits.rows` lays them out
    coefficients: Matrix  # (terms, clusters)


@dataclass(frozen=True, kw_only=True)
class SavedModel(SavedLabels):
    probabilities: SavedProbabilities
    coefficients: Matrix  # (terms, clusters)
    allowed: SavedProbabilities | None  # zero where a zero is fixed


def to_json(model: Matrices) -> str:
    shape = model.shape

    def probabilities(vector: Floats) -> SavedProbabilities:
        clusters = range(len(shape.states))
        return SavedProbabilities(
            initial=[flat.moves(shape, vector, one)[0].tolist() for one in clusters],
            transitions=[flat.moves(shape, vector, one)[1:].tolist() for one in clusters],
            emissions={
                channel.name: [flat.emissions(shape, vector, one, index).tolist() for one in clusters]
                for index, channel in enumerate(model.channels if model.hidden else ())
            },
        )

    saved = SavedModel(
        version=VERSION,
        **_labels(model),
        probabilities=probabilities(model.vector),
        coefficients=flat.coefficients(shape, model.vector).T.tolist(),
        allowed=None if shape.allowed.all() else probabilities(shape.allowed),
    )
    return _text(saved)


def tactics_to_json(model: Matrices, navigation: tuple[int, ...], ordered: tuple[int, ...]) -> str:
    saved = SavedTactics(
        version=TACTICS_VERSION,
        **_labels(model),
        navigation=navigation,
        ordered=ordered,
        tactics=model.vector[: len(model.shape.allowed)].reshape(len(model.clusters), -1).tolist(),
        coefficients=flat.coefficients(model.shape, model.vector).T.tolist(),
    )
    return _text(saved)


def labels_of(model: Matrices | SavedLabels) -> dict[str, Any]:
    """Return the fields that a model and its saved form share."""
    return {name: getattr(model, name, None) for name in ("per", "channels", "design", *OPTIONAL)}


def _labels(model: Matrices) -> dict[str, Any]:
    return {"format": "learnmap model", **labels_of(model)}


def _text(saved: SavedLabels) -> str:
    """Names that are not given are left out, since projects know an unnamed model by its very text."""
    content = {field.name: getattr(saved, field.name) for field in fields(saved)}
    return orjson.dumps({name: one for name, one in content.items() if one or name not in OPTIONAL}).decode()


def parse(text: str | bytes) -> SavedModel | SavedTactics:
    from pydantic import TypeAdapter

    forms: dict[int, Any] = {VERSION: SavedModel, TACTICS_VERSION: SavedTactics}
    try:
        form = forms.get(orjson.loads(text)["version"])
        saved = form and TypeAdapter(form).validate_json(text)
    except (ValueError, TypeError, KeyError) as error:
        raise LearnmapError(DAMAGED) from error
    if saved is None:
        raise LearnmapError(
            f"This model is not in format version {VERSION} or {TACTICS_VERSION}. "
            "Update learnmap, or fit it again."
        )
    known = {covariate.name for covariate in saved.design.covariates}
    whole = all(
        one.values and {len(parts) for parts in one.values} == {len(one.columns)} for one in saved.channels
    )
    named = all(factor.covariate in known for term in saved.design.terms for factor in term)
    clusters = saved.tactics if isinstance(saved, SavedTactics) else saved.probabilities.initial
    if not (saved.channels and whole and saved.design.terms and named and clusters):
        raise LearnmapError(DAMAGED)
    return saved
