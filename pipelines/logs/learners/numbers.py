"""Numbers as they are written in gradebooks: 7,5 and 1,234.5, 41 %, 41/100 and 41 (41 %)."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

DIGITS = r"[+-]?[0-9]*[.,]?[0-9](?:[0-9]|[.,][0-9]|[ '’][0-9]{3}(?![0-9]))*(?:[eE][+-]?[0-9]{1,2})?"
PLAIN = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
# Moodle can show a grade in two ways at once, the second in brackets. The first number is the grade.
GRADE = re.compile(
    rf"'?(?P<number>{DIGITS})\.?\s*(?:%|pts?\.?|points?"
    r"|(?:/|out of)\s*(?P<most>[0-9]{1,4}(?:[.,][0-9]+)?))?"
    r"(?:\s*\((?:[0-9.,\s%/+-]+|[A-F][*+-]?)\))?"
)
LETTER_FIRST = re.compile(r"[A-F][*+-]?\s*\((.+)\)")
LONGEST = 40
HIGHEST_MAXIMUM = 1_000  # 2019/2020 is a school year
OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Numbers:
    """What the distinct texts of one column mean."""

    values: dict[str, float]  # of those texts that are numbers
    note: str = ""  # on a choice that the reader may want to check


def read_numbers(texts: Collection[str], *, are_grades: bool) -> Numbers:
    """Reads a column's distinct texts. Fractions of different maximums count only in a column of grades."""
    found = {text: parts for text in texts if (parts := _parts(text))}
    written = [number for number, _ in found.values()]
    grouping, note = _mark_between_thousands(written)
    values = {
        text: value for text, (number, _) in found.items() if (value := _value(number, grouping)) is not None
    }
    maximums = {text: most for text in values if (most := found[text][1]) is not None}
    if len(set(maximums.values())) < 2:
        return Numbers(values, note)
    if not are_grades:
        return Numbers({text: value for text, value in values.items() if text not in maximums}, note)
    percentages = {text: 100 * values[text] / most for text, most in maximums.items()}
    return Numbers(percentages, "the grades have different maximums, so each was made a percentage")


def _parts(text: str) -> tuple[str, float | None] | None:
    """Returns the digits and marks of the number in a text, and the maximum that it is out of."""
    if len(text) > LONGEST:
        return None
    if PLAIN.fullmatch(text):
        return text, None
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if inner := LETTER_FIRST.fullmatch(text):
        text = inner[1]
    if not (found := GRADE.fullmatch(text)):
        return None
    most = float(found["most"].replace(",", ".")) if found["most"] else None
    number = re.sub("[ '’]", "", found["number"])
    if most is not None and not (0 < most <= HIGHEST_MAXIMUM and (_value(number, None) or 0) <= 2 * most):
        return None
    return number, most


def _mark_between_thousands(written: list[str]) -> tuple[str | None, str]:
    """A mark is a decimal mark unless the column proves that it groups thousands. Also returns any doubt."""
    doubt = ""
    for mark, other in OTHER_MARK.items():
        marked = [number for number in written if mark in number]
        grouped = re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+(?:[{other}][0-9]+)?")
        if not marked or not all(map(grouped.fullmatch, marked)):
            continue
        if any(other in number or number.count(mark) > 1 for number in marked):
            return mark, ""
        # No percentage is above 100. Beside such a number, 1,200 would have been written 1,2 if it were that.
        rest = [number for number in written if mark not in number]
        if any((_value(number, None) or 0) > 100 for number in rest):
            if any(number.endswith("0") for number in marked) or any(other in number for number in rest):
                return mark, ""
            if mark == ",":  # a spreadsheet's own numbers arrive with a point, and are never in doubt
                doubt = f"the comma in values such as “{marked[0]}” was read as a decimal mark"
    return None, doubt


def _value(number: str, grouping: str | None) -> float | None:
    if grouping:
        number = number.replace(grouping, "")
    try:
        return float(number.replace(",", "."))
    except ValueError:  # it has several marks, as a date does
        return None
