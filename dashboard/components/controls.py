"""Selects, download buttons and controls that save a setting, as every page has them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, ctx

from learnmap.dashboard.components.parts import icon


@dataclass(frozen=True)
class Settables:
    """Controls that one callback saves, each under the name of its setting.

    Dash also runs a callback when its control first appears, so an id records the value that was shown.
    """

    kind: str

    def __call__(self, name: str, shown: Any) -> dict[str, Any]:
        """A control's id and value."""
        return {"id": {"type": self.kind, "name": name, "shown": json.dumps(shown)}, "value": shown}

    @property
    def input(self) -> Input:
        return Input({"type": self.kind, "name": ALL, "shown": ALL}, "value")

    @staticmethod
    def edits() -> dict[str, Any]:
        """Inside the callback whose first input is `input`: what the user changed."""
        return {
            control["id"]["name"]: control.get("value")
            for control in ctx.inputs_list[0]
            if control.get("value") != json.loads(control["id"]["shown"])
        }


def options(titles: Mapping[Any, str]) -> Any:
    """Mantine's values are text, so a callback gets "3" for 3."""
    return [{"value": str(value), "label": title} for value, title in titles.items()]


def dropdown(offered: Mapping[Any, str] | Iterable[str], **props: Any) -> dmc.Select:
    """Of values with their titles, or of names. A second click on the choice does not empty it."""
    data = options(offered) if isinstance(offered, Mapping) else list(offered)
    return dmc.Select(data=data, allowDeselect=False, **props)


def download_button(text: str, **props: Any) -> dmc.Button:
    looks: dict[str, Any] = {"variant": "default", "size": "xs"}
    return dmc.Button(text, leftSection=icon("download"), **looks | props)


def download_menu(*items: Any, text: str = "Download", **props: Any) -> dmc.Menu:
    parts = [dmc.MenuTarget(download_button(text)), dmc.MenuDropdown(list(items))]
    return dmc.Menu(parts, position="bottom-end", **props)
