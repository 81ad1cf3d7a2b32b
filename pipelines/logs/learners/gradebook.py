"""The habits of Moodle's gradebook and quiz report."""

import re

import pandas as pd

from learnmap.pipelines.logs.importing.recognition import is_quiz_report
from learnmap.pipelines.logs.learners.attributes import name_columns
from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.text.names import squash

SUMMARY_ROWS = r"(?i)(overall|group) average|points possible"
ABOUT_AN_ATTEMPT = ("state", "status", "startedon", "started", "completed", "timetaken", "duration")
EPOCH_SECONDS = r"1\d{9}"
SECONDS_OF_A_DOWNLOAD = 600  # Moodle writes the time anew in each row
FEEDBACK = re.compile(r"(?i)\((feedback|r[ée]troaction|retroalimentaci\w+|comm?ent\w+|отзыв)\)$")


def tidy_gradebook(cells: pd.DataFrame) -> pd.DataFrame:
    """Returns it without summary rows, feedback and the time of download, and with the total first."""
    if cells.empty:
        return cells
    cells = cells[~cells.iloc[:, 0].astype("str").str.fullmatch(SUMMARY_ROWS)]
    about_attempts = ABOUT_AN_ATTEMPT if is_quiz_report(cells) else ()
    unwanted = {
        name
        for name in cells
        if squash(name).startswith("lastdownloaded")
        or squash(name) in about_attempts
        or FEEDBACK.search(name)
    }
    last = cells.iloc[:, -1].astype("str")
    if last.str.fullmatch(EPOCH_SECONDS).all() and _is_time_of_download(last.astype("int64"), cells):
        unwanted.add(cells.columns[-1])
    totals = tuple(squash(name) for language in languages().values() for name in language.course_total)
    kept = [name for name in cells if name not in unwanted]
    return cells[sorted(kept, key=lambda name: not squash(name).startswith(totals))]


def _is_time_of_download(numbers: pd.Series, cells: pd.DataFrame) -> bool:
    """Ten-digit ids may be close together too, but they all differ, and need no column of names."""
    close = numbers.max() - numbers.min() < SECONDS_OF_A_DOWNLOAD
    return bool(close and (numbers.nunique() == 1 or (name_columns(cells) and not numbers.is_unique)))


def best_attempts(
    attributes: pd.DataFrame, learner: pd.Series, original: pd.DataFrame, notes: list[str]
) -> pd.DataFrame:
    """A quiz report has a row per attempt. Like Moodle by default, take the highest grade."""
    grade = next((name for name in attributes if name.casefold().startswith("grade/")), None)
    if not grade or not is_quiz_report(original):
        return attributes
    notes.append("This is a quiz report: each learner's attempt with the highest grade was used.")
    ranked = attributes.assign(Attempts=attributes.groupby(learner)[grade].transform("size").astype(float))
    ranked = ranked.sort_values(grade, ascending=False, kind="stable")
    return ranked[~learner[ranked.index].duplicated()]
