"""The key by which a stored result is found. It is part of the storage format."""

from learnmap.dashboard.jobs.earlier_results import key_from_format_1
from learnmap.dashboard.jobs.task import Settings
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.projects.opened import Project, digest
from learnmap.dashboard.projects.sharing import SharedProject
from learnmap.dashboard.scope import Scope, log_of
from learnmap.pipelines.logs.recipe_files import to_plain
from learnmap.pipelines.text.names import first_column


def job_key(scope: Scope, task: str, settings: Settings) -> str:
    """A gradebook changes no event and no learner's name or place, so only its values that are used count.

    Defaults are left out, so that a setting added by a later release does not orphan a result.
    """
    if key := key_from_format_1(scope, task, settings):
        return key
    chosen = settings.model_dump(mode="json", exclude_defaults=True)
    project, filters = scope.project, scope.filters
    if project.read_only:
        project = SharedProject.open(library(), project.id).original
    names = (*settings.used_attributes, *(one.column for one in filters.attributes))
    values = scope.cached(("used attributes", names), lambda: _values_digest(project, names))
    recipe = project.recipe.of_log_alone
    return digest(task, chosen, project.log.id, to_plain(recipe), to_plain(filters), values)


def _values_digest(project: Project, names: tuple[str, ...]) -> str:
    learners = log_of(project).learners
    columns = (first_column(learners.columns, name) for name in names)
    return digest([column and (column, learners[column].astype("str").tolist()) for column in columns])
