"""Reading a log by a recipe that was written for another, whose people and dates may be gone."""

from dataclasses import dataclass, replace

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.reading import Input, LearnersInput, interpret, open_input, open_learners
from learnmap.pipelines.logs.recipe import AttributeFilter, Filters, Recipe
from learnmap.pipelines.logs.wording import about_unreadable, counted
from learnmap.pipelines.text.names import first_column

AFTER_READING = ("gap", "min_length", "max_length", "filters")


@dataclass(frozen=True)
class CarriedLog:
    whole: EventLog  # before the filters
    recipe: Recipe  # as far as it applies
    notes: tuple[str, ...]  # on what did not, and on rows that could not be read; they name nobody

    @property
    def log(self) -> EventLog:
        return self.whole.filter(self.recipe.filters)


def read_carried(log: Input, learners: LearnersInput | None, recipe: Recipe, saved: Recipe) -> CarriedLog:
    """`recipe` is `saved` with any options laid over it. A name given as an option must still exist."""
    opened, attributes = open_input(log), open_learners(learners)
    notes = []
    try:
        whole = interpret(opened, attributes, recipe)
    except LearnmapError:
        named = {*saved.staff, *saved.not_staff} & {*recipe.staff, *recipe.not_staff}
        gone = named and named - _people(opened, recipe)
        if not gone:
            raise
        notes.append(
            f"This log lacks {counted(len(gone), 'name')} that the recipe marks as staff or not staff."
        )
        recipe = replace(
            recipe,
            staff=tuple(name for name in recipe.staff if name not in gone),
            not_staff=tuple(name for name in recipe.not_staff if name not in gone),
        )
        whole = interpret(opened, attributes, recipe)
    filters, more = _applicable(recipe.filters, whole)
    return CarriedLog(
        whole, replace(recipe, filters=filters), (*about_unreadable(whole.report), *notes, *more)
    )


def cut_anew(log: EventLog, recipe: Recipe) -> CarriedLog:
    """Apply a recipe to a log that has been read, which it can only filter and cut into sessions."""
    changes = {name: value for name, value in vars(recipe).items() if value != getattr(Recipe(), name)}
    if late := [
        name
        for name, value in changes.items()
        if name not in AFTER_READING and value != getattr(log.recipe, name)
    ]:
        raise LearnmapError(f"The recipe's “{late[0]}” applies while a log is read. Pass the log's files.")
    filters, notes = _applicable(changes.get("filters", log.recipe.filters), log)
    recipe = replace(replace(log.recipe, **changes), filters=filters)
    return CarriedLog(replace(log, recipe=recipe), recipe, tuple(notes))


def _people(opened: Tables, recipe: Recipe) -> set[str]:
    everyone = replace(
        recipe, staff=(), not_staff=(), keep_staff=True, coding=replace(recipe.coding, drop=())
    )
    log = interpret(opened, None, everyone)
    return {*log.learners.index, *log.identities.to_numpy().ravel()}


def _applicable(filters: Filters, log: EventLog) -> tuple[Filters, list[str]]:
    notes = []
    dates = Filters(start=filters.start, end=filters.end)
    backwards = filters.start and filters.end and filters.start > filters.end
    if not backwards and not _keeps_any(dates, log):
        notes.append("No event falls within the recipe's dates, so all dates are used.")
        filters = replace(filters, start=None, end=None)
    present = tuple(name for name in filters.learners if name in log.learners.index)
    if len(present) < len(filters.learners):
        notes.append(
            f"The recipe chooses {counted(len(filters.learners), 'learner')}, and this log has "
            + (f"{len(present):,} of them." if present else "none of them, so all learners are used.")
        )
    attributes = tuple(one for one in filters.attributes if not _is_outdated(one, log))
    if len(attributes) < len(filters.attributes):
        notes.append(
            "No learner has the values that one of the recipe's filters asks for, so it is not used."
        )
    return replace(filters, learners=present, attributes=attributes), notes


def _is_outdated(wanted: AttributeFilter, log: EventLog) -> bool:
    """Such as last year's cohort. A column that is missing is a forgotten table, and stays an error."""
    known = first_column(log.learners.columns, wanted.column)
    return bool(known and wanted.values) and not _keeps_any(
        Filters(attributes=(AttributeFilter(wanted.column, wanted.values),)), log
    )


def _keeps_any(filters: Filters, log: EventLog) -> bool:
    try:
        log.filter(filters)
    except LearnmapError:
        return False
    return True
