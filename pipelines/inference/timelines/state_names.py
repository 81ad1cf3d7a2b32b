"""Hidden states are named after what they emit."""

from collections.abc import Sequence

import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.model import Model

MOSTLY = 0.6
CLEAR_SHARE, CLEAR_STEP = 0.05, 0.15  # differences in probability that are worth naming


def state_names(model: Model, cluster: int | str | None = None) -> tuple[str, ...]:
    """Return each state's number, what it emits most in the first channel, and how it differs from any like
    it. A saved model has its own names.
    """
    if model.state_names and not model.clusters[1:]:
        return model.state_names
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
    """Say what clearly sets a state apart: its place in a session, another action, or what follows it."""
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
