"""Next week's export, dropped on the open project."""

import io
from datetime import date

import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from learnmap.dashboard.components.map_names import view_name
from learnmap.dashboard.pages.activity.coders import KeptCodes
from learnmap.dashboard.pages.learners.conversations import Conversation, Conversations, talked_to
from learnmap.dashboard.pages.overview.news import news_card
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.storage.folder import ProjectFolder
from learnmap.pipelines.activity.human_codes import HumanCode, stretches
from learnmap.pipelines.logs.files.containers import Tables, from_frame
from learnmap.pipelines.logs.reading import interpret, read_log
from learnmap.pipelines.logs.recipe import Coding, Recipe, Rename
from learnmap.pipelines.logs.updating import two_exports
from learnmap.pipelines.models.counterparts import counterparts
from tests.dashboard.classroom import GRADES, LOG, PEOPLE, answering, drop, files_in, project_in, zipped

MOODLE = pd.read_csv(io.BytesIO(LOG), dtype=str)
# A plain table is read several times as fast.
COLUMNS = {"User full name": "student", "Time": "time", "Component": "action", "Event context": "item"}
TERM = MOODLE[list(COLUMNS)].rename(columns=COLUMNS).replace("File: Notes", "Course: Art")
DAY = TERM["time"].str[8:10].astype(int)
EARLY = TERM[(DAY <= 13) & (TERM["action"] != "Forum")]
WHOLE = TERM[(DAY > 13) | (TERM["action"] != "Forum")]
RECIPE = Recipe(staff=(PEOPLE[0],), coding=Coding(rename=(Rename("File", "Reading"),)))


def csv(rows):
    return rows.to_csv(index=False).encode()


def events(log):
    return log.events[["learner", "time", "action"]].astype(str).to_numpy().tolist()


@pytest.fixture
def query(app):
    query = f"?project={project_in(drop(app.server.test_client(), csv(EARLY), 'log.csv'))}"
    with app.server.app_context():
        answering(app, GRADES, "grades.csv", query)
        store().update(Scope(query).project.id, recipe=RECIPE)
        yield query


def stored():
    return files_in(store().library.data.home(store().owner))


@pytest.mark.parametrize("since", [1, 9], ids=["whole term", "latest weeks"])
def test_an_update_keeps_the_work_and_counts_each_event_once(app, query, since):
    before = Scope(query)
    before.choose(Conversations(learners={PEOPLE[1]: Conversation(day=date(2021, 3, 9), note="Was ill")}))
    first, last = before.whole.events.iloc[[1, 2]].itertuples()  # neighbours within one session
    ends = {"from_time": first.time, "from_row": first.row, "to_time": last.time, "to_row": last.row}
    before.choose(KeptCodes(codes=(HumanCode(coder="A", learner=first.learner, state="S", **ends),)))
    layout, files, export = view_name(before, "class", ""), stored(), csv(WHOLE[since <= DAY[WHOLE.index]])

    assert "another export" in answering(app, export, "log.csv", query)["question"]
    assert stored() == files
    assert project_in(answering(app, export, "log.csv", query, "update")) == before.project.id

    after = Scope(query)
    assert events(after.whole) == events(read_log(WHOLE, recipe=RECIPE))
    assert "Forum" in set(after.whole.actions) - set(before.whole.actions)
    assert view_name(after, "class", "") == layout
    pd.testing.assert_frame_equal(after.whole.learners, before.whole.learners)
    assert talked_to(after)[PEOPLE[1]].note == "Was ill"
    assert stretches(after.sessions, after.chosen(KeptCodes).codes) == [slice(1, 3)]
    assert len(after.project.log.tables.tables) == (1 if since == 1 else 2)
    assert "ends on 25 Mar 2021 instead of 13 Mar 2021" in to_json_plotly(news_card(after))
    assert "already has every event" in answering(app, export, "again.csv", query)["question"]
    store().share(after.project.id)
    assert not news_card(Scope(f"?project={store().link(after.project.id)}"))


