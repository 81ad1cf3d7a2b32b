"""What all results share: their tables are handed out as copies, and they draw themselves.

Drawing lies in the layers above. As pandas finds its plotting backend, a result imports the library's
pictures when it is asked for one. This is the only module that imports upwards.
"""

from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from learnmap.api.drawing import Map
    from learnmap.api.maps import MarkovMap as MarkovMap
    from learnmap.pipelines.logs.sequences import Sequences

_TABLES = (pd.DataFrame, pd.Series)


class Frozen:
    """Whoever reads a table from this object gets a copy, so editing that table changes nothing here."""

    if not TYPE_CHECKING:  # a type checker would take it to allow any attribute

        def __getattribute__(self, name):
            value = object.__getattribute__(self, name)
            # pandas copies the values only when one of the two tables is written to.
            return value.copy(deep=False) if isinstance(value, _TABLES) else value


class Result(Frozen):
    """A result can draw itself. Its picture is registered in learnmap/api/pictures.py."""

    def plot(self, **options: Any) -> "Map | Figure":
        """Return this result's main picture: a `Map` or a Plotly figure. A notebook shows either."""
        from learnmap.api.pictures import picture

        return picture(self, **options)

    def save_plot(self, path: str | PathLike[str], **style: Any) -> None:
        """Write the main picture as .svg, .png or .pdf. `style` is as in `Map.save` or `save_chart`."""
        from learnmap.api.pictures import save_picture

        save_picture(self.plot(), path, style)


class MappedResult(Result):
    """The picture of this result is a map, which a notebook shows without being asked."""

    def save(self, path: str | PathLike[str], **view: Any) -> None:
        """Write the map as .svg, .png or .pdf, with the settings of `MarkovMap.save`."""
        self.save_plot(path, **view)

    def _repr_html_(self) -> str:
        from learnmap.api.pictures import in_notebook

        return in_notebook(self)


class InSentences:
    """A result with `sentences` prints as those, one to a line."""

    def __repr__(self: Any) -> str:
        return "\n".join(self.sentences)


def markov_map(sequences: "Sequences") -> "MarkovMap":
    """Return the first-order model of a result's sequences, in the form that can draw itself."""
    from learnmap.api.maps import MarkovMap

    return MarkovMap(sequences)
