"""Any number of events as a grid no finer than a screen, so that a figure does not grow with the log."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.timelines.rows import Floats, Positions, Rows, steps_of

Range = tuple[float, float]
MOST_COLUMNS = 400
# A session is an instant on a course's calendar. In a thin row it needs a wide cell to be seen.
FEW_ROWS, COLUMNS_OF_THIN_ROWS = 20, 120
SHADES = 8  # of each label's colour. The first is for what a highlight dims.


@dataclass(frozen=True)
class Window:
    """This is the part of a plot in view, in the units of its axes. None is everything."""

    x: Range | None = None
    rows: Range | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid:
    """A grid holds cells, and the pieces of events that fall in them."""

    left: float
    width: float  # of a column
    columns: int
    top: int  # the first row in view, from 0
    bottom: int
    depth: int  # the rows in one band
    events: Positions  # (pieces,)
    cells: Positions  # (pieces,) band * columns + column
    packed: bool  # whether events fill their rows, so that a gap in a cell means that a row has ended

    @property
    def bands(self) -> int:
        return ceil((self.bottom - self.top) / self.depth)


def step_grid(rows: Rows, window: Window, most_bands: int) -> Grid:
    """Return a grid by step, in which step 1 spans 0.5 to 1.5."""
    first, last = _whole_numbers(window.x, int(np.diff(rows.offsets).max()))
    width = ceil((last - first) / MOST_COLUMNS)
    top, bottom, depth, band = _bands(rows, window, most_bands)
    steps, columns = steps_of(rows.offsets), ceil((last - first) / width)
    events = np.flatnonzero((band >= 0) & (steps >= first) & (steps < last))
    cells = band[events] * columns + (steps[events] - first) // width
    return Grid(
        left=first + 0.5,
        width=width,
        columns=columns,
        top=top,
        bottom=bottom,
        depth=depth,
        events=events,
        cells=cells,
        packed=True,
    )


def clock_grid(rows: Rows, starts: Floats, ends: Floats, window: Window, most_bands: int) -> Grid:
    """Return a grid by the clock. An event covers the columns from its start to its end, and at least one."""
    left, right = window.x or (float(np.nanmin(starts)), float(np.nanmax(ends)))
    top, bottom, depth, band = _bands(rows, window, most_bands)
    columns = MOST_COLUMNS if bottom - top <= FEW_ROWS else COLUMNS_OF_THIN_ROWS
    width = (right - left) / columns
    events = np.flatnonzero((band >= 0) & (ends > left) & (starts < right))
    first = np.clip((starts[events] - left) / width, 0, columns - 1).astype(np.int64)
    spans = np.maximum(np.minimum((ends[events] - left) / width, columns).astype(np.int64) - first, 1)
    cells = np.repeat(band[events] * columns + first, spans) + steps_of(np.append(0, spans.cumsum()))
    return Grid(
        left=left,
        width=width,
        columns=columns,
        top=top,
        bottom=bottom,
        depth=depth,
        events=np.repeat(events, spans),
        cells=cells,
        packed=False,
    )


def shades(grid: Grid, track: Track, lit: NDArray[np.bool_] | None = None) -> NDArray[np.uint8]:
    """Return each cell as `1 + label * SHADES + shade`, or 0 where nothing happens, by band and column.

    A cell takes its commonest label, the paler the less of the cell surely has it. With `lit`, a
    cell takes the commonest label of its lit events, and is dimmed if it has none.
    """
    size, labels = grid.bands * grid.columns, len(track.labels)
    keys = grid.cells * labels + track.codes[grid.events]
    weights = None if track.certainty is None else track.certainty[grid.events]
    pieces = np.bincount(grid.cells, minlength=size)
    room = pieces
    if grid.packed:
        depths = np.minimum(grid.depth, grid.bottom - grid.top - grid.depth * np.arange(grid.bands))
        room = np.maximum(pieces, np.repeat(depths, grid.columns))

    def commonest(chosen: NDArray[np.bool_] | slice) -> tuple[Positions, Floats]:
        totals = np.bincount(keys[chosen], None if weights is None else weights[chosen], size * labels)
        label = totals.reshape(size, labels).argmax(axis=1)
        return label, totals[np.arange(size) * labels + label] / np.maximum(room, 1)

    label, share = commonest(slice(None))
    if lit is not None:
        lit_label, share = commonest(lit[grid.events])
        label = np.where(share > 0, lit_label, label)
    if grid.depth > 1:  # or the few long rows of a band would all but vanish
        share = np.sqrt(share)
    shade = np.where(share > 0, 1 + np.rint(share * (SHADES - 2)), 0)
    values = np.where(pieces > 0, 1 + label * SHADES + shade, 0)
    return values.astype(np.uint8).reshape(grid.bands, grid.columns)


def label_of(track: Track, value: int) -> str | None:
    """Return what a cell of `shades` shows."""
    return track.drawn.labels[(value - 1) // SHADES] if value > 0 else None


def _bands(rows: Rows, window: Window, most: int) -> tuple[int, int, int, Positions]:
    """Return the rows in view, how many share a band, and the band of each event, or -1."""
    top, bottom = _whole_numbers(window.rows, len(rows))
    depth = ceil((bottom - top) / most)
    band = np.full(len(rows), -1)
    band[rows.order[top:bottom]] = np.arange(bottom - top) // depth
    return top, bottom, depth, np.repeat(band, np.diff(rows.offsets))


def _whole_numbers(seen: Range | None, count: int) -> tuple[int, int]:
    """Return the slice of 1 to `count` that an axis's range touches. It is never empty."""
    low, high = sorted(seen or (0.5, count + 0.5))
    first = min(max(floor(low - 0.5), 0), count - 1)
    return first, min(max(ceil(high - 0.5), first + 1), count)
