import io

import pandas as pd
import pytest

from learnmap.dashboard import address
from learnmap.pipelines.logs import limits
from learnmap.pipelines.logs.recipe import AttributeFilter, Filters
from learnmap.pipelines.logs.recipe_files import from_plain
from learnmap.pipelines.reports.tables import csv_bytes

LOG = b"user,action,time\na,x,1\na,y,2\n"


def upload(app, content, name="log.csv", **options):
    return app.server.test_client().post("/upload", data={"files": (io.BytesIO(content), name)}, **options)


def test_an_upload_opens_under_an_address_of_its_own(app):
    assert upload(app, LOG).json["open"] != upload(app, LOG).json["open"]


def test_grades_that_come_with_a_log_and_match_nobody_are_not_dropped_in_silence(app):
    def drop_both(grades):
        files = [(io.BytesIO(LOG), "log.csv"), (io.BytesIO(grades), "grades.csv")]
        return app.server.test_client().post("/upload", data={"files": files}).json

    assert drop_both(b"user,grade\na,7\nb,5\n").keys() == {"open"}
    answer = drop_both(b"user,grade\nc,7\nd,5\n")
    assert "open" in answer and "grades.csv match nobody" in answer["unread"]


def test_a_files_name_is_never_a_path(app):
    error = upload(app, b"", "../../etc/log.csv").json["error"]
    assert error.startswith("Export it again: log.csv is empty")


def test_an_upload_past_the_limit(app, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    assert "past the limit" in upload(app, LOG * 20).json["error"]


def test_other_sites_are_kept_out(app):
    assert upload(app, LOG, headers={"Origin": "https://example.org"}).status_code == 403
    assert upload(app, LOG, headers={"Origin": "http://localhost"}).status_code == 200
    assert app.server.test_client().get("/", headers={"Host": "example.org"}).status_code == 400


def test_filters_survive_the_address():
    attributes = [AttributeFilter("A.b & c", ("x=1", "é")), AttributeFilter("Grade", low=0, high=7.5)]
    filters = from_plain(Filters, {"start": "2021-03-01", "learners": ["Ana"], "attributes": attributes})
    query = address.query_of("p", filters)
    assert "Ana" not in query
    assert address.filters_in(query, ["Bo", "Ana"]) == filters
    with pytest.raises(ValueError, match="no longer in the log"):
        address.filters_in(query, ["Bo"])


def test_a_formula_stays_text_in_a_download():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "ok"], "value": [-1.5, 2, None]})
    assert csv_bytes(table).decode("utf-8-sig").splitlines() == [
        "'=name,value",
        "'=1+1,-1.5",
        "'@x,2.0",
        "ok,",
    ]
