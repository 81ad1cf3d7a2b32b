"""What a teacher does with a live class: start it, give it another address, save it and end it."""

from collections.abc import Iterable
from datetime import UTC, datetime

from dash import ctx

from learnmap.dashboard.components.parts import tell
from learnmap.dashboard.live.classes import SAVED, TABLE, live_class
from learnmap.dashboard.projects.opened import Project, Upload
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Choices
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.dashboard.storage.journal import journal_of
from learnmap.pipelines.activity.live.classroom import RECIPE, events_table
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.files.table import table_from_frame

EMPTY_LOG = f"{SAVED}0"  # the id of a class's log before its first event


def start(choices: Iterable[Choices], *, simulated: bool = False) -> str:
    """Make the project of a new live class with these settings and an address, and return its id."""
    today = datetime.now(UTC).astimezone()
    name = "Demo robotics camp, live" if simulated else f"Live class of {today.day} {today:%b %Y}"
    log = Upload(name, Tables((table_from_frame(TABLE, events_table([])),)), EMPTY_LOG)
    store().add(project := Project(log=log, recipe=RECIPE, simulated=simulated))
    for one in choices:
        store().choose(project.id, "choices", one.stored_as, one)
    with store().library.data.changing(store().owner):
        journal_of(_folder(project.id)).touch()
    live_class(project.id)  # loads the rules' matcher now, and not when the first robot is waiting
    new_address(project.id)
    return project.id


def has_journal(project_id: str) -> bool:
    """Say whether this project of the asker's is, or was, a live class."""
    return journal_of(_folder(project_id)).exists() and store().has(project_id)


def secret_of(project_id: str) -> str | None:
    """Return the secret of the class's address, or `None` once the class has ended."""
    link = store().library.data.addresses.of(_folder(project_id))
    return link.token if link else None


def new_address(project_id: str) -> None:
    """Revoke the class's secret and make another. A class that had ended goes on."""
    if not has_journal(project_id):
        raise LearnmapError("This project is not a live class. Start one on the Activity page.")
    data, folder = store().library.data, _folder(project_id)
    with data.changing(store().owner):
        data.addresses.revoke(folder)
        data.addresses.make(folder, {})


def end(project_id: str) -> None:
    data = store().library.data
    with data.changing(store().owner):
        data.addresses.revoke(_folder(project_id))
    save(project_id)


def save(project_id: str) -> None:
    """Make the events so far the project's log, which all other pages read. Other projects are left alone."""
    if not has_journal(project_id):
        return
    log = store().get(project_id).log
    if log.id.startswith(SAVED) and log.id != f"{SAVED}{journal_of(_folder(project_id)).stat().st_size}":
        store().replace_log(project_id, live_class(project_id).log)


def save_on_arrival(project_id: str) -> None:
    """A page that is opened shows all events so far. A redraw keeps its log, or no fit could be shown."""
    if has_journal(project_id) and ctx.triggered_id != "revision":
        try:
            save(project_id)
        except LearnmapError as error:
            tell(error.on_screen, title="This page lacks the latest events")


def _folder(project_id: str) -> ProjectFolder:
    return store().library.data.folder(store().owner, project_id)
