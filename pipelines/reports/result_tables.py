"""The numbers of an analysis as tables: those of its models, and those of its learners."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import ResultTable
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.timelines.rows import steps_of
from learnmap.pipelines.logs.sequences import MISSING, Sequences

MOST_WIDE_CELLS = 20_000_000


def model_tables(analysis: Analysis) -> dict[str, ResultTable]:
    return {name: table for one, _ in analysis.results() for name, table in analysis.tables_of(one).items()}


def learner_tables(analysis: Analysis) -> dict[str, ResultTable]:
    tables = (table for one, result in analysis.results() for table in one.learner_tables(result, analysis))
    return {table.name: _shuffled(table, analysis) for table in tables}


def wide_table(analysis: Analysis) -> ResultTable:
    caption = "Each session's actions, step by step"
    return _shuffled(ResultTable("sequences", caption, wide_sequences(analysis.sessions)), analysis)


def wide_sequences(sessions: Sequences) -> pd.DataFrame:
    """Return a row for each session, with its actions in T1, T2 and so on, for TraMineR, seqHMM and tna.

    A cell is missing where the action is, and after the session's end.
    """
    longest = int(sessions.lengths.max())
    if len(sessions) * longest > MOST_WIDE_CELLS:
        raise LearnmapError(
            f"{len(sessions):,} sessions of up to {longest:,} events make over {MOST_WIDE_CELLS:,} cells. "
            "Set a maximum length for sessions (--max-length), or filter the log."
        )
    grid = np.full((longest, len(sessions)), MISSING, np.int16)
    grid[steps_of(sessions.offsets), np.repeat(np.arange(len(sessions)), sessions.lengths)] = sessions.codes
    kind = pd.CategoricalDtype(sessions.actions)
    steps = {f"T{step}": pd.Categorical.from_codes(codes, dtype=kind) for step, codes in enumerate(grid, 1)}
    learners = sessions.log.learners.index[sessions.learner]
    return pd.DataFrame({"learner": learners, "session": sessions.numbers} | steps)


def _shuffled(table: ResultTable, analysis: Analysis) -> ResultTable:
    """Pseudonyms in the order of the real names would give those away."""
    if not analysis.anonymous:
        return table
    order = np.argsort(pd.factorize(table.frame.iloc[:, 0].astype("str"), sort=True)[0], kind="stable")
    return replace(table, frame=table.frame.iloc[order].reset_index(drop=True))
