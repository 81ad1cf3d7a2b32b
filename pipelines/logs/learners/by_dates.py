"""Attributes that follow from when each learner was there, and from the file that holds them."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.cohorts import COHORT, active_days, day_numbers, find_cohorts
from learnmap.pipelines.logs.report import Clock
from learnmap.pipelines.logs.sources.source import FILE
from learnmap.pipelines.logs.values import distinct
from learnmap.pipelines.text.names import first_column, told_apart

IN_OWN_FILE = 0.9  # of a file's events; files that split a term, and not the learners, have far fewer


def with_cohorts(learners: pd.DataFrame, events: pd.DataFrame, clock: Clock) -> pd.DataFrame:
    """Add “Cohort” to the attributes if the course was taught more than once, and “File name” if the
    log came in a file for each class.
    """
    learner = events["learner"].cat.codes.to_numpy().astype(np.int64)
    found = {}
    if clock == "calendar" and not first_column(learners.columns, COHORT):
        cohorts = find_cohorts(*active_days(learner, day_numbers(events))[:2])
        found[COHORT] = np.empty(len(learners), object)
        for name, cohort in zip(told_apart(one.name for one in cohorts), cohorts, strict=True):
            found[COHORT][cohort.members] = name
    if FILE in events and FILE not in learners:
        file, names = distinct(events[FILE])
        counts = pd.DataFrame({"learner": learner, "file": file}).value_counts().reset_index()
        own = counts.drop_duplicates("learner").sort_values("learner")
        at_home = np.bincount(own["file"], own["count"], len(names))
        parts_learners = (at_home >= IN_OWN_FILE * np.bincount(file, minlength=len(names))).all()
        if parts_learners and len(names) <= len(learners) / 2:
            found[FILE] = names.to_numpy(object)[own["file"]]
    added = pd.DataFrame(found, learners.index, dtype="str")
    return learners.join(added.loc[:, added.nunique() > 1])
