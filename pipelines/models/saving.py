"""The JSON form of a model. It holds labels and parameters, and nothing about any learner."""

from dataclasses import dataclass
from typing import Literal

import orjson

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models import vector as flat
from learnmap.pipelines.models.data.channels import Channel
from learnmap.pipelines.models.data.covariates import Design
from learnmap.pipelines.models.data.dataset import Per
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.matrices import Matrices
from learnmap.pipelines.models.parameters import Parameters

VERSION = 1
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
class SavedModel:
    format: Literal["learnmap model"]
    version: int
    per: Per
    channels: tuple[Channel, ...]
    design: Design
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
        format="learnmap model",
        version=VERSION,
        per=model.per,
        channels=model.channels,
        design=model.design,
        probabilities=probabilities(model.vector),
        coefficients=flat.coefficients(shape, model.vector).T.tolist(),
        allowed=None if shape.allowed.all() else probabilities(shape.allowed),
    )
    return orjson.dumps(saved).decode()


def parse(text: str | bytes) -> SavedModel:
    from pydantic import TypeAdapter

    problem = LearnmapError("This is not a saved learnmap model, or it is damaged. Save the model again.")
    try:
        version = orjson.loads(text)["version"]
        saved = TypeAdapter(SavedModel).validate_json(text) if version == VERSION else None
    except (ValueError, TypeError, KeyError) as error:
        raise problem from error
    if saved is None:
        raise LearnmapError(
            f"This model is not in format version {VERSION}. Update learnmap, or fit it again."
        )
    known = {covariate.name for covariate in saved.design.covariates}
    whole = all(
        one.values and {len(parts) for parts in one.values} == {len(one.columns)} for one in saved.channels
    )
    named = all(factor.covariate in known for term in saved.design.terms for factor in term)
    if not (saved.channels and whole and saved.design.terms and named and saved.probabilities.initial):
        raise problem
    return saved
