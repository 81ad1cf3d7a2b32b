"""A small simulated Moodle class in which everything private can be searched for."""

import io
import re
import zipfile
from random import Random
from urllib.parse import parse_qs, urlsplit

PEOPLE = [f"{first}zqxj {last}zqxj" for first in ("Ana", "Bo", "Cy", "Di") for last in ("Ek", "Fa", "Gu")]
PRIVATE = re.compile(r"zqxj|\b7700\d\d\b(?<!\.7700\d\d)|203\.0\.113|user with id")
CLICKS = [
    ("Course: Art", "System", "Course viewed"),
    ("Quiz: One", "Quiz", "Quiz attempt started"),
    ("File: Notes", "File", "Course module viewed"),
    ("Forum: Bozqxj is ill", "Forum", "Discussion viewed"),
]


def _log():
    random, rows = Random(0), []
    for number, name in enumerate(PEOPLE):
        for day in range(1, 29, 4):
            for minute in range(5):
                context, component, event = random.choice(CLICKS)
                rows.append(
                    f"2021-03-{day:02} 10:{minute:02}:00,{name},-,{context},{component},{event},"
                    f"The user with id '7700{number:02}' wrote textzqxj.,web,203.0.113.{number + 40}"
                )
    header = (
        "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address"
    )
    return "\n".join([header, *sorted(rows, reverse=True)]).encode()


LOG = _log()
GRADES = "\n".join(
    ["First name,Surname,Email address,Tutor,Course total"]
    + [
        f"{name.replace(' ', ',')},m{at}zqxj@example.org,Mr {'XY'[at % 2]}zqxj,{at * 7 % 12}"
        for at, name in enumerate(PEOPLE)
    ]
).encode()


def drop(client, content, name="classzqxj.csv", **form):
    return client.post("/upload", data={"files": (io.BytesIO(content), name), **form}).json


def answering(app, content, name, query, *answers):
    """Drops a file on the open project, and gives these answers to whatever is asked."""
    form = {"query": query}
    for value in answers:
        if "question" not in (answer := drop(app.server.test_client(), content, name, **form)):
            return answer
        form[answer["field"]] = value
    return drop(app.server.test_client(), content, name, **form)


def project_in(answer):
    return parse_qs(urlsplit(answer["open"]).query)["project"][0]


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
