"""What is compared: the user's choices, completed with defaults that suit the log."""

from typing import ClassVar

import pandas as pd

from learnmap.dashboard.scope import Choices, Scope
from learnmap.pipelines.analyses.settings import Compared, attributes_of


class CompareChoices(Compared, Choices):
    stored_as: ClassVar[str] = "compare"


def attributes(scope: Scope) -> pd.DataFrame:
    """Those that can split the learners who pass the filters."""
    return scope.cached("compare attributes", lambda: attributes_of(scope.sessions))


def current_choices(scope: Scope) -> CompareChoices:
    return scope.chosen(CompareChoices).completed(scope.sessions, attributes(scope))
