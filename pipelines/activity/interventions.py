"""What to say to a learner in each state, and how often."""

from collections import Counter
from os import PathLike
from typing import Annotated, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field

from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.pace import moments_of
from learnmap.pipelines.activity.renaming import forerunners
from learnmap.pipelines.activity.rules import RuleSet, shipped_rules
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
    quiet_after: Length = "2min"  # a learner who is silent for longer is not at work, and not called

    def carried_over(self, before: RuleSet, after: RuleSet) -> Self:
        """Return the prompts, with those of each renamed state under its new name too."""
        heirs = {new: old for new, old in forerunners(before, after).items() if new not in self.say}
        called = [
            new for new, old in heirs.items() if old in self.call_teacher and new not in self.call_teacher
        ]
        say = self.say | {new: self.say[old] for new, old in heirs.items() if old in self.say}
        return self.model_copy(update={"say": say, "call_teacher": (*self.call_teacher, *called)})


GivenPrompts: TypeAlias = Prompts | str | PathLike[str] | None


def read_prompts(prompts: GivenPrompts, rules: RuleSet | None = None) -> Prompts:
    """Returns the prompts. With `rules`, they follow the shipped states that those have renamed."""
    if isinstance(prompts, str | PathLike):
        prompts = from_text(Prompts, text_of(prompts), "prompts")
    prompts = prompts or Prompts()
    return prompts.carried_over(shipped_rules("robot"), rules) if rules else prompts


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
    prompts, sessions = read_prompts(prompts, labels.rules), labels.sessions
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
