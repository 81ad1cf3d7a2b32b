"""Where tables name people, whether or not those people did anything."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from learnmap.pipelines.logs.learners.attributes import IDENTIFIER, identifiers, name_columns
from learnmap.pipelines.logs.learners.gradebook import tidy_gradebook
from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.logs.sources.source import cells
from learnmap.pipelines.logs.values import distinct, joined, matches
from learnmap.pipelines.text.names import squash

ROLES = "tutor|teacher|mentor|advis[eo]r|supervisor|instructor|grader|marker|coder|partner|guardian"
# A bare name or id in a log is the event's own.
OF_PEOPLE = f"(?!(name|id|column1)$)({IDENTIFIER})|affecteduser|actorname|orgresource"
OF_A_ROLE = (
    f".*({ROLES}|(other|target|related|to|from)(user|student|learner)|peer|reviewer|sender|recipient|author"
    "|owner|assignee|edby)s?((full|first|last|sur)?name)?|parentname"
)
NOT_A_NAME = r"(?i).*\d.*|yes|no|none|true|false|unknown|(\S+\s+){6}.*"
PLACEHOLDERS = r"(?i)(guest|admin) user|student, test|test student"  # Moodle's and Canvas's own accounts
LABELLED = re.compile(r"([^:：]{2,30})[:：]\s*(\S.*)")
FREE_TEXT = "description|message|comment|feedback|remark|note|text$|body"


def is_free_text(column: str) -> bool:
    return bool(re.search(FREE_TEXT, squash(column))) and not squash(column).endswith("context")


def people_in(table: pd.DataFrame, *, but: Iterable[str] = ()) -> set[str]:
    """From the columns whose names say that they hold people. Those in `but` are known not to."""
    found: set[str] = set()
    if halves := name_columns(table):
        first, last = (table[name] for name in halves)
        found.update(texts(joined(first, last, " ")), texts(last))
    for name in table.columns.difference(list(but)):
        if re.fullmatch(OF_PEOPLE, squash(name)):
            found.update(texts(table[name]))
        elif re.fullmatch(OF_A_ROLE, squash(name)):
            found.update(one for one in texts(table[name]) if not re.fullmatch(NOT_A_NAME, one))
    # Caliper and xAPI say so when the object of an event is a person.
    if "object.name" in table:
        is_person = matches(cells(table, "object.type", "object.objectType"), "(Person|Agent)$")
        found.update(table["object.name"][is_person].dropna().unique())
    return found


def people_listed(table: pd.DataFrame) -> set[str]:
    """Of a table with a row for each person, whose names the log may know only as ids."""
    table = tidy_gradebook(table)
    return people_in(table).union(*(texts(table[name]) for name in identifiers(table)))


def profile_owners(labels: Iterable[str]) -> Iterator[str]:
    """Moodle calls a person's own pages “User: Ana Silva”, with a word that its headers also use."""
    headers = " ".join(squash(one) for each in languages().values() for one in each.headers["Affected user"])
    for found in filter(None, map(LABELLED.fullmatch, labels)):
        word = squash(found[1]).replace("á", "a")  # Brazil's “Usuário”
        if len(word) >= (4 if word.isascii() else 2) and word in headers:
            yield found[2]


def texts(column: pd.Series) -> list[str]:
    return distinct(column)[1].astype("str").tolist()
