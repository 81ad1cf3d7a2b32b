"""Tables dropped on an open project, cancelled uploads, and damaged projects."""

import io
from datetime import date

import pytest
from plotly.io.json import to_json_plotly

from learnmap.dashboard import routing
from learnmap.dashboard.pages.patterns.found import patterns_of
from learnmap.dashboard.projects.learner_tables import without_table
from learnmap.dashboard.projects.mending import mend
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.server import receiving
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.times.typed import typed_day
from tests.dashboard.classroom import GRADES, LOG, PEOPLE, answering, drop, files_in, project_in, zipped
from tests.dashboard.test_version_1 import SIMULATED_CAMP


def table(header, cells, people=PEOPLE):
    return "\n".join(
        [f"Full name,{header}", *(f"{name},{cells(at)}" for at, name in enumerate(people))]
    ).encode()


@pytest.fixture
def query(app):
    query = f"?project={project_in(drop(app.server.test_client(), LOG))}"
    with app.server.app_context():
        assert answering(app, GRADES, "grades.csv", query)["title"] == "Grades added"
        yield query


def folder_of(query):
    return store().library.data.folder(store().owner, query.partition("=")[2]).path


def names(query):
    return [one.name for one in Scope(query).project.learners]


def test_tables_join_and_a_newer_one_asks_before_it_replaces(app, query):
    assert (
        answering(app, table("Campus", lambda at: "NS"[at % 2]), "groups.csv", query)["title"]
        == "Table added"
    )
    assert list(Scope(query).whole.learners) == ["Course total", "Tutor", "Campus"]
    assert answering(app, GRADES, "again.csv", query)["title"] == "Nothing was changed"

    newer, before = table("Course total,Tutor", lambda at: f"{at},T"), files_in(folder_of(query))
    assert "Should it replace" in answering(app, newer, "grades.csv", query)["question"]
    assert files_in(folder_of(query)) == before
    assert answering(app, newer, "grades.csv", query, "replace")["title"] == "Grades replaced"
    assert names(query) == ["groups.csv", "grades.csv"]
    assert Scope(query).whole.learners["Course total"].tolist() == list(range(12))
    assert "question" in answering(app, GRADES, "older.csv", query)

    project = Scope(query).project
    store().change_data(project, without_table(project, "grades.csv"))
    assert list(Scope(query).whole.learners) == ["Campus"]
    assert len(list(folder_of(query).glob("tables/*"))) == 2


def test_another_class_is_asked_about(app, query):
    other = table("Course total", lambda at: 50, [PEOPLE[1], *(f"Pupil {letter}" for letter in "ABCDE")])
    before = files_in(store().library.data.home(store().owner))
    assert "only 1 of the 6 people" in answering(app, other, "other.csv", query)["question"]
    assert "Should it replace" in answering(app, other, "other.csv", query, "add")["question"]
    assert files_in(store().library.data.home(store().owner)) == before


def test_letters_are_grades_but_states_may_be_sequences(app, query):
    letters = table(
        ",".join(f"Essay {n} (Letter)" for n in range(5)),
        lambda at: ",".join("ABCAB"[at % 2 :] + "C" * (at % 2)),
    )
    assert answering(app, letters, "letters.csv", query)["title"] == "Grades added"
    assert "not a log" in answering(app, letters, "letters.csv", "")["error"]
    weeks = table("W1,W2,W3", lambda at: "idle,busy,idle" if at % 2 else "busy,busy,idle")
    assert "sequences" in answering(app, weeks, "weeks.csv", query)["question"]
    assert "open" in answering(app, weeks, "weeks.csv", query, "log") and "open" in answering(
        app, weeks, "w.csv", ""
    )
    assert "redraw" in answering(app, weeks, "weeks.csv", query, "learners")


def test_a_table_in_the_zip_of_the_log_can_be_removed(app):
    both = zipped({"log.csv": LOG, "grades.csv": GRADES})
    query = f"?project={project_in(drop(app.server.test_client(), both, 'both.zip'))}"
    with app.server.app_context():
        project = Scope(query).project
        store().change_data(project, without_table(project, Scope(query).whole.report.match.file))
        assert Scope(query).whole.report.match is None


