"""Drawing a chart or a table takes a browser about 0.1 s, so those on screen go first."""

from typing import Any

from dash.development.base_component import Component

BELOW_THE_FOLD_MILLISECONDS = 600


class WhenSeen(Component):
    """Keeps `height` pixels free, and draws its child once that room is on screen or `wait` has passed.

    Inside something folded it waits to be unfolded. assets/components/when-seen.js does the work.
    """

    _namespace = "learnmap_components"
    _type = "WhenSeen"

    def __init__(self, children: Any, height: float, wait: int = BELOW_THE_FOLD_MILLISECONDS) -> None:
        self._prop_names, self._valid_wildcard_attributes = ["children", "height", "wait"], []
        super().__init__(children=children, height=height, wait=wait)
