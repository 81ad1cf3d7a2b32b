"""The names that a user gave to clusters, states and patterns, and how they pass to a refitted model."""

import pandas as pd
from pydantic import Field

from learnmap.dashboard.scope import Choices
from learnmap.pipelines.checking import Written
from learnmap.pipelines.models.counterparts import counterparts

MOST_NAMINGS = 50  # of each analysis
Name = str | tuple[str, str]  # a robot log's hidden states have two each
Names = tuple[str, ...] | dict[str, tuple[str, str]]  # one for each part of a model, in their order


class NamedPart(Written):
    name: Name | None  # None if it kept the name that learnmap proposed
    mix: dict[str, float]


class TypedNames(Choices):
    """Names belong to one model. In another, only a part with much the same actions takes one over."""

    stored_as = "names"
    given: dict[str, dict[str, Names]] = Field(default_factory=dict)  # by analysis and model, the latest last
    parts: dict[str, tuple[NamedPart, ...]] = Field(default_factory=dict)  # of each analysis's latest naming

    def giving(self, analysis: str, model: str, names: Names) -> "TypedNames":
        others = [entry for entry in self.given.get(analysis, {}).items() if entry[0] != model]
        own = dict(others[-MOST_NAMINGS:]) | {model: names}
        return self.model_copy(update={"given": self.given | {analysis: own}})

    def describing(self, analysis: str, names: list[Name | None], mixes: pd.DataFrame) -> "TypedNames":
        """Returns these with the parts whose names later models take over. `mixes` has a row for each."""
        parts = tuple(
            NamedPart(name=name, mix={str(action): round(n, 4) for action, n in mix[mix > 0].items()})
            for name, (_, mix) in zip(names, mixes.iterrows(), strict=True)
        )
        return self.model_copy(update={"parts": self.parts | {analysis: parts}})

    def taken_over(self, analysis: str, mixes: pd.DataFrame) -> dict[int, Name]:
        """Returns names by the positions of the rows of `mixes` whose counterparts have one."""
        if not (parts := self.parts.get(analysis)):
            return {}
        pairs = counterparts(pd.DataFrame([part.mix for part in parts]), mixes)
        return {new: name for new, old in pairs.items() if (name := parts[old].name)}
