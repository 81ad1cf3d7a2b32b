"""Hidden states, and the symbols that they emit, get their colours here."""

from learnmap.pipelines.figures.palette import action_colours
from learnmap.pipelines.logs.pace import PACES
from learnmap.pipelines.models.data.channels import ACTION
from learnmap.pipelines.models.model import Model

# Hues of Paul Tol's colour-blind-safe muted scheme, some shifted to show on both white and dark.
# They are not the actions' colours, so that a state is not taken for an action.
STATE_COLOURS = (
    "#5a4bc8", "#d9b432", "#2fb5a8", "#e0607e", "#2e7d32", "#8fc7ee", "#a43fa0", "#8a6a52", "#f29e6b",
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