@pytest.mark.parametrize("by", ["ticket", "deleting everything"])
@pytest.mark.parametrize("content", [LOG, table("Campus", lambda at: "NS"[at % 2])], ids=["log", "table"])
def test_an_upload_that_is_cancelled_while_it_is_read_is_not_stored(app, query, monkeypatch, by, content):
    client, read, ticket = app.server.test_client(), receiving.log_of, query[-8:]

    def cancelling(project):
        if by == "ticket":
            client.post(f"/upload/cancel?ticket={ticket}")
        else:
            with monkeypatch.context() as only_marking:
                only_marking.setattr(type(store()), "delete", lambda *_: None)  # other tests' projects stay
                store().delete_all()
        return read(project)

    monkeypatch.setattr(receiving, "log_of", cancelling)
    before = files_in(home := store().library.data.home(store().owner))
    answer = client.post(
        f"/upload?ticket={ticket}", data={"files": (io.BytesIO(content), "a.csv"), "query": query}
    )
    assert "cancelled" in answer.json["error"] and files_in(home) == before
    monkeypatch.undo()
    assert "error" not in answering(app, content, "a.csv", query)


def page(app, query):
    store().library.forget(query.partition("=")[2])
    with app.server.test_request_context():
        return to_json_plotly(routing.route("/map", query, "light", None)[0])


def test_a_changed_byte_is_noticed_and_the_log_is_read_again(app, query):
    project = Scope(query).project
    file = folder_of(query) / f"tables/{project.log.id}.0.parquet"
    file.write_bytes(file.read_bytes().replace(b"Event name", b"Event nbme"))  # it is still valid Parquet
    assert "Read the log again" in page(app, query) and project.id in page(app, query)
    assert "error" in drop(app.server.test_client(), GRADES, kind="mend", query=query)
    assert drop(app.server.test_client(), LOG, kind="mend", query=query)["redraw"]
    assert (Scope(query).project.log.id, names(query)) == (project.log.id, ["grades.csv"])
    assert "damaged" not in page(app, query)


@pytest.mark.parametrize("damage", ["grades", "record cut off", "record empty"])
def test_what_is_sound_is_kept(app, damage):
    query = (
        f"?project={project_in(drop(app.server.test_client(), SIMULATED_CAMP.read_bytes(), 'a.learnmap'))}"
    )
    with app.server.app_context():
        project, record = Scope(query).project, folder_of(query) / "project.json"
        if damage == "grades":
            (folder_of(query) / f"tables/{project.learners[0].id}.0.parquet").unlink()
        else:
            text = record.read_text()
            record.write_text(text[: text.index('"views"') + 20] if damage == "record cut off" else "")
        assert "Keep what is sound" in page(app, query)
        mend(store(), project.id)
        assert ("Score" in Scope(query).whole.learners) == (damage != "grades")
        assert len(Scope(query).whole.learners) == 8
        if damage != "record empty":
            assert patterns_of(Scope(query)).model.names == ("Short", "Long")


TERM = (date(2019, 9, 20), date(2020, 1, 30))


@pytest.mark.parametrize(
    "text",
    ["1/11/2019", "11/1/2019", "1.11.2019", "01.11.19", "2019-11-01", "1 Nov 2019", "November 1, 2019"],
)
def test_a_typed_date(text):
    assert typed_day(text, *TERM) == date(2019, 11, 1)


@pytest.mark.parametrize(
    "text", ["1", "1/11", "1/11/2", "14/11/20", "1/11/201", "2019-11", "Nov 2019", "31.11.2019"]
)
def test_a_half_typed_date_is_refused(text):
    with pytest.raises(LearnmapError, match="whole date"):
        typed_day(text, *TERM)


def test_the_order_of_the_log_decides_between_two_of_its_days():
    assert typed_day("10/11/2019", *TERM) == date(2019, 11, 10)
    assert typed_day("10/11/2019", *TERM, month_first=True) == date(2019, 10, 11)
    assert typed_day("10.11.2019", *TERM, month_first=True) == date(2019, 11, 10)
