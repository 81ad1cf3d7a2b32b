"""Asking about an upload before any of it is stored.

The server keeps nothing while a question is open. assets/upload.js shows it, and sends the files again with
all the answers so far. Declining sends nothing, so every question can be declined.
"""

from collections.abc import Mapping
from typing import Any

from flask import request

from learnmap.dashboard.projects.opened import digest


class Unanswered(Exception):
    """Ends the request with a question for the browser to show."""

    def __init__(self, title: str, question: str, choices: Mapping[str, str], field: str) -> None:
        super().__init__(question)
        answers = [{"value": value, "label": label} for value, label in choices.items()]
        self.for_browser: dict[str, Any] = {
            "question": question,
            "title": title,
            "field": field,
            "answers": answers,
        }


def ask(title: str, question: str, choices: Mapping[str, str]) -> str:
    """Returns the key in `choices` that the user picked, or raises `Unanswered`.

    An answer holds for these very words, so if the project changes meanwhile, the user is asked again.
    """
    field = f"answer-{digest(question)}"
    if (answer := request.form.get(field, "")) not in choices:
        raise Unanswered(title, question, choices, field)
    return answer
