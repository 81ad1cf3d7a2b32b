"""The names and colours of hidden states, and the colours of what they emit."""

from collections.abc import Sequence

import pandas as pd

from learnmap.pipelines.errors import LearnmapError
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
MOSTLY = 0.6
CLEAR_SHARE, CLEAR_STEP = 0.05, 0.15  # differences in probability that are worth naming


def state_colours(model: Model) -> tuple[str, ...]:
    """One for each of `model.all_states`."""
    colours = [*STATE_COLOURS, *action_colours(model.all_states).values()]
    return tuple(colours[: len(model.all_states)])


def state_names(model: Model, cluster: int | str | None = None) -> tuple[str, ...]:
    """Each state's number, what it emits most in the first channel, and how it differs from any like it."""
    emissions = model.emissions(cluster)
    tops = [row.nlargest(1 if row.max() >= MOSTLY else 2).index for _, row in emissions.iterrows()]
    names = []
    for state, top in enumerate(tops):
        words = f"Mostly {top[0]}" if len(top) == 1 else " and ".join(top)
        alike = [other for other, its in enumerate(tops) if other != state and set(its) == set(top)]
        mark = _mark(model, cluster, state, alike, list(top)) if alike else None
        names.append(f"{state + 1}. {words}" + (f", {mark}" if mark else ""))
    return tuple(names)


def _mark(
    model: Model, cluster: int | str | None, state: int, alike: list[int], named: list[str]
) -> str | None:
    """What clearly sets a state apart: its place in a session, another action, or what follows it."""
    emissions, starts = model.emissions(cluster), model.initial(cluster).to_numpy()
    if starts[state] - starts[alike].max() >= CLEAR_STEP:
        return "at the start"
    more = (emissions.iloc[state] - emissions.iloc[alike].max()).drop(named)
    if more.max() >= CLEAR_SHARE:
        return f"some {more.idxmax()}"
    moves = model.transitions(cluster).to_numpy()
    stays = moves.diagonal()
    if stays[state] - stays[alike].max() >= CLEAR_STEP:
        return "in long runs"
    following = moves @ emissions.to_numpy()
    more = pd.Series(following[state] - following[alike].max(axis=0), emissions.columns).drop(named)
    return f"then {more.idxmax()}" if more.max() >= CLEAR_SHARE else None


def checked_names(names: Sequence[str], count: int) -> tuple[str, ...]:
    tidy = tuple(" ".join(str(name).split()) for name in names)
    if len(set(tidy) - {""}) != count or len(tidy) != count:
        raise LearnmapError(f"Give each of the {count} states a name, and no two the same.")
    return tidy


def symbol_colours(model: Model) -> list[tuple[str, ...]]:
    """For each channel, a colour for each symbol. Other channels go on where the actions' colours stop."""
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
