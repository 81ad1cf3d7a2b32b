"""A project's tables of learners: the project as it is with one more, or with one fewer."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from learnmap.dashboard.projects.opened import Project, Upload
from learnmap.dashboard.scope import log_of
from learnmap.pipelines.logs.learners.joining import with_learner_tables
from learnmap.pipelines.logs.learners.matching import TableQuestionError, has_key
from learnmap.pipelines.logs.recipe import LearnerTable, Recipe
from learnmap.pipelines.logs.report import LearnerMatch
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.text.names import told_apart

Ask = Callable[[str, str, Mapping[str, str]], str]  # from a title, a question and its choices to the answer


def matched_alone(project: Project, upload: Upload, settings: Collection[LearnerTable] = ()) -> LearnerMatch:
    """Returns who in the upload is a learner of the project, whatever other tables that has."""
    log = replace(log_of(project), recipe=Recipe(learner_tables=tuple(settings)))
    match = with_learner_tables(log, [upload.tables], ()).report.match
    assert match  # or it would have raised
    return match


def is_of_few(match: LearnerMatch) -> bool:
    """Whether most of the table are strangers, and most of the class are not in it."""
    return len(match.matched) < min(len(match.only_in_log), len(match.only_in_table))


def with_table(project: Project, upload: Upload, ask: Ask) -> Project:
    """Returns the project with the upload as its latest table, and without those that it wholly replaces."""
    added = _named_apart(upload, project)
    # Settings of its own keep the answers about earlier tables from being taken for answers about this one.
    settings = {table.name: LearnerTable(table.name) for table in added.tables.tables}

    def asking(attempt: Callable[[], Any]) -> Any:
        while True:
            try:
                return attempt()
            except TableQuestionError as error:
                field = error.setting.removeprefix("learners_")
                if error.table not in settings or getattr(settings[error.table], field):
                    raise
                answer: Any = ask(f"About {error.table}", error.question, error.choices)
                settings[error.table] = replace(settings[error.table], **{field: answer})

    match = asking(lambda: matched_alone(project, added, settings.values()))
    if is_of_few(match) and not any(one.key for one in settings.values()):
        people = len(match.matched) + len(match.only_in_table)
        question = (
            f"The log has only {len(match.matched):,} of the {people:,} people in {added.name}, "
            f"and {counted(len(match.only_in_log), 'learner')} who are not in it. Is it another class's?"
        )
        ask(f"About {added.name}", question, {"add": "Add it all the same"})
    matches = asking(lambda: matches_of(_adding(project, added, settings.values())))
    replacing = [one for one in matches if one.file in settings and settings[one.file].overlap == "replace"]
    for earlier in matches:
        if earlier.file not in settings and any(_covers(new, earlier) for new in replacing):
            project = without_table(project, earlier.file)
    # Its own name may be free now.
    final = _named_apart(upload, project)
    renamed = [
        replace(one, table=table.name)
        for one, table in zip(settings.values(), final.tables.tables, strict=True)
    ]
    return _adding(project, replace(final, id=upload.id if final is upload else added.id), renamed)


def without_table(project: Project, name: str) -> Project:
    """Returns the project without the table or file of this name. A table that shares its file is unused."""
    gone = [one for one in project.learners if one.name == name or one.table_names == (name,)]
    kept = tuple(one for one in project.learners if one not in gone)
    names = {name}.union(*(one.table_names for one in gone))
    recipe = project.recipe
    settings = tuple(one for one in recipe.learner_tables if one.table not in names)
    settings += () if gone else (LearnerTable(name, used=False),)
    key = recipe.learners_key
    if key and gone and not any(has_key(table, key) for one in kept for table in one.tables.tables):
        key = None
    return replace(project, learners=kept, recipe=replace(recipe, learner_tables=settings, learners_key=key))


def with_setting(project: Project, name: str, **fields: Any) -> Recipe:
    """Returns the project's recipe with these fields of `LearnerTable` set for one of its tables."""
    recipe = project.recipe
    usual = LearnerTable(name, overlap=recipe.learners_overlap)
    own = next((one for one in recipe.learner_tables if one.table == name), usual)
    others = (one for one in recipe.learner_tables if one.table != name)
    return replace(recipe, learner_tables=(*others, replace(own, **fields)))


def matches_of(project: Project) -> tuple[LearnerMatch, ...]:
    match = log_of(project).report.match
    return match.tables if match else ()


def _adding(project: Project, upload: Upload, settings: Collection[LearnerTable]) -> Project:
    recipe = project.recipe
    has_general = recipe.learners_key or recipe.learners_overlap
    own = [one for one in settings if has_general or one != LearnerTable(one.table)]
    others = [one for one in recipe.learner_tables if one.table not in upload.table_names]
    recipe = replace(recipe, learner_tables=(*others, *own))
    return replace(project, learners=(*project.learners, upload), recipe=recipe)


def _covers(new: LearnerMatch, old: LearnerMatch) -> bool:
    return set(old.columns) <= set(new.columns) and set(old.matched) <= set(new.matched)


def _named_apart(upload: Upload, project: Project) -> Upload:
    """A table is known by its name, so a second grades.csv becomes “grades.csv (2)”."""
    taken = {name for one in project.learners for name in (one.name, *one.table_names)}
    taken |= set(project.log.table_names)
    if taken.isdisjoint((upload.name, *upload.table_names)):
        return upload
    names = told_apart([*taken, *upload.table_names])[len(taken) :]
    tables = tuple(replace(one, name=name) for one, name in zip(upload.tables.tables, names, strict=True))
    return Upload(told_apart([*taken, upload.name])[-1], replace(upload.tables, tables=tables))
