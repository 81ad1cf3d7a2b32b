"""What to say to a learner in each state, and how often."""

from collections import Counter
from os import PathLike
from typing import Annotated, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.pace import moments_of
from learnmap.pipelines.activity.settings_files import (
    Length,
    Sentence,
    Title,
    from_text,
    microseconds,
    text_of,
)
from learnmap.pipelines.checking import Written

MOST_PROMPTS = 20
USUAL_PROMPTS: dict[str, tuple[str, ...]] = {
    "Wheel Spinning": (
        "This part looks tricky. What do you want your robot to do here? We can take it one step at a time.",
        "Shall we try another way, or ask someone to look at it with you?",
    ),
    "Reflect and Repair": (
        "What did you notice when you ran it? Tell me what you are changing.",
        "What do you think will happen the next time you run it?",
    ),
    "Mind Wandering": (
        "Hello again! What do you like best about your robot so far?",
        "If your robot could do one more thing, what would you pick?",
    ),
}


class Prompts(Written):
    """Prompts are what to say to a learner in each activity state.

    The prompts of a state take turns. After any prompt, a learner gets none for `cool_down`.
    """

    say: dict[Title, Annotated[tuple[Sentence, ...], Field(max_length=MOST_PROMPTS)]] = Field(
        default_factory=USUAL_PROMPTS.copy
    )
    cool_down: Length = "4min"
    call_teacher: tuple[Title, ...] = ("Wheel Spinning",)


GivenPrompts: TypeAlias = Prompts | str | PathLike[str] | None


def read_prompts(prompts: GivenPrompts) -> Prompts:
    if isinstance(prompts, str | PathLike):
        return from_text(Prompts, text_of(prompts), "prompts")
    return prompts or Prompts()


class Prompter:
    """One learner's turn-taking and cool-down."""

    def __init__(self, prompts: Prompts) -> None:
        self._say, self._cool_down = prompts.say, microseconds(prompts.cool_down)
        self._turns: Counter[str] = Counter()
        self._last: int | None = None

    def prompt(self, state: str, time: int) -> str | None:
        """`time` is in microseconds. Without times no cool-down ever ends, so there is one prompt."""
        texts = self._say.get(state)
        if not texts or (self._last is not None and time - self._last < self._cool_down):
            return None
        self._last = time
        self._turns[state] += 1
        return texts[(self._turns[state] - 1) % len(texts)]


def prompts_for(labels: Labels, prompts: GivenPrompts = None) -> pd.Series:
    """Return what a `Tracker` would have said, indexed by the rows of `labels.events` at which it spoke."""
    prompts, sessions = read_prompts(prompts), labels.sessions
    spoken = [code for code, state in enumerate(labels.states) if prompts.say.get(state)]
    events = np.flatnonzero(np.isin(labels.codes, spoken))
    columns = (events, sessions.event_learner[events], labels.codes[events], moments_of(sessions)[events])
    said, listener = {}, None
    for event, learner, code, time in zip(*(column.tolist() for column in columns), strict=True):
        if learner != listener:
            prompter, listener = Prompter(prompts), learner
        if text := prompter.prompt(labels.states[code], time):
            said[event] = text
    return pd.Series(list(said.values()), pd.Index(said, dtype="int64"), dtype="str", name="prompt")
