import stat
import sys

from flask import Flask

from learnmap.dashboard.server.local_secret import LocalSecret


def started(data):
    server = Flask(__name__)
    server.get("/")(lambda: "projects")
    return server, LocalSecret(server, data)


def test_the_token_that_other_accounts_could_see_works_once(tmp_path):
    server, secret = started(tmp_path)
    tokens = [secret.single_use_token] * 2 + [secret.token] * 2
    assert [server.test_client().get(f"/?token={one}").status_code for one in tokens] == [200, 401, 200, 200]


def test_the_cookie_outlasts_a_restart_and_the_token_does_not(tmp_path):
    server, secret = started(tmp_path)
    cookie = server.test_client().get(f"/?token={secret.token}").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and secret.token not in cookie
    client = started(tmp_path)[0].test_client(use_cookies=False)
    assert client.get("/", headers={"Cookie": cookie.partition(";")[0]}).text == "projects"
    assert client.get(f"/?token={secret.token}").status_code == 401
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "cookie").stat().st_mode) == 0o600
