import pandas as pd

from tests.browser.user import User

PEOPLE = [f"Anzq{letter} Bozq{letter}" for letter in "abcdefghijkl"]


def test_a_link_shows_what_its_owner_chose_and_csv_has_every_row(app, restart, dash_duo, tmp_path):
    restart(hosted=True, read_seconds=120)
    dash_duo.start_server(app)
    user = User(dash_duo.driver, dash_duo.server_url, tmp_path / "downloads")
    actions = ["Read", "Quiz", "Read", "Forum"]
    rows = [(who, actions[step % 4], step) for who in PEOPLE for step in range(200)]
    rows.append((PEOPLE[0], "sicknotezq.pdf", 200))
    pd.DataFrame(rows, columns=["student", "action", "step"]).to_csv(tmp_path / "log.csv", index=False)
    table = {
        "student": PEOPLE,
        "Final grade": range(40, 52),
        "Seat": range(7100, 7112),
        "TA": ["Xzq", "Yzq"] * 6,
    }
    pd.DataFrame(table).to_csv(tmp_path / "grades.csv", index=False)
    user.visit("/projects")
    user.drop(tmp_path / "log.csv", tmp_path / "grades.csv")
    user.sees("Kept until", "#project-name")
    query = "?" + user.driver.current_url.partition("?")[2]

    user.visit("/data/columns" + query)
    user.click("CSV", "[data-whole-table]")
    assert user.downloaded("preview.csv").count(b"\n") == len(rows) + 1

    user.visit("/projects" + query)
    export = user.find(".project-row a", "Export").get_attribute("href").removeprefix(user.url)
    user.click("Make a read-only link")
    user.sees("Left out: “Seat”, “TA”", ".disclosure")
    user.sees("1 name masked", ".disclosure")
    user.choose(".disclosure input[placeholder=Add]", "TA")
    user.sees("Group A in place of “Xzq”", ".disclosure")
    user.click("Others will see", "b")
    user.click("Make the link")
    link = user.find(".project-link a").text.removeprefix(user.url)
    user.visit(link.replace("/?", "/learners?"))
    user.click("Learner P01", ".ag-cell")
    user.sees("Final grade")
    user.sees("Group ")
    assert not any(word in user.find("body").text for word in ("zq", "Seat"))

    user.visit("/projects" + query)
    user.click("Delete everything now")
    user.click("Yes, delete everything now")
    user.sees("No projects yet")
    user.visit(export)
    user.sees("was deleted")
