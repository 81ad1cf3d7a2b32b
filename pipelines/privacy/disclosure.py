"""What the owner of a log chose to show of its learners' attributes, and the names of hidden levels."""

import re
from string import ascii_uppercase

import pandas as pd

from learnmap.pipelines.checking import Written
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.learners.attributes import is_grade_name
from learnmap.pipelines.logs.learners.letters import letter_ranks
from learnmap.pipelines.text.names import first_column

LETTERED = re.compile(r"(?i:group )?([A-Z])")
AN_ID = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|number|code|key)\.?$|(user|student|learner|person)[\W_]*(id|number|code|key))"
    r"|[a-z](Id|ID)$"
)
LONG_NUMBER = 100_000


class Disclosure(Written):
    """The attributes that others may see. No other attribute leaves, whatever it is called."""

    attributes: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()  # attributes that are shown with their text, in place of “Group A”


def by_default(log: EventLog, *compared: str | None) -> Disclosure:
    """What is shown until the owner chooses: the attributes being compared, without their text."""
    found = {first_column(log.learners.columns, name) for name in compared if name}
    names = [name for name in log.learners if name in found]
    return Disclosure(attributes=tuple(name for name in names if not looks_like_an_id(log.learners[name])))


def is_text(values: pd.Series) -> bool:
    """Whether an attribute has levels that are masked. Letter grades are a scale, as numbers are."""
    if is_grade_name(str(values.name)) and letter_ranks(values) is not None:
        return False
    return not pd.api.types.is_numeric_dtype(values)


def looks_like_an_id(values: pd.Series) -> bool:
    """Whether a column of numbers seems to say who each learner is."""
    known = values.dropna()
    if not pd.api.types.is_numeric_dtype(values) or 2 * known.nunique() <= len(known):
        return False
    if AN_ID.search(str(values.name)):
        return True
    return bool(((known % 1 == 0) & (known >= LONG_NUMBER)).all())


def lettered_levels(values: pd.Series) -> dict[str, str]:
    """“Group A” for the level that most learners have, “Group B” for the next, and so on.

    Of two that are as large, that of the earlier learner comes first: the alphabet would give them away.
    Levels that are letters already keep them, so that class B is never called “Group A”.
    """
    sizes = values.dropna().astype("str").value_counts(sort=False)
    levels = list(sizes.sort_values(ascending=False, kind="stable").index)
    letters = [found[1] for found in map(LETTERED.fullmatch, levels) if found]
    if len(set(letters)) < len(levels):
        letters = [group_letter(at) for at in range(len(levels))]
    return {level: f"Group {letter}" for level, letter in zip(levels, letters, strict=True)}


def group_letter(position: int) -> str:
    """A to Z, then AA, as the columns of a spreadsheet."""
    before, last = divmod(position, len(ascii_uppercase))
    return (group_letter(before - 1) if before else "") + ascii_uppercase[last]