def test_an_update_that_fails_or_is_declined_changes_nothing(app, query, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    files = stored()
    with monkeypatch.context() as patch:
        patch.setattr(ProjectFolder, "write", full_disk)
        assert "as it was" in answering(app, csv(WHOLE), "log.csv", query, "update")["error"]
    assert stored() == files
    assert project_in(answering(app, csv(WHOLE), "log.csv", query, "apart")) not in query
    assert files.items() <= stored().items()


def test_people_and_items_that_were_renamed_meanwhile():
    later = MOODLE.replace({PEOPLE[0]: "Dr Ek", "File: Notes": "File: Slides"})
    both = two_exports(from_frame(MOODLE[DAY <= 13]), from_frame(later), RECIPE)
    assert (both.renamed, both.recipe(RECIPE).staff) == ({PEOPLE[0]: "Dr Ek"}, ("Dr Ek",))
    assert [len(table.cells) for table in both.tables] == [len(later)]


def test_another_term_becomes_a_cohort_with_its_grades(app):
    term = csv(TERM).replace(b"Course: Art", b"Course: Art in the age of steam (Fall)")
    first = drop(app.server.test_client(), zipped({"a.csv": term, "g.csv": GRADES}), "a.zip")
    query = f"?project={project_in(first)}"
    log = term.replace(b"2021-", b"2022-").replace(b"zqxj", b"qzxj")
    log = log.replace(b"Fall", b"Spring").replace(b": One", b": Two").replace(b"is ill", b"is well")
    export = zipped({"a.csv": log, "g.csv": GRADES.replace(b"zqxj", b"qzxj")})
    assert "another term" in answering(app, export, "a.zip", query)["question"]
    answering(app, export, "a.zip", query, "update")
    with app.server.app_context():
        graded = Scope(query).whole.learners.groupby("Cohort")["Course total"].count()
        assert graded.to_dict() == {"Mar 2021": 12, "Feb 2022": 12}
        own = "\n".join(["Full name,cohort", *(f"{name},{'XY'[at % 2]}" for at, name in enumerate(PEOPLE))])
        answering(app, own.encode(), "own.csv", query)
        learners = Scope(query).whole.learners
    assert (set(learners["cohort"].dropna()), learners["Cohort (in the log)"].nunique()) == ({"X", "Y"}, 2)
    assert "Cohort" not in learners


def test_another_course_of_the_same_class_is_no_update():
    later = TERM[DAY > 13]
    assert two_exports(from_frame(EARLY), from_frame(later), Recipe()).relation == "same class"
    assert not two_exports(from_frame(EARLY), from_frame(later.assign(item=later["item"] + " 2")), Recipe())


def joined(earlier, later, recipe):
    both = two_exports(from_frame(earlier), from_frame(later), recipe)
    return interpret(Tables(both.tables), None, both.recipe(recipe))


def test_dates_without_a_year_go_on_into_the_next():
    def log(*days):
        rows = [
            (who, f"{day}, 10:0{at}", what) for day in days for who in "AB" for at, what in enumerate("xy")
        ]
        return pd.DataFrame(rows, columns=["student", "time", "action"])

    for later in (log("10 Dec", "20 Dec", "8 Jan"), log("8 Jan")):
        whole = joined(log("10 Dec", "20 Dec"), later, Recipe(year=2020))
        assert (whole.first.date(), whole.last.date()) == (date(2020, 12, 10), date(2021, 1, 8))


def test_the_later_totals_of_a_day_count():
    def totals(*days):
        rows = [(who, f"2021-03-{day}", "Notes", clicks) for day, clicks in days for who in "AB"]
        return pd.DataFrame(rows, columns=["student", "date", "item", "clicks"])

    assert joined(totals((15, 1), (16, 2)), totals((16, 5), (17, 3)), Recipe()).clicks.sum() == 2 * 9


def test_a_name_passes_only_to_a_clear_counterpart():
    earlier = pd.DataFrame({"read": [9, 1, 0], "quiz": [1, 9, 0], "post": [0, 0, 1]})
    later = pd.DataFrame({"quiz": [80, 95, 1, 0], "read": [20, 5, 8, 0], "video": [0, 0, 1, 5]})
    assert counterparts(earlier, later.drop(index=1)) == {0: 1, 1: 0}
    assert counterparts(earlier, later.replace({95: 100, 5: 0})) == {2: 0}  # the quizzes have split
