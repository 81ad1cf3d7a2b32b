"""The base of every analysis's one settings type, which the recipe, the command and the page share."""

from typing import Annotated, Any, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.checking import Written, checked
from learnmap.pipelines.inference.comparison.defaults import usable_attributes
from learnmap.pipelines.logs.sequences import Sequences

Value = TypeVar("Value")
_SHOWN = "only shown"
# Marks a setting that chooses, names or draws what was found. Changing it runs nothing again.
Shown = Annotated[Value, _SHOWN]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
LARGEST_SAVED_MODEL = 2**21
# The text of a saved model, which is applied in place of a fit.
SavedModel = Annotated[str, Field(max_length=LARGEST_SAVED_MODEL)] | None


class Settings(Written):
    """Plain values that survive a trip through TOML and JSON. Each has a default."""

    skip: Shown[bool] = False

    @property
    def used_attributes(self) -> tuple[str, ...]:
        """Every attribute of the learners that is read. A stored result outlives a change to any other."""
        return ()

    def changed(self, **fields: Any) -> Self:
        """Return a checked copy with these fields."""
        return checked(type(self), dict(self) | fields, "settings")

    def seeded(self, seed: int) -> Self:
        return self.changed(seed=seed) if "seed" in type(self).model_fields else self

    def without_shown(self) -> Self:
        """Return a copy in which every `Shown` setting has its default."""
        fields = type(self).model_fields
        shown = (name for name, field in fields.items() if _SHOWN in field.metadata)
        return self.model_copy(
            update={name: fields[name].get_default(call_default_factory=True) for name in shown}
        )


class Named(Settings):
    """The settings of an analysis whose parts the user can rename."""

    # By the name that learnmap proposes, which says what a thing holds. Its number may differ in another log.
    names: Shown[dict[str, str]] = Field(default_factory=dict)


def attributes_of(sessions: Sequences) -> pd.DataFrame:
    """Return the attributes that can split the learners who have a session."""
    return usable_attributes(sessions.log.learners.iloc[np.unique(sessions.learner)])
