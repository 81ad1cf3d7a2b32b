"""What a Moodle event means: its category, and whether only staff can cause it.

Each entry has two patterns. The first reads the event's key (`mod_quiz/attempt_started`), and the
second its description, which is English in every language.
"""

import pandas as pd

from learnmap.pipelines.logs.recipe import StaffBy
from learnmap.pipelines.logs.sources.source import ECHO, STAFF_SIGN
from learnmap.pipelines.logs.values import blank, classify, coalesce, recode, where

STAFF_SIGNS = {
    "edited the course": (
        r"^core/course_(module|section)_(created|updated|deleted)|^core/course_(created|updated|restored|reset)"
        r"|^core/course_backup|^core/(enrol_instance|grouping)_(created|updated|deleted)"
        r"|^mod_book/chapter_(created|updated|deleted)|^mod_quiz/(edit_page_viewed|attempt_preview)",
        r"'' (created|updated|deleted|restored) (the '\w+' activity|section number|the course with|a backup"
        r"|the instance of enrolment|the grouping with|the chapter)|viewed the edit quiz page|previewed",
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
# What staff do inside an activity. These events keep that activity's category.
TUTOR_SIGNS = {
    "graded work": (
        r"^mod_lesson/essay_(assessed|attempt_viewed)|^mod_quiz/attempt_(regraded|manual_grading)"
        r"|^mod_assign/(marker_|workflow_state|batch_set|identities_|submission_(un)?locked)"
        r"|^mod_workshop/assessments?_(reevaluated|reset|evaluations_reset)|^gradeimport",
        r"has marked the essay|viewed the essay grade|regraded quiz attempt"
        r"|(set|viewed) the (batch set|marker for|workflow state)|revealed identities"
        r"|locked the submission for|overrode the completion",
    ),
    "ran an activity": (
        r"^mod_workshop/phase_switched|^mod_forum/(discussion_(moved|(un)?pinned|lock)|subscribers_viewed)"
        r"|^mod_glossary/entry_(dis)?approved|_override_(created|updated|deleted)|^mod_lesson/page_"
        r"|^mod_folder/folder_updated|^mod_attendance/(attendance_taken$|session_(added|updated|deleted))",
        r"switched the phase|(moved|pinned|locked) the discussion|subscribers list"
        r"|approved the glossary entry|(created|updated|deleted) the override|updated the folder activity"
        r"|^user \S+ (took attendance|added a session)",
    ),
    "read the class's reports": (
        r"^report_(outline/activity_report|completion/report|progress/|stats/report)|^mod_scorm/report_viewed",
        r"viewed the (outline activity|course completion|statistics) report for the course",
    ),
}
# Learners cause these too, by enrolling themselves or by a quiz; they count only when done to someone else.
ENROLMENT = (
    r"^core/(user_enrolment|role_(un)?assigned)",
    r"enrolled the user|the enrolment for the user|assigned the role",
)
GRADING = (r"^core/(user_graded|grade_deleted)", r"(updated|deleted) the grade with id")
GROUP_SETUP = (r"^core/group_(created|updated|deleted)", r"'' (created|updated|deleted) the group with")
GROUPING = (r"^core/group_member", r"(added|removed) the user .* group")
# A learner's group work or peer review can do these to classmates, so they count only without OWN_WORK.
DOUBTFUL_SIGNS = {"graded other people": GRADING, "put other people in groups": GROUPING}
OWN_WORK = (
    r"^mod_quiz/attempt_(started|submitted)|^mod_(assign|workshop)/(assessable|submission_(created|assessed))"
    r"|^assignsubmission_(file|onlinetext)",
    r"(started|submitted) the (attempt|submission)|uploaded a file to the submission"
    r"|(created|assessed) the submission",
)

TICK, GRADE = "completion", "grade"
ECHOES = {
    TICK: (r"^core/course_module_completion_updated", r"updated the completion state"),
    GRADE: GRADING,
    "other": (
        r"^core/(badge_awarded|course_completed|notification_sent|grade_item_)|^mod_wiki/page_locks_deleted"
        r"|^mod_quiz/attempt_(abandoned|becameoverdue|autosaved|graded)",
        r"been awarded the badge|'' completed the course|sent a notification|(created|updated) a grade item"
        r"|deleted locks for|marked as abandoned|attempt with id '' .*(is overdue|auto-?saved)",
    ),
}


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
        *STAFF_SIGNS.values(),
        ENROLMENT,
        GROUPING,
        GROUP_SETUP,
        (r"^core/calendar_", r"(created|updated|deleted) the event "),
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


def interpreted(
    keys: pd.Series, described: pd.Series, person: pd.Series, done_to_another: pd.Series, staff_by: StaffBy
) -> dict[str, pd.Series]:
    """The columns that say what each event means: its category, and whether staff or Moodle caused it."""

    def shown(entries: dict[str, tuple[str, str]]) -> pd.Series:
        return meaning(entries, keys, described)

    to_self = ~done_to_another.to_numpy()
    if staff_by == "editing":
        signs = coalesce(
            shown(STAFF_SIGNS | {"set up groups": GROUP_SETUP}),
            blank(shown({"enrolled other people": _any(ENROLMENT, GROUPING)}), to_self),
        )
    else:
        workers = person[shown({"work": OWN_WORK}).notna()].unique()
        signs = coalesce(
            shown(STAFF_SIGNS),
            shown(TUTOR_SIGNS),
            blank(shown({"enrolled other people": ENROLMENT}), to_self),
            blank(shown(DOUBTFUL_SIGNS), to_self | where(person, lambda names: names.isin(workers))),
        )
    return {"Category": categories(keys, described), STAFF_SIGN: signs, ECHO: shown(ECHOES)}
