"""Telling attributes from identifiers, and numbers from words."""

import re

import pandas as pd

from learnmap.pipelines.logs.importing.columns import LEARNER_NAMES
from learnmap.pipelines.logs.importing.labels import unify
from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.logs.times.column import to_numbers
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
MOSTLY = 0.8


def name_columns(table: pd.DataFrame) -> tuple[str, str] | None:
    """The columns of first and last names, in any of Moodle's languages."""
    spellings = [(["First name", "Given name", "Forename", "Name"], ["Last name", "Surname", "Family name"])]
    for firsts, lasts in spellings + [(one.first_name, one.last_name) for one in languages().values()]:
        first = first_column(table.columns, *firsts)
        last = first_column([name for name in table if name != first], *lasts)
        if first and last:
            return first, last
    return None


def identifiers(table: pd.DataFrame) -> list[str]:
    """The columns that say who a person is. They match people, and are never offered as attributes."""
    names = name_columns(table) or ()
    return [
        name
        for name in table
        if name in names
        or re.fullmatch(IDENTIFIER, squash(name))
        or table[name].astype("str").str.contains(r"\S@\S+\.").any()
    ]


def typed_attributes(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Numbers as numbers and the rest as text, without empty columns; and notes on what was lost."""
    columns, notes = {}, []
    for name in table:
        text = table[name].astype("str")
        text = text.mask(text.isin(NO_VALUE))
        if not text.count():
            continue
        numbers = pd.Series(to_numbers(_plain_numbers(text)), text.index)
        if numbers.count() < MOSTLY * text.count():
            columns[name] = unify(text, are_ids=False)[0].astype("str").set_axis(text.index)
            continue
        columns[name] = numbers
        if len(words := text[numbers.isna()].dropna()):
            notes.append(
                f"In “{name}”, {len(words):,} value(s) are not numbers and count as missing: "
                f"{quoted(natural_order(set(words))[:5])}."
            )
    return pd.DataFrame(columns, table.index), notes


def _plain_numbers(text: pd.Series) -> pd.Series:
    """Without percent signs and the marks between thousands."""
    text = text.str.normalize("NFKC").str.replace(r"\s*%$|^'", "", regex=True).str.replace("−", "-")
    text = text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True).str.replace(
        r"^([+-]?)([.,]\d)", r"\g<1>0\2", regex=True
    )
    for mark, decimal in ((",", r"\."), (r"\.", ",")):
        marked = text[text.str.contains(mark)]
        grouped = marked.str.fullmatch(rf"-?[1-9]\d{{0,2}}(?:{mark}\d{{3}})+(?:{decimal}\d+)?").all()
        # "1,234" is a thousand only beside values such as "950" or "1,234.5".
        if len(marked) and grouped and text.str.contains(rf"^\d{{3}}$|\d{decimal}\d+$").any():
            return text.str.replace(mark, "", regex=True)
    return text
