"""A learner's map against the class's."""

from typing import Any

from learnmap.dashboard.components.map_panel import map_downloads, map_kind, map_widget
from learnmap.dashboard.components.parts import card, columns
from learnmap.dashboard.pages.learners.who import Learner, learner_in
from learnmap.dashboard.pages.map.class_map import CLASS_MAP, class_model, class_scene
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.figures.maps.difference_map import difference_scene
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.models.markov import MarkovModel

OWN_MAP, DIFFERENCE_MAP = "learner", "learner-difference"


@map_kind(OWN_MAP, file=lambda scope, token: f"learner-{token}")
def own_scene(scope: Scope, token: str) -> Scene:
    return markov_scene(MarkovModel(learner_in(scope, token).sessions), layout=class_scene(scope, "").layout)


@map_kind(DIFFERENCE_MAP, file=lambda scope, token: f"learner-{token}-difference")
def difference(scope: Scope, token: str) -> Scene:
    own, everyone = MarkovModel(learner_in(scope, token).sessions), class_model(scope)
    return difference_scene(
        own.probabilities,
        everyone.probabilities,
        own.initial,
        everyone.initial,
        names=("this learner", "the class"),
        layout=class_scene(scope, "").layout,
    )


def map_cards(learner: Learner) -> list[Any]:
    def map_card(kind: str, part: str, title: str, about: str) -> Any:
        widget = map_widget(learner.scope, kind, part, linked=True)
        return card(widget, title=title, about=about, actions=map_downloads(learner.scope, kind, part))

    return [
        columns(
            map_card(OWN_MAP, learner.token, "Their map", "What they do next."),
            map_card(CLASS_MAP, "", "The class’s map", "What everyone does next, this learner included."),
        ),
        map_card(
            DIFFERENCE_MAP,
            learner.token,
            "Where they differ",
            "Their probabilities minus the class’s. It is not a test: with few events, much of it is chance.",
        ),
    ]
