"""Hidden states, and the symbols that they emit, get their colours here."""

from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.logs.pace import PACES
from learnmap.pipelines.models.data.channels import ACTION
from learnmap.pipelines.models.model import Model

# Actions have the mid-tones. States are deeper or brighter by turns, so that none is taken for an action.
STATE_COLOURS = (
    "#5b21b6", "#5eead4", "#14622a", "#f9a8ff", "#55505e", "#fbe83a", "#b530d8", "#3fc41f", "#f0245a",
)  # fmt: skip
PACE_COLOURS = ("#8fa9d6", "#5673a8", "#32466e")


def state_colours(model: Model) -> tuple[str, ...]:
    """Return a colour for each of `model.all_states`."""
    return colours_for_states(model.all_states)


def colours_for_states(states: tuple[str, ...]) -> tuple[str, ...]:
    return (*STATE_COLOURS, *action_colours(states).values())[: len(states)]


def symbol_colours(model: Model) -> list[tuple[str, ...]]:
    """Return, for each channel, a colour for each symbol.

    Other channels go on where the actions' colours stop.
    """
    used = sum(len(channel.symbols) for channel in model.channels if channel.columns == (ACTION,))
    colours = []
    for channel in model.channels:
        if channel.columns == (ACTION,):
            colours.append(tuple(action_colours(channel.symbols).values()))
        elif channel.symbols == PACES:
            colours.append(PACE_COLOURS)
        else:
            palette = action_colours([str(place) for place in range(used + len(channel.symbols))])
            colours.append(tuple(palette.values())[used:])
            used += len(channel.symbols)
    return colours
