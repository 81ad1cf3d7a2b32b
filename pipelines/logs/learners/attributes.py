"""Telling attributes from identifiers, and numbers from words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.importing.columns import LEARNER_NAMES
from learnmap.pipelines.logs.importing.labels import unify
from learnmap.pipelines.logs.learners.letters import letter_rank
from learnmap.pipelines.logs.learners.numbers import read_numbers
from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.logs.values import natural_order
from learnmap.pipelines.text.names import first_column, quoted, squash

IDENTIFIER = "|".join(
    [
        *LEARNER_NAMES[:3],
        r"id(number)?|.*(e?mail|correo|courriel).*|sis(user|login)id|(roll|matric\w*|registration)(no|nr|number|nummer)"
        r"|(applicant|first|last|given|family|middle|sur|fore|nick)name|birthdate|dateofbirth|phone.*|column1",
    ]
)
NO_VALUE = ("-", "–", "NA", "N/A", "n/a", "NaN", "NULL", "#N/A", "#DIV/0!", "#VALUE!")
NO_GRADE = re.compile(
    r"(?i)abs(ent|ence|ente|\.)?|ab|ausente|assente|afwezig|abwesend|fehlt|ex(cused|empt(ed)?)?|missing|none"
    r"|(not?|non|un)[ -]?(graded?|submi(tted|ssion)|attempt(ed)?|show|mark(ed)?|yet graded|presentado)"
    r"|dn[asf]|n[psr]|inc(omplete)?|withdr[ae]wn?|deferred|pending|ill|sick|tb[acd]|needs grading|[?–—-]+"
)
GRADE_NAME = re.compile(
    r"(?i)grade|(?<![a-z])(marks?|not[ae]s?|voto|cijfer|exam|quiz|test|essay|final|overall|gpa)(?![a-z])"
    r"|score|result|total|points|punkte|bewertung|calificaci|assignment|\((real|letter|percentage)\)"
)
ADDRESS = re.compile(r"\S@\S+\.")
MOSTLY, HALF = 0.8, 0.5
FEWEST_GRADES = 5  # a column with fewer numbers, among words, may well be classes or years


def name_columns(table: pd.DataFrame) -> tuple[str, str] | None:
    """The columns of first and last names, in any of Moodle's languages."""
    spellings = [(["First name", "Given name", "Forename", "Name"], ["Last name", "Surname", "Family name"])]
    spellings += [(one.first_name, one.last_name) for one in languages().values()]
    known = {squash(name) for halves in spellings for half in halves for name in half}
    candidates = [name for name in table if squash(name) in known]
    for firsts, lasts in spellings:
        first = first_column(candidates, *firsts)
        last = first_column([name for name in candidates if name != first], *lasts)
        if first and last:
            return first, last
    return None


def identifiers(table: pd.DataFrame) -> list[str]:
    """The columns that say who a person is. They match people, and are never offered as attributes."""
    names = name_columns(table) or ()
    return [
        name
        for name, column in table.items()
        if name in names
        or re.fullmatch(IDENTIFIER, squash(name))
        or any("@" in text and ADDRESS.search(text) for text in texts_of(column) if text)
    ]


def texts_of(column: pd.Series) -> list[str | None]:
    """Returns the cells as a list, which is much quicker than pandas on a table of many short columns."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column.astype("str")
    return [cell if isinstance(cell, str) else None for cell in column.tolist()]


def is_grade_name(name: str) -> bool:
    return bool(GRADE_NAME.search(name))


def typed_attributes(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Numbers as numbers and the rest as text, without empty columns; and notes on what was lost."""
    columns: dict[str, Any] = {}
    notes = []
    for name, column in table.items():
        cells = texts_of(column)
        counts = Counter(text for text in cells if text and text not in NO_VALUE)
        if not counts:
            continue
        numbers = read_numbers(counts, are_grades=is_grade_name(name))
        meanings: dict[Any, Any] = numbers.values
        if _is_column_of(meanings, counts, name):
            kind, columns[name] = "numbers", np.array([meanings.get(text, np.nan) for text in cells])
            if numbers.note:
                notes.append(f"In “{name}”, {numbers.note}.")
        elif is_grade_name(name) and _is_column_of(letters := _letters(counts), counts, name):
            kind, columns[name] = (
                "letter grades",
                pd.array([letters.get(text or "") for text in cells], "str"),
            )
        else:
            text = pd.Series([text if text in counts else None for text in cells], dtype="str")
            columns[name] = unify(text, are_ids=False)[0].astype("str").array
            continue
        if words := [text for text in counts if text not in meanings]:
            notes.append(
                f"In “{name}”, {sum(counts[word] for word in words):,} value(s) are not {kind} and count as "
                f"missing: {quoted(natural_order(words)[:5])}."
            )
    return pd.DataFrame(columns, table.index), notes


def _letters(texts: Iterable[str]) -> dict[str, str]:
    spelt = {text: re.sub("[−–]", "-", text.upper().replace(" ", "")) for text in texts}
    return {text: letter for text, letter in spelt.items() if letter_rank(letter) is not None}


def _is_column_of(understood: Collection[str], counts: Counter[str], name: str) -> bool:
    """Whether the texts that were not understood are gaps in a column of grades, and no levels of its own."""
    words = [text for text in counts if text not in understood and not NO_GRADE.fullmatch(text)]
    known = sum(counts[text] for text in understood)
    share = known / max(known + sum(counts[word] for word in words), 1)
    many_values = len(understood) >= max(FEWEST_GRADES, 2 * len(words))
    return share >= (HALF if many_values or is_grade_name(name) else MOSTLY)
