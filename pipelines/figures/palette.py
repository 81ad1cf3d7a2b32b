"""One colour per action, the same in every figure."""

from collections.abc import Sequence
from itertools import cycle, islice

# Okabe and Ito's six mid-tones, then six that keep as far from them, and from each other, under
# simulated colour blindness. All of them show on white and on a dark page.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#9080f8", "#b02878", "#98c080", "#905040", "#c8b858", "#a08048",
)  # fmt: skip
# Paul Tol's light scheme and three more: pale, so that a cluster is not taken for an action or a state.
CLUSTER_COLOURS = (
    "#77aadd", "#ee8866", "#bbcc33", "#ffaabb", "#44bb99", "#eedd88", "#99ddff", "#aaaa00", "#bbbbbb",
    "#c7a6e8", "#d9b08c", "#bfe8c8",
)  # fmt: skip
MORE, LESS = COLOURS[0], COLOURS[5]  # the two signs of a difference
NEUTRAL = "#7d8799"
OTHERS = "#dde1e8"  # rare things, taken together
INK, MUTED, PAPER = "#1c2433", "#5f6b7e", "#ffffff"


def action_colours(actions: Sequence[str]) -> dict[str, str]:
    """Return a colour for each action.

    Pass all of a log's actions, in its order, so that filters and groups change no colour.

    Past twelve actions the hues return, paler and greyer by turns.
    """
    colours = {}
    for position, action in enumerate(actions):
        lap, hue = divmod(position, len(COLOURS))
        share = 0.36 * lap / (lap + 1)
        colours[action] = _mix(COLOURS[hue], PAPER if lap % 2 else NEUTRAL, share)
    return colours


def cluster_colours(count: int) -> tuple[str, ...]:
    return tuple(islice(cycle(CLUSTER_COLOURS), count))


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + share * (two - one)) for one, two in pairs).hex()
