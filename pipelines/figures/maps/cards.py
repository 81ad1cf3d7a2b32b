"""The size of a node: an opaque card that holds its whole name, so that nothing can cover it."""

from dataclasses import dataclass
from math import ceil

from learnmap.pipelines.figures.fonts import BOLD, text_width, wrap
from learnmap.pipelines.figures.maps.scene import Node

NAME_SIZE, NOTE_SIZE = 14, 11
LINE_HEIGHT, NOTE_HEIGHT = 16, 14
TEXT_LEFT, TEXT_RIGHT = 45, 15  # the ring sits in the left margin
PIE_RADIUS, PIE_MARGIN = 42, 10  # a pie sits above the name
MOST_LINES = 4
LONGEST_NAME = 200  # letters; more cannot fit
# The first of these widths in which the name takes no more than that many lines.
SHAPES = ((100, 1), (84, 2), (104, 2), (124, 2), (104, 3), (124, 3), (150, 3), (150, 4), (190, 4))


@dataclass(frozen=True)
class Card:
    lines: tuple[str, ...]
    half_width: int
    half_height: int


def card_of(node: Node) -> Card:
    lines = _lines(node.name[:LONGEST_NAME])
    notes = (text_width(line, NOTE_SIZE) for line in node.note.splitlines())
    width = max([0, *notes, *(text_width(line, NAME_SIZE, BOLD) for line in lines)])
    if node.pie:
        height = 2 * PIE_RADIUS + text_height(lines, node.note) + 3 * PIE_MARGIN
        return Card(lines, ceil(max(width / 2, PIE_RADIUS + 8)) + PIE_MARGIN, ceil(height / 2))
    half_height = max(23, ceil(text_height(lines, node.note) / 2) + 7)
    return Card(lines, max(half_height, ceil((TEXT_LEFT + width + TEXT_RIGHT) / 2)), half_height)


def text_height(lines: tuple[str, ...], note: str) -> int:
    return len(lines) * LINE_HEIGHT + len(note.splitlines()) * NOTE_HEIGHT


def _lines(name: str) -> tuple[str, ...]:
    longest_word = max((text_width(word, NAME_SIZE, BOLD) for word in name.split()), default=0)
    for width, most in SHAPES:
        lines = wrap(name, width, NAME_SIZE, BOLD)
        if len(lines) <= most and longest_word <= width:
            break
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [lines[MOST_LINES - 1][:-1] + "…"]
    return tuple(lines)
