"""What an analysis hands to a report: findings, tables, and the blocks of its section."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from learnmap.pipelines.figures.maps.scene import Scene


@dataclass(frozen=True)
class Finding:
    title: str
    sentence: str
    size: float = 0.0  # from 0 to 1, like a correlation or a share of the class; the largest is told first


@dataclass(frozen=True, eq=False)
class ResultTable:
    name: str  # of its file and its sheet, so never a user's text
    caption: str
    frame: pd.DataFrame  # its index is not written
    is_matrix: bool = False  # a column of names, then a column of numbers for each action or state
    in_caption: tuple[str, ...] = ()  # columns that repeat the caption, for files that have none

    def cut(self, rows: int, columns: int) -> "ResultTable":
        """Return as much as a page holds, with a caption that says so."""
        frame = self.frame.drop(columns=list(self.in_caption))
        height, width = frame.shape
        notes = [f"{rows} of {height:,} rows"] if height > rows else []
        notes += [f"{columns} of {width} columns"] if width > columns else []
        caption = f"{self.caption} (the first {' and '.join(notes)})" if notes else self.caption
        return replace(self, caption=caption, frame=frame.iloc[:rows, :columns], in_caption=())


def flat(name: str, caption: str, frame: pd.DataFrame, *index: str) -> ResultTable:
    """Make a table whose first columns, named by `index`, are the frame's index."""
    frame = frame.reset_index(names=list(index), allow_duplicates=True)
    return ResultTable(name, caption, frame.rename_axis(columns=None))


def matrix(name: str, caption: str, frame: pd.DataFrame, index: str) -> ResultTable:
    return replace(flat(name, caption, frame, index), is_matrix=True)


@dataclass(frozen=True)
class Words:
    text: str
    title: str = ""
    role: str = "plain"  # its class in report.css: lead, fact, hint or caution


@dataclass(frozen=True)
class Map:
    scene: "Scene"
    title: str = ""
    about: str = ""


@dataclass(frozen=True)
class SmallMaps:
    """Maps side by side, whose nodes move together if `linked`."""

    maps: list[Map]
    linked: bool = True


@dataclass(frozen=True)
class Chart:
    figure: "Figure"
    title: str
    about: str = ""


@dataclass(frozen=True)
class Image:
    address: str  # a data address
    description: str


@dataclass(frozen=True)
class Folded:
    table: ResultTable


Block = Words | Map | SmallMaps | Chart | Image | ResultTable | Folded
