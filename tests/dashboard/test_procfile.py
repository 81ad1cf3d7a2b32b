"""The real server: gunicorn with two workers, under a path prefix."""

import json
import socket
import sys
import threading
from contextlib import suppress
from itertools import count
from urllib.parse import urlsplit

import pytest
import requests

from benchmarks.visiting import Visitor, browser_session, hosted_server, until
from tests.dashboard.classroom import LOG, PRIVATE, project_in


@pytest.mark.skipif(sys.platform == "win32", reason="gunicorn does not run there.")
def test_a_kill_during_an_upload_a_save_and_a_fit_loses_nothing(tmp_path):
    data, session, saved = tmp_path / "data", browser_session(), []
    session.headers["Connection"] = "close"  # so that requests reach both workers

    def keep_renaming(visitor):
        visitor.open("/projects", project)
        control = next(one for one in visitor.page if "project-name" in str(one["id"]) and "value" in one)
        with suppress(requests.RequestException):
            for number in count():
                control["value"] = f"Name {number}"
                request = next(one for one in visitor.requests(clicking=True) if "Name " in json.dumps(one))
                visitor.send(request).raise_for_status()
                saved.append(number)

    with (tmp_path / "log").open("wb") as log:
        with hosted_server(
            data, log, web_processes=2, path_prefix="maps", requests_per_minute=10**6, read_seconds=180
        ) as (
            _,
            url,
        ):
            assert '"/maps/_dash-component-suites' in session.get(url + "/maps").text
            script = url + "/maps/_dash-component-suites/dash/dcc/dash_core_components.js"
            packed, plain = session.get(script), session.get(script, headers={"Accept-Encoding": "identity"})
            assert packed.content == plain.content
            assert int(packed.headers["Content-Length"]) < int(plain.headers["Content-Length"]) / 2
            answer = session.post(url + "/maps/upload", files={"files": ("classzqxj.csv", LOG)}).json()
            assert answer["open"].startswith("/maps/?")
            project, visitor = project_in(answer), Visitor(session, url + "/maps")
            # A failure whose message would quote what was sent.
            assert "went wrong" in Visitor(session, url).open("/Anazqxj", project).text

            renaming = threading.Thread(target=keep_renaming, args=(Visitor(session, url + "/maps"),))
            renaming.start()
            half = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            half.sendall(
                b"POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n"
                b"Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
                b'Content-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n' + LOG
            )
            until(lambda: saved)
            visitor.start_fit(project)
            assert until(lambda: (state := visitor.state_of_fit(project)) != "waiting" and state) == "running"
        renaming.join()
        half.close()

        with hosted_server(data, log, web_processes=1, path_prefix="maps", requests_per_minute=10**6) as (
            _,
            url,
        ):
            visitor = Visitor(session, url + "/maps")
            page = visitor.open("/data", project).text
            assert "420 events of 12 learners" in page
            assert any(f'"Name {number}"' in page for number in (saved[-1], saved[-1] + 1))
            until(lambda: visitor.state_of_fit(project) == "done")
            assert "belongs to another" in Visitor(browser_session(), url + "/maps").open("/", project).text
    assert len(list(data.glob("visitors/*/*/tables"))) == 1
    text = (tmp_path / "log").read_text()
    assert "A callback failed" in text
    assert not PRIVATE.search(text)
    assert project not in text
