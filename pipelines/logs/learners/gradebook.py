"""The habits of Moodle's gradebook and quiz report."""

import pandas as pd

from learnmap.pipelines.logs.importing.recognition import is_quiz_report
from learnmap.pipelines.logs.sources.moodle.strings import languages
from learnmap.pipelines.text.names import squash

SUMMARY_ROWS = r"(?i)(overall|group) average|points possible"
ABOUT_AN_ATTEMPT = ("state", "status", "startedon", "started", "completed", "timetaken", "duration")
EPOCH_SECONDS = r"1\d{9}"


def tidy_gradebook(cells: pd.DataFrame) -> pd.DataFrame:
    """Without summary rows and the time of the download, and with the course total first."""
    if cells.empty:
        return cells
    cells = cells[~cells.iloc[:, 0].astype("str").str.fullmatch(SUMMARY_ROWS)]
    unwanted = [
        name
        for name in cells
        if squash(name).startswith("lastdownloaded")
        or (
            name == cells.columns[-1]
            and cells[name].astype("str").str.fullmatch(EPOCH_SECONDS).all()
            and cells[name].nunique() == 1
        )
        or (is_quiz_report(cells) and squash(name) in ABOUT_AN_ATTEMPT)
    ]
    totals = tuple(squash(name) for language in languages().values() for name in language.course_total)
    kept = [name for name in cells if name not in unwanted]
    return cells[sorted(kept, key=lambda name: not squash(name).startswith(totals))]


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
