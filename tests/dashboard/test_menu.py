"""What the menu offers depends on the log, and every address keeps working."""

from learnmap.dashboard.address import query_of
from learnmap.dashboard.pages import PAGES
from learnmap.dashboard.routing import route
from tests.dashboard.test_every_page import opened, words


def drawn(app, path, query):
    with app.server.test_request_context():
        return route(path, query, "light", None)[:2]


def offered(app, query):
    *main, models = drawn(app, "/learners", query)[1]
    assert not models.open
    return [words(one).strip() for one in main]


def test_a_teacher_meets_only_the_pages_that_their_log_fills(app):
    assert "drop the file here" in words(drawn(app, "/", "")[0])
    assert offered(app, "") == ["Overview", "Course", "Map", "Grades", "Weeks", "Learners", "Export", "Data"]
    assert "Activity" in offered(app, query_of("camp"))
    undated = opened(app, "missing steps")
    assert offered(app, undated) == ["Overview", "Map", "Grades", "Learners", "Export", "Data"]
    assert "Hidden states" in words(drawn(app, "/states", undated)[0][0])
    assert "drop the file here" not in words(drawn(app, "/", "")[0])


def test_no_address_is_lost_or_shared(app):
    paths = [page.path(section) for page in PAGES for section in page.sections]
    assert len(set(paths)) == len(paths)
    (heading, *_), menu = drawn(app, "/map/long-run", "")
    assert "Map statistics" in words(heading) and menu[-1].open
