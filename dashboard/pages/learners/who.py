"""The learner that an address names."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnmap.dashboard import address
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences


@dataclass(frozen=True, eq=False)
class Learner:
    scope: Scope
    token: str
    position: int  # in the log's table of learners

    @property
    def name(self) -> str:
        return str(self.scope.whole.learners.index[self.position])

    @cached_property
    def sessions(self) -> Sequences:
        return self.scope.sessions.select(self.scope.sessions.learner == self.position)

    @property
    def events(self) -> NDArray[np.bool_]:
        """Which of the scope's events are theirs."""
        return self.scope.sessions.event_learner == self.position


def learner_in(scope: Scope, token: str | None = None) -> Learner:
    """The one in the address, unless another token is given."""
    token, project = token or scope.parameter("who"), scope.project.id
    positions = scope.cached(
        ("learner tokens", project),
        lambda: {
            address.learner_token(project, name): at for at, name in enumerate(scope.whole.learners.index)
        },
    )
    if token not in positions:
        raise LearnmapError("That learner is not in this log. Choose one from the list of learners.")
    return Learner(scope, token, positions[token])


def learner_link(scope: Scope, name: str) -> str:
    return scope.link("/learners", who=address.learner_token(scope.project.id, name))
