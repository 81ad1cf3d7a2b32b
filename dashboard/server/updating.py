"""Bringing the open project up to date with another export of its course."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from learnmap.dashboard.analyses import names_to_carry
from learnmap.dashboard.components.map_names import first_actions_kept
from learnmap.dashboard.pages.activity.coders import KeptCodes
from learnmap.dashboard.pages.learners.conversations import Conversations
from learnmap.dashboard.pages.overview.news import News
from learnmap.dashboard.projects.learner_tables import matched_alone, with_table
from learnmap.dashboard.projects.owned import Project, ProjectStore, Upload
from learnmap.dashboard.projects.turns import my_turn
from learnmap.dashboard.scope import Choices, Scope, log_of
from learnmap.dashboard.server.questions import ask
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs import news
from learnmap.pipelines.logs.cohorts import COHORT
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import Table
from learnmap.pipelines.logs.learners.matching import TableQuestionError
from learnmap.pipelines.logs.updating import TwoExports
from learnmap.pipelines.text.names import quoted

APART = "Open it as a new project"
STAYS = "Your coding, staff, grades, names, layouts and notes stay. Models are fitted again."
# By how the export goes with the project's log: what it looks like, and the answer that takes it in.
OFFERS = {
    "same class": ("another export of this project's course", "Update this project"),
    "another term": ("this project's course in another term", "Add it as a cohort"),
    "other learners": ("this project's course with other learners", "Add them to this project"),
}


@dataclass(frozen=True)
class Update:
    """Nothing is stored before `apply`, which stores all of it in one write, or nothing."""

    scope: Scope  # of the project as it is
    export: Upload
    both: TwoExports

    @cached_property
    def project(self) -> Project:
        """The project with the events of both exports."""
        before = self.scope.project
        earlier = () if self.both.later_holds_all else before.log.sources
        log = Upload(
            before.log.name,
            Tables(self.both.tables, self.export.tables.notes),
            sources=(*earlier, *self.export.sources),
        )
        return replace(before, log=log, recipe=self.both.recipe(before.recipe))

    def is_wanted(self, check_size: Callable[[], object]) -> bool:
        """Asks, and is false if the export is to be a project of its own."""
        name = self.export.name
        title, choices = f"About {name}", {"apart": APART}
        try:
            check_size()
            before, after = self.scope.whole, log_of(self.project)
        except LearnmapError as error:
            question = (
                f"{name} looks like this project's course, but cannot be added to it. {error.on_screen}"
            )
        else:
            if _amount(after) == _amount(before) and not self.both.later.beside:
                question = f"This project already has every event in {name}."
            else:
                looks, label = OFFERS[self.both.relation or "same class"]
                question = f"{name} looks like {looks}. {news.about_growth(before, after)} {STAYS}"
                choices = {"update": label} | choices
        return ask(title, question, choices) == "update"

    def apply(self, store: ProjectStore) -> None:
        project, unused = self.project, []
        for table in self.both.later.beside:
            upload = Upload(table.name, Tables((table,)))
            if _is_about_learners(project, upload):
                project = with_table(project, upload, ask)
            else:
                unused.append(table)
        log = log_of(project)
        log.sessions_or_days()
        with my_turn(project.id):
            choices = [self._news(log, unused), *self._carried(log)]
            store.change_data(self.scope.project, project, {one.stored_as: one for one in choices})

    def _news(self, after: EventLog, unused: list[Table]) -> News:
        before = self.scope.whole
        sentences = [news.about_growth(before, after)]
        if (self.both.position_in_later >= 0).any():
            sentences.append("Events that are in both exports count once.")
        if self.both.relation == "another term" and COHORT in after.learners:
            cohorts = quoted(after.learners[COHORT].dropna().unique())
            sentences.append(f"“{COHORT}” tells the terms apart in filters and comparisons: {cohorts}.")
        sentences += news.about_people(before, after, self.both.renamed)
        sentences += news.about_content(before, after)
        if rows := sum(self.both.later.log.report.unreadable.values()):
            sentences.append(f"Of its rows, {rows:,} could not be read. The Data page shows them.")
        sentences += [
            f"{one.name} is neither a log nor about its learners, and was left out." for one in unused
        ]
        return News(file=self.export.name, sentences=tuple(sentences))

    def _carried(self, after: EventLog) -> Iterator[Choices]:
        """Yields what is kept by an action, a model, a person's name or a row, as the new log has those."""
        scope = self.scope
        renamed = {old: new for old, new in self.both.renamed.items() if old not in after.learners.index}
        yield first_actions_kept(scope, after.actions)
        yield names_to_carry(scope)
        notes = scope.chosen(Conversations).learners
        yield Conversations(learners={renamed.get(name, name): note for name, note in notes.items()})
        codes = (
            code.model_copy(
                update={
                    "learner": renamed.get(code.learner, code.learner),
                    "from_row": self.both.row_now(code.from_row),
                    "to_row": self.both.row_now(code.to_row),
                }
            )
            for code in scope.chosen(KeptCodes).codes
        )
        yield KeptCodes(codes=tuple(codes))


def _amount(log: EventLog) -> float:
    return float(log.clicks.sum())


def _is_about_learners(project: Project, upload: Upload) -> bool:
    try:
        matched_alone(project, upload)
    except LearnmapError as error:
        return isinstance(error, TableQuestionError)
    return True
