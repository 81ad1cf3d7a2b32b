"""The errors that a user can cause and put right."""

import re

MOST_ANSWERS_LISTED = 6


class LearnmapError(ValueError):
    """This is raised for a mistake in the input or the settings.

    The message names the cause and the remedy.
    """

    @property
    def on_screen(self) -> str:
        """The message without the options, in brackets, that only the command line has."""
        return re.sub(r" \(--[\w -]+\)", "", str(self))


class AmbiguityError(LearnmapError):
    """The file can be read in more than one way, and only its owner knows which is right.

    `setting` is the field of the recipe that answers the question, and `choices` maps each
    possible value to a description of it.
    """

    def __init__(self, question: str, setting: str, choices: dict[str, str]) -> None:
        super().__init__(question, setting, choices)
        self.question = question
        self.setting = setting
        self.choices = choices

    @property
    def on_screen(self) -> str:
        return self.question

    def __str__(self) -> str:
        option = "--" + self.setting.replace("_", "-")
        answers = " or ".join(f'{option} "{value}"' for value in list(self.choices)[:MOST_ANSWERS_LISTED])
        return f"{self.question} Answer with {answers} (in Python, {self.setting}=...)."


class NotALogError(LearnmapError):
    """The file is a table, but its rows are not events. It may hold grades or attributes."""
