"""A learner's events as a sequence diagram in SVG: a column for each action, and time running down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import hypot
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnmap.pipelines.activity.board import clock_of
from learnmap.pipelines.activity.diagram import DiagramRow, diagram_rows, learner_events
from learnmap.pipelines.activity.human_codes import HumanCode, ratings
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.robot import ACTIONS, CODES
from learnmap.pipelines.activity.sentences import duration, moment_text
from learnmap.pipelines.checking import checked
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts.activity_charts import state_colours
from learnmap.pipelines.figures.fonts import FAMILY, font_faces, wrap
from learnmap.pipelines.figures.maps.svg import escape
from learnmap.pipelines.figures.output.chart_files import LONGEST_SIDE, chart_file
from learnmap.pipelines.figures.output.printing import FigureStyle, check_format
from learnmap.pipelines.figures.palette import INK, NEUTRAL, PAPER
from learnmap.pipelines.logs.filter_wording import filter_note
from learnmap.pipelines.logs.pace import PACES
from learnmap.pipelines.privacy.mask import Mask

ROW, HEAD, RADIUS = 34, 78, 10
TIMES, COLUMN, STATE_NAMES, CODER = 112, 48, 160, 150
ROWS_IN_A_PIECE = 50
MOST_EVENTS = 50_000
# The paper's red, blue and violet, with a dash each so that colour is not alone. The last is no pace.
STROKES = (("#e0483c", "none"), ("#2f80e0", "6 3"), ("#a25be0", "2 3"), (NEUTRAL, "none"))
BANDS_END = TIMES + COLUMN * (len(CODES) + 1) + STATE_NAMES


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SequenceDiagram:
    labels: Labels
    learner: str
    events: range
    fold: bool = True
    codes: Sequence[HumanCode] = ()
    states: bool = True  # whether the rules' states are shown

    @cached_property
    def _rated(self) -> tuple[dict[str, NDArray[np.int32]], list[str]]:
        return ratings(self.labels, [code for code in self.codes if code.learner == self.learner])

    @property
    def width(self) -> int:
        return self._coders_start + CODER * max(len(self._rated[0]), not self.states)

    @property
    def _coders_start(self) -> int:
        return BANDS_END if self.states else BANDS_END - STATE_NAMES

    @cached_property
    def _clock(self) -> NDArray[np.float64]:
        return clock_of(self.labels.sessions)

    @cached_property
    def _colours(self) -> list[str]:
        return list(state_colours(self._rated[1]).values())

    def head(self) -> str:
        """Return the key and the columns' names, which stay in view while a page scrolls."""
        return self._svg(self._key_and_names(), 0, HEAD, "sd-head")

    def _key_and_names(self) -> str:
        parts = [_text(_x(-1), HEAD - 8, "Start", anchor="middle")]
        for column, action in enumerate(ACTIONS.values()):
            words = action.name.split()
            for line, word in enumerate(words, start=1 - len(words)):
                parts.append(_text(_x(column), HEAD - 8 + 13 * line, word, anchor="middle", size=10))
        fast, slow = self.labels.rules.pace
        keys = (f"under {fast}", f"{fast} to {slow}", f"over {slow}")
        for pace, (name, key) in enumerate(zip(PACES, keys, strict=True)):
            left = 6 + 172 * pace
            parts += [_edge(left, 18, left + 30, 18, pace, gap=0), _text(left + 36, 22, f"{name}: {key}")]
        parts.append(_text(6 + 172 * len(PACES), 22, "×3: back and forth 3 times"))
        parts.append(
            _text(BANDS_END - STATE_NAMES + 14, HEAD - 8, "State by the rules" * self.states, bold=True)
        )
        for number, coder in enumerate(self._rated[0]):
            parts.append(_text(self._coders_start + CODER * number + 14, HEAD - 8, _cut(coder), bold=True))
        return "".join(parts)

    def pieces(self) -> Iterator[str]:
        """The diagram below its head, in pieces that a browser need only paint when they are in view."""
        lines = list(self._lines())
        for first in range(0, len(lines), ROWS_IN_A_PIECE):
            # With the row on either side, whose edges reach into this piece.
            body = lines[max(first - 1, 0) : first + ROWS_IN_A_PIECE + 1]
            yield self._svg(
                "".join(body), first * ROW, min(ROWS_IN_A_PIECE, len(lines) - first) * ROW, "sd-piece"
            )

    def to_svg(self, *, caption: bool = True) -> str:
        """Return the whole diagram. Its caption names the learner and the log's file."""
        if len(self.events) > MOST_EVENTS:
            raise LearnmapError(f"A diagram holds at most {MOST_EVENTS:,} events. Filter the log by date.")
        lines, source = list(self._lines()), self.labels.sessions.report.files[:1]
        height = HEAD + ROW * (len(lines) + caption)
        body = f'{self._key_and_names()}<g transform="translate(0 {HEAD})">{"".join(lines)}</g>'
        if caption:
            body += _text(6, height - 12, ", from ".join([self.learner, *source]), faint=True)
        paper = f'<style>{font_faces(body)}</style><rect width="100%" height="100%" fill="{PAPER}"/>'
        return self._svg(f'{paper}<g color="{INK}">{body}</g>', 0, height, "sd-file")

    def save(self, path: str | PathLike[str], *, names: bool = False, **style: Any) -> None:
        """Write it as .svg, .png or .pdf, with `width`, `greyscale` and `caption` as for a map.

        Only with `names` does the caption say whose events these are.
        """
        check_format(kind := Path(path).suffix.lower().removeprefix("."))
        chosen, log = checked(FigureStyle, style, "figure"), self.labels.sessions.log
        note = filter_note(log.filters if names else map(Mask(log).filters, log.filters))
        write_file(path, self.file(kind, chosen, note, named=names))

    def file(self, kind: str, style: FigureStyle, note: str, *, named: bool) -> bytes:
        """Return the content of a file, with `note` under the diagram."""
        svg = self.to_svg(caption=named and style.caption)
        rows = sum(1 + row.opens for row in diagram_rows(self.labels, self.events, fold=self.fold))
        if HEAD + ROW * (rows + 1) <= LONGEST_SIDE:
            return chart_file(svg, kind, title="Sequence diagram", style=style, note=note)
        if kind == "svg" and style.width == "screen" and not style.greyscale:
            return svg.encode()
        raise LearnmapError(
            f"This diagram has {rows:,} rows, and a page holds {(LONGEST_SIDE - HEAD) // ROW - 1}. "
            "Filter the log by date, or save it as SVG at its size on the screen."
        )

    _repr_svg_ = to_svg

    def _svg(self, body: str, top: int, height: int, name: str) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="{name}" width="{self.width}" height="{height}" '
            f'viewBox="0 {top} {self.width} {height}" font-family="{FAMILY}" font-size="11">{body}</svg>'
        )

    def _lines(self) -> Iterator[str]:
        """Edges stop short of their nodes, so that rows may be painted in any order."""
        sessions, line = self.labels.sessions, 0
        learner = sessions.event_learner[self.events.start]
        before = int(np.searchsorted(sessions.event_learner, learner)) - 1  # so that events count from 1
        above: DiagramRow | None = None
        for row in diagram_rows(self.labels, self.events, fold=self.fold):
            if row.opens:
                yield self._start(row, line * ROW)
                line, above = line + 1, None
            start = row.last - self.labels.matched[row.last] + 1
            ends = f'data-first="{row.first - before}" data-last="{row.last - before}"'
            matched = f' data-from="{start - before}"' * self.states
            yield f'<g class="sd-row" {ends}{matched}>{self._row(row, above, line * ROW, before)}</g>'
            line, above = line + 1, row

    def _start(self, row: DiagramRow, top: int) -> str:
        clock, middle = self.labels.sessions.log.clock, top + ROW // 2
        when = moment_text(self._clock[row.first], clock, date=True) if clock == "calendar" else "New session"
        rule = f'<path d="M0 {top + 0.5}H{self.width}" stroke="{NEUTRAL}" stroke-opacity=".5"/>'
        return rule + _text(6, middle + 4, when, bold=True, size=10) + _node(_x(-1), middle, "S")

    def _row(self, row: DiagramRow, above: DiagramRow | None, top: int, before: int) -> str:
        labels, middle = self.labels, top + ROW // 2
        actions, clock = labels.sessions.codes, labels.sessions.log.clock
        here, pace = int(actions[row.first]), int(labels.paces[row.first])
        parts = [f'<rect class="sd-back" y="{top}" width="{self.width}" height="{ROW}" fill="none"/>']
        parts.append(f'<rect class="sd-mark" y="{top}" width="4" height="{ROW}" fill="none"/>')
        if self.states:
            parts += self._bands(labels.codes, row, above, top, TIMES, BANDS_END)
        for number, rated in enumerate(self._rated[0].values()):
            left = self._coders_start + CODER * number + 6
            parts += self._bands(rated, row, above, top, left, left + CODER - 6)
        columns = "".join(f"M{_x(column)} {top}v{ROW}" for column in range(len(CODES)) if column != here)
        parts.append(f'<path d="{columns}" stroke="{NEUTRAL}" stroke-opacity=".14"/>')
        parts.append(_text(34, middle + 4, f"{row.first - before}", anchor="end", size=10, faint=True))
        if clock != "steps":
            parts.append(_text(44, middle + 4, moment_text(self._clock[row.first], clock), faint=True))
        if above or row.opens:
            source = _x(-1 if above is None else int(actions[above.last]))
            parts.append(_edge(source, middle - ROW, _x(here), middle, pace))
        if pace > 0 and clock != "steps":
            pause = duration(self._clock[row.first] - self._clock[row.first - 1])
            parts.append(_text(_x(-1), middle + 4, f"+{pause}", anchor="middle", size=10))
        if row.weight:
            other, slowest = (
                int(actions[row.first + 1]),
                int(labels.paces[row.first + 1 : row.last + 1].max()),
            )
            left, right = sorted((_x(here), _x(other)))
            parts += [
                _edge(left, middle, right, middle, slowest, both=True),
                _node(_x(other), middle, CODES[other]),
                _text(right + RADIUS + 4, middle + 4, f"×{row.weight}", bold=True),
            ]
        return "".join([*parts, _node(_x(here), middle, CODES[here])])

    def _bands(
        self,
        codes: NDArray[np.int32],
        row: DiagramRow,
        above: DiagramRow | None,
        top: int,
        left: int,
        right: int,
    ) -> Iterator[str]:
        """A folded row is shared among the states of its events, and named after the last."""
        states, y = codes[row.first : row.last + 1].tolist(), float(top)
        names_at = max(left, right - STATE_NAMES + 6)
        for state, run in groupby(states):
            height = ROW * len(list(run)) / len(states)
            if state >= 0:
                shape = f'y="{y:.1f}" height="{height:.1f}" fill="{self._colours[state]}"'
                yield f'<rect x="{left}" width="{right - left}" {shape} fill-opacity=".14"/>'
                yield f'<rect x="{names_at}" width="4" {shape}/>'
            y += height
        if states[-1] >= 0 and (above is None or codes[above.last] != states[-1] or len(set(states)) > 1):
            yield _text(names_at + 8, top + ROW // 2 + 4, _cut(self._rated[1][states[-1]]))


def sequence_diagram(
    labels: Labels, learner: str, *, fold: bool = True, codes: Sequence[HumanCode] = (), states: bool = True
) -> SequenceDiagram:
    """Shows in a notebook, and has `save`. `codes` adds a band for each coder."""
    if labels.sessions.actions != CODES:
        raise LearnmapError(
            "A sequence diagram needs the nine robot actions. Map the log's actions onto them."
        )
    events = learner_events(labels, learner)
    return SequenceDiagram(
        labels=labels, learner=str(learner), events=events, fold=fold, codes=codes, states=states
    )


def _x(column: int) -> int:
    return TIMES + COLUMN * (column + 1) + COLUMN // 2


def _cut(name: str) -> str:
    first, *rest = wrap(name, CODER - 22, 11)
    return first + "…" * bool(rest)


def _text(
    x: float, y: float, text: str, *, anchor: str = "", size: int = 0, bold: bool = False, faint: bool = False
) -> str:
    looks = f' text-anchor="{anchor}"' * bool(anchor) + f' font-size="{size}"' * bool(size)
    looks += ' font-weight="600"' * bold + ' fill-opacity=".7"' * faint
    return f'<text x="{x}" y="{y}" fill="currentColor"{looks}>{escape(text)}</text>'


def _node(x: int, y: int, code: str) -> str:
    circle = f'<circle cx="{x}" cy="{y}" r="{RADIUS}" fill="{PAPER}" stroke="{NEUTRAL}"/>'
    return circle + _text(x, y + 3, code, anchor="middle", size=9, bold=True)


def _edge(
    x1: float, y1: float, x2: float, y2: float, pace: int, *, gap: int = RADIUS, both: bool = False
) -> str:
    colour, dash = STROKES[pace]
    length = hypot(x2 - x1, y2 - y1)
    across, down = (x2 - x1) / length, (y2 - y1) / length
    x1, y1, x2, y2 = x1 + gap * across, y1 + gap * down, x2 - gap * across, y2 - gap * down

    def arrowhead(x: float, y: float, size: float) -> str:
        corners = [
            (x - size * (across + side * down), y - size * (down - side * across)) for side in (0.55, -0.55)
        ]
        return f"M{x:.1f} {y:.1f}" + "".join(f"L{one:.1f} {other:.1f}" for one, other in corners) + "Z"

    heads = arrowhead(x2, y2, 5.5) + (arrowhead(x1, y1, -5.5) if both else "")
    return (
        f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" stroke-dasharray="{dash}" '
        f'stroke-width="{2.4 if both else 1.5}"/><path d="{heads}" fill="{colour}"/>'
    )
