"""How the patterns found in the data line up with processes defined by rules."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.activity.labelling import label
from learnmap.pipelines.activity.rules import Rules
from learnmap.pipelines.patterns.stretches import Stretches
from learnmap.pipelines.result import Result

LIBRARY = "srl"
LEAST_COVERED = 0.2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LineUp(Result):
    """A line-up says how far the patterns that were found agree with processes that rules define."""

    table: pd.DataFrame  # numbers of actions, by pattern (rows) and process
    ami: float  # adjusted mutual information: 0 by chance, 1 for the same division of the actions
    covered: float  # the share of the actions that a rule matched
    notes: tuple[str, ...]

    @property
    def applies(self) -> bool:
        return self.covered >= LEAST_COVERED

    @property
    def sentence(self) -> str:
        """Say how far the patterns agree with the processes."""
        if not self.applies:
            return (
                f"The rules match {self.covered:.0%} of this log's actions, too few to compare with. "
                "List the log's actions under the rules' categories, or write rules for this kind of task."
            )
        return (
            f"Patterns and processes agree by {self.ami:.2f}, where 0 is chance and 1 is full agreement "
            f"(adjusted mutual information). The rules match {self.covered:.0%} of the actions."
        )

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.notes, self.table.to_string()])


def line_up(stretches: Stretches, rules: Rules = LIBRARY) -> LineUp:
    """Cross each action's pattern with its process. Actions that no rule matches are a process too."""
    from sklearn.metrics import adjusted_mutual_info_score

    labels = label(stretches.trace.sequences, rules)
    pattern = np.repeat(stretches.pattern.codes.astype(int), stretches.windows.length)
    rows, columns = stretches.pattern.categories.rename("pattern"), pd.Index(labels.states, name="process")
    counts = np.bincount(pattern * len(columns) + labels.codes, minlength=len(rows) * len(columns))
    return LineUp(
        table=pd.DataFrame(counts.reshape(len(rows), -1), rows, columns),
        ami=float(adjusted_mutual_info_score(pattern, labels.codes)),
        covered=float(np.mean(labels.outcome < len(labels.outcomes) - 1)),
        notes=labels.notes,
    )
