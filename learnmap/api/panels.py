"""Several maps as the panels of one figure."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnmap.api.drawing import Map, save_maps
from learnmap.api.inference import Comparison
from learnmap.api.tactics import Clusters, clusters
from learnmap.api.timelines import HiddenStates
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.results.fitted import Fit, Selection
from learnmap.pipelines.result import Result

__all__ = ["save_panels"]

Drawable = Map | Result


def save_panels(
    maps: Result | Iterable[Drawable] | Mapping[str, Drawable],
    path: str | Path,
    *,
    columns: int | None = None,
    names: bool = False,
    **view: Any,
) -> None:
    """Write maps as the lettered panels of one figure, on one layout and with one legend.

    `maps` is a comparison (a panel for each group), clusters or their fit (one for each cluster), or any
    maps in a list or by their titles. The settings are those of `MarkovMap.save`, for all panels.

    >>> import learnmap as lm
    >>> early, late = lm.markov(lm.sequences(["abab", "abb"])), lm.markov(lm.sequences(["abca", "acc"]))
    >>> lm.save_panels({"Early": early, "Late": late}, "maps.pdf", width="double")
    """
    if columns is not None and (not isinstance(columns, int) or columns < 1):
        raise LearnmapError(f"Give a whole number of columns from 1, not {columns!r}.")
    if not (panels := _panels(maps)):
        raise LearnmapError("There is no map to draw. Give at least one.")
    save_maps(panels, path, view, names=names, columns=columns)


def _panels(source: Any) -> list[Map]:
    if isinstance(source, Fit | Selection):
        source = clusters(source)
    if isinstance(source, Comparison):
        return [source.group_map(at) for at in range(len(source.groups))]
    if isinstance(source, Clusters):
        source = {name: source.map(at) for at, name in enumerate(source.names)}
    elif isinstance(source, HiddenStates):
        source = {name: source.graph(name) for name in source.fit.model.clusters}
    if isinstance(source, Mapping):
        titled = ((str(title), _map(one)) for title, one in source.items())
        return [replace(one, _scene=replace(one._scene, title=title)) for title, one in titled]
    return [_map(one) for one in source] if isinstance(source, Iterable) else [_map(source)]


def _map(source: object) -> Map:
    drawn = source.plot() if isinstance(source, Result) else source
    if not isinstance(drawn, Map):
        raise LearnmapError(
            f"Panels are maps, and {type(source).__name__} has none. Give lm.markov(sessions), "
            "a comparison or clusters."
        )
    return drawn
