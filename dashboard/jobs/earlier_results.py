"""Finding a result that was stored in format 1 under the key that it had then.

Typed names are kept under their result's key, so they are found with it. The way that keys were made in
format 1 is written down here, and never changes.
"""

from typing import TYPE_CHECKING, Any

from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.opened import Project, digest
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.projects.sharing import SharedProject
from learnmap.dashboard.scope import Scope, log_of
from learnmap.dashboard.storage.conversion import Json, recipe_in_format_1, result_settings
from learnmap.dashboard.storage.results import sessions_digest, stored_settings
from learnmap.pipelines.logs.recipe_files import to_plain
from learnmap.pipelines.text.names import first_column

if TYPE_CHECKING:
    from pydantic import BaseModel

NEWLY_ASKED = ("learner", "date_order")
# A key left out the settings that had these values.
DEFAULTS: dict[str, Json] = {
    "clusters": {
        "fewest": 1,
        "most": 6,
        "per": "sequence",
        "states": None,
        "one_start_state": False,
        "covariates": [],
        "seed": 0,
    },
    "states": {
        "states": None,
        "channels": ["action"],
        "combine": False,
        "starts": None,
        "seed": 0,
        "left_to_right": False,
        "one_start_state": False,
        "never_moves": [],
        "never_shows": [],
    },
    "patterns": {
        "preset": "sized",
        "window": None,
        "dimensions": None,
        "clusters": None,
        "merge_repeats": None,
        "idle": 300.0,
        "rounds": 40,
        "seed": 0,
    },
    "flowchart": {"actions": 8, "coverage": 0.5, "noise": 0.2},
    "conformance": {"path": [], "chart": None, "allow": "detours", "per": "session"},
}


def key_from_format_1(scope: Scope, task: str, settings: "BaseModel") -> str | None:
    """Returns the key of the project's result for this job, if it has one from format 1."""
    project = scope.project
    if project.read_only:
        project = SharedProject.open(library(), project.id).original
    if project.from_format != 1:
        return None

    def search() -> str | None:
        # Pseudonyms reorder the sessions of a shared project, so there they cannot be compared.
        sessions = None if scope.project.read_only else sessions_digest(scope.sessions)
        for key, stored in stored_settings(store().result_files(scope.project.id), task, sessions).items():
            same_settings = _are_equal(result_settings(task, stored), settings)
            if same_settings and key in _keys(project, scope, task, stored):
                return key
        return None

    # Visitors share what is computed from a demo, but not their results.
    return scope.cached(("key in format 1", store().owner, task, settings.model_dump_json()), search)


def _are_equal(stored: Json, settings: "BaseModel") -> bool:
    try:
        return type(settings).model_validate(stored) == settings
    except ValueError:
        return False


def _keys(project: Project, scope: Scope, task: str, stored: Json) -> list[str]:
    """Returns the keys with and without the answer to a question that the reader did not ask then."""
    recipe = recipe_in_format_1(to_plain(project.recipe.of_log_alone))
    learners = log_of(project).learners
    names = (*stored.get("covariates", ()), *(one.column for one in scope.filters.attributes))
    columns = (first_column(learners.columns, name) for name in names)
    values = digest([column and (column, learners[column].astype("str").tolist()) for column in columns])
    chosen = _without(DEFAULTS.get(task, {}), stored)
    if task == "patterns":
        chosen = {"settings": _without(DEFAULTS[task], stored.get("settings", {}))}
    recipes = [{name: one for name, one in recipe.items() if name != asked} for asked in ("", *NEWLY_ASKED)]
    return [digest(task, chosen, project.log.id, one, to_plain(scope.filters), values) for one in recipes]


def _without(defaults: Json, settings: Json) -> dict[str, Any]:
    return {
        name: value for name, value in settings.items() if name not in defaults or defaults[name] != value
    }
