"""Any table with one row per event. Its columns are found by their names and their contents."""

import pandas as pd

from learnmap.pipelines.logs.sources.source import Source, cells, has, stated_role
from learnmap.pipelines.logs.values import classify, matches

ROLES = ("role", "user role", "role name", "course role", "user type", "Rolle", "rol", "rôle", "ruolo")
STAFF_FLAGS = ("is staff", "is teacher", "is instructor")
LEARNER_ROLES = "^(student|learner|pupil|teilnehmer|schüler|estudiante|alumn|étudiant|élève|leerling)"


def _role_signs(table: pd.DataFrame) -> pd.Series | None:
    """Roles that learners play, such as tutor and tutee, are not the roles of a course."""
    if has(STAFF_FLAGS)(table):
        return classify(cells(table, *STAFF_FLAGS), {"is marked as staff in the file": "^(1|true|t|yes|y)$"})
    roles = cells(table, *ROLES)
    return stated_role(roles) if matches(roles, LEARNER_ROLES).any() else None


SOURCE = Source(
    name="table",
    title="a table of events",
    recognise=lambda table: True,
    role_signs=_role_signs,
    has_attributes=True,
)
