"""Editing the rules of the activity states."""

from typing import Any

from learnmap.dashboard.components.parts import lead
from learnmap.dashboard.pages.activity.labelled import EDITOR
from learnmap.dashboard.scope import Scope


def render(scope: Scope) -> list[Any]:
    return [
        lead(
            "These rules give each event its state, from that event and the ones before it. They are "
            "learnmap's own reading of the seven states: change them to suit your class."
        ),
        EDITOR.render(scope),
    ]
