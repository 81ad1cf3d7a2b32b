"""What is compared: the user's choices, completed with defaults that suit the log."""

import pandas as pd

from learnmap.dashboard.analyses import analysis_of, settings_of
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.compare import COMPARE, CompareSettings


def attributes(scope: Scope) -> pd.DataFrame:
    """Return those that can split the learners who pass the filters."""
    return analysis_of(scope).attributes


def current_choices(scope: Scope) -> CompareSettings:
    return settings_of(scope, COMPARE).completed(scope.sessions, attributes(scope))
