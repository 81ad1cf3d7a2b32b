"""Any table with one row per event. Its columns are found by their names and their contents."""

import pandas as pd

from learnmap.pipelines.logs.sources.source import Source, cells, stated_role
from learnmap.pipelines.logs.values import matches


def _staff_signs(table: pd.DataFrame) -> pd.Series | None:
    """Roles that learners play, such as tutor and tutee, are not the roles of a course."""
    roles = cells(table, "role", "user role", "role name", "course role", "user type")
    return stated_role(roles) if matches(roles, "^(student|learner|pupil)").any() else None


SOURCE = Source(
    name="table",
    title="a table of events",
    recognise=lambda table: True,
    staff_signs=_staff_signs,
    has_attributes=True,
)
