"""What a Moodle event means: its category, and whether only staff can cause it.

Each entry has two patterns. The first reads the event's key (`mod_quiz/attempt_started`), and the
second its description, which is English in every language.
"""

import pandas as pd

from learnmap.pipelines.logs.values import classify, coalesce, recode

STAFF_SIGNS = {
    "edited the course": (
        r"^core/course_(module|section)_(created|updated|deleted)|^core/course_(created|updated|restored|reset)"
        r"|^core/course_backup|^core/(enrol_instance|group|grouping)_(created|updated|deleted)"
        r"|^mod_book/chapter_(created|updated|deleted)|^mod_quiz/(edit_page_viewed|attempt_preview)",
        r"'' (created|updated|deleted|restored) (the '\w+' activity|section number|the course with|a backup"
        r"|the instance of enrolment|the group(ing)? with|the chapter)|viewed the edit quiz page|previewed",
    ),
    "graded work": (
        r"^mod_assign/(grading_|submission_graded|all_submissions_downloaded|extension_granted)"
        r"|^mod_quiz/question_manually_graded|^gradereport_(grader|singleview|history)|^gradeexport",
        r"viewed the grading (table|form)|graded the submission|downloaded all the submissions"
        r"|manually graded|granted an extension|viewed the (grader|singleview) report",
    ),
    "read the class's reports": (
        r"^report_(log|loglive|participation)/report_viewed|^mod_quiz/report_viewed",
        r"viewed the (live )?log report for the course|"
        r"course participation report|viewed the report '' for the quiz",
    ),
}
# Learners cause these too, by enrolling themselves; they are a sign only when done to someone else.
ENROLLED_OTHERS = "enrolled other people"
ENROLMENT = (
    r"^core/(user_enrolment|role_(un)?assigned|group_member)",
    r"enrolled the user|the enrolment for the user|assigned the role|(added|removed) the user .* group",
)


def _modules(*names: str) -> tuple[str, str]:
    either = "|".join(names)
    return (
        rf"^mod_({either})(/|$)",
        rf"'({either})' activity|\b({either}) (activity |package )?with (the )?course module id",
    )


def _any(*entries: tuple[str, str]) -> tuple[str, str]:
    keys, descriptions = zip(*entries, strict=True)
    return "|".join(keys), "|".join(descriptions)


CATEGORIES = {
    "Course admin": _any(
        *STAFF_SIGNS.values(), ENROLMENT, (r"^core/calendar_", r"(created|updated|deleted) the event ")
    ),
    "Course page": (
        r"^core/(course_viewed|course_section_viewed|section_viewed|dashboard_viewed|recent_activity|course_inf)",
        r"viewed the (section (number|with id) .*)?course with id|"
        r"viewed the section with id|viewed their dashboard",
    ),
    "Progress": (r"completion|course_completed|badge", r"completion|completed the course|badge"),
    "Grades": (
        r"^gradereport|^core/(user_graded|grade_)|^mod_assign/feedback_viewed",
        r"gradebook|the grade with id|viewed the feedback for the user",
    ),
    "Submission": (
        r"^assignsubmission_(file|onlinetext)|^mod_assign/(assessable_submitted|"
        r"statement_accepted)|add submission",
        r"submitted the submission|uploaded a file to the submission|(file|online text) submission"
        r"|accepted the statement|submission sent to",
    ),
    "Assignment": _any(
        _modules("assign", "assignment", "workshop", "turnitintooltwo", "vpl"),
        ("^assignsubmission|turnitin", "turnitin|submission inbox"),
    ),
    "Quiz": _modules("quiz"),
    "Forum post": (
        r"^mod_forum/((post|discussion)_(created|updated|deleted)|assessable_uploaded)",
        r"(created|updated|deleted) the (post|discussion) |posted content in the forum",
    ),
    "Forum": _any(_modules("forum", "hsuforum"), ("^mod_forum", r"\bforum\b")),
    "Materials": _any(
        _modules("resource", "page", "book", "folder", "url", "imscp", "label"),
        ("^booktool", r"\bthe (book|folder) "),
    ),
    "Interactive lesson": _any(_modules("lesson", "scorm", "lti", "h5pactivity", "hvp"), ("h5p", "h5p")),
    "Wiki and glossary": _modules("wiki", "glossary", "data", "database"),
    "Survey": _modules("choice", "feedback", "survey", "questionnaire"),
    "Chat and meetings": _any(
        _modules("chat", "bigbluebuttonbn", "zoom"), ("message_|bigbluebutton|zoom", "(sent|read) a message")
    ),
    "People": (r"^core/user_(list|profile)_viewed", r"viewed the (list of users|profile)"),
}
OTHER = "Other"


def templates(descriptions: pd.Series) -> pd.Series:
    """Descriptions without their ids, and without the titles and search terms that people typed."""

    def strip(text: pd.Series) -> pd.Series:
        text = text.str.replace(r"'(\w+)' activity", r"<\1> activity", regex=True)
        return text.str.replace(r"'[^']*'|\"[^\"]*\"", "''", regex=True)

    # In two steps, so that the slower one sees few distinct values.
    short = recode(descriptions, lambda text: text.str.replace(r"\d+'", "'", regex=True))
    return recode(
        short, lambda text: strip(text).str.replace(r"<(\w+)> activity", r"'\1' activity", regex=True)
    )


def meaning(entries: dict[str, tuple[str, str]], keys: pd.Series, described: pd.Series) -> pd.Series:
    """The description decides where it can, so that every language gives the same answer."""
    return coalesce(
        classify(described, {name: description for name, (_, description) in entries.items()}),
        classify(keys, {name: key for name, (key, _) in entries.items()}),
    )


def categories(keys: pd.Series, described: pd.Series) -> pd.Series:
    found = meaning(CATEGORIES, keys, described)
    return found.cat.add_categories(OTHER).fillna(OTHER)


def staff_signs(keys: pd.Series, described: pd.Series, done_to_another: pd.Series) -> pd.Series:
    enrolling = meaning({ENROLLED_OTHERS: ENROLMENT}, keys, described).where(done_to_another)
    return coalesce(meaning(STAFF_SIGNS, keys, described), enrolling)
