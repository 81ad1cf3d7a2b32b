"""The log report of Moodle before version 2.7, whose actions read "forum view discussion (address)"."""

import pandas as pd

from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.sources.moodle import meaning, people
from learnmap.pipelines.logs.sources.source import ITEM, Source, cells, has, told_apart_by, with_columns
from learnmap.pipelines.logs.values import classify, coalesce, constant, joined, matches, recode

NAME = ("User full name", "Full name")
STAFF_SIGNS = {
    "edited the course": r"^course ((add|update|delete) mod|editsection|update$)|^quiz (editq|preview)",
    "graded work": r"^assign(ment)? .*(grading|grade submission|update grades|download all)|^quiz manualg",
    "read the class's reports": r"^course report (log|live|outline|participation|stats)|^quiz report",
}
# The other events take the category of their module, as in today's report.
CATEGORIES = {
    "Course admin": "|".join([*STAFF_SIGNS.values(), "^role |^course (un)?enrol"]),
    "Course page": "^course (view|recent)",
    "Submission": "^assign(ment)? (submit|upload)",
    "Forum post": "^forum (add|update|delete) (post|discussion)",
    "Grades": "^grade",
    "People": "^user view",
}


def _derive(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    action = cells(table, "Action")
    event = recode(action, lambda text: text.str.replace(r"\s*\(http.*", "", regex=True))
    module = recode(event, lambda text: text.str.replace(" .*", "", regex=True))
    by_module = meaning.categories(recode(module, lambda names: "mod_" + names), constant(None, len(table)))
    module_id = people.extract_id(action, r"/mod/\w+/view\.php\?id=(?P<id>\d+)")
    return with_columns(
        table,
        {
            "Category": coalesce(classify(event, CATEGORIES), by_module),
            "Module": module,
            "Event": event,
            ITEM: told_apart_by(joined(module, cells(table, "Information"), ": "), module_id),
        },
    )


SOURCE = Source(
    name="moodle-legacy",
    title="a log report of Moodle before version 2.7",
    recognise=has("Time", NAME, "Action", "Information"),
    derive=_derive,
    learner=NAME,
    levels={"category": "Category", "component": "Module", "event": "Event", "resource": ITEM},
    time=("Time",),
    row_order="newest-first",
    exclude={people.GUEST: lambda table: matches(cells(table, *NAME), people.GUEST_NAMES)},
    staff_signs=lambda table: classify(cells(table, "Event"), STAFF_SIGNS),
    same_event=("Action",),
)
