"""How a map is being looked at: its settings, and where its nodes were dragged."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from learnmap.pipelines.checking import Written, checked

FARTHEST = 10_000  # the widget stops a drag here

Arrangement = Literal["network", "tall", "circle"]
Share = Annotated[float, Field(ge=0, le=1)]
Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]


class MapView(Written):
    layout: Arrangement = "network"
    actions: Annotated[int, Field(ge=1)] | None = None  # how many to show; None leaves it to the layout
    hide_below: Share = 0.05
    fade_below: Share = 0.15
    loops: bool = True
    keep_strongest: bool = True  # a node keeps its main way in and out, however weak
    measure: str | None = None  # None is the scene's first
    isolated: str | None = None
    positions: dict[str, tuple[Coordinate, Coordinate]] = Field(default_factory=dict)


def read_view(plain: Mapping[str, Any]) -> MapView:
    """Check a view that came from the widget or from keyword arguments."""
    return checked(MapView, plain, "map")
