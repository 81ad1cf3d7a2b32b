"""How sessions go: where they start, what follows, and where they end, with or without navigation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from learnmap.pipelines.logs.navigation import is_navigation, navigation_actions, through_navigation
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.text.names import quoted
from learnmap.pipelines.text.shares import percent

Navigation = Literal["auto", "through", "shown"]
MUCH_NAVIGATION = 0.2  # of the transitions, from which the plain map is a star
FEWEST_STEPS = 20  # between different actions, for a map without navigation to show anything
WORTH_TELLING = 0.05  # of the sessions, or of an action's events


@dataclass(frozen=True, eq=False)
class Flow:
    """The map of `sessions`, which looks `through` their navigation or shows it."""

    sessions: Sequences
    through: bool

    @cached_property
    def model(self) -> MarkovModel:
        return MarkovModel(through_navigation(self.sessions) if self.through else self.sessions)

    @property
    def look_ins(self) -> int:
        """Return the number of sessions that this map leaves out, as they hold only navigation."""
        return len(self.sessions) - len(self.model.sequences)

    @property
    def about_look_ins(self) -> str:
        if not self.through:
            return ""
        pages = quoted(navigation_actions(self.sessions))
        if not self.look_ins:
            return f"{pages} is skipped."
        share = percent(self.look_ins / len(self.sessions))
        return (
            f"{pages} is skipped. {share} of sessions held nothing else: {counted(self.look_ins, 'look-in')}."
        )

    @property
    def sentence(self) -> str:
        """Say how sessions start, and where most of them end."""
        model, idle = self.model, self.look_ins / len(self.sessions)
        if not model.initial_counts.any():
            return ""
        first = model.initial_counts.idxmax()
        start = f"most often start with “{first}” ({percent(model.initial[first])})"
        parts = [f"Sessions {start}."]
        if idle >= WORTH_TELLING:
            pages = quoted(navigation_actions(self.sessions))
            parts = [f"{percent(idle)} of sessions open nothing but {pages}. The others {start}."]
        if (last := _commonest_end(model)) is not None:
            share = percent(model.end_counts[last] / model.frequencies[last])
            parts.append(f"After “{last}”, {share} leave.")
        return " ".join(parts)


def flow_of(sessions: Sequences, navigation: Navigation) -> Flow:
    """With "auto", look through navigation where it fills the map and there is something behind it."""
    plain, through = Flow(sessions, through=False), Flow(sessions, through=True)
    if navigation == "shown" or not has_navigation(sessions):
        return plain
    if navigation == "through":
        return through
    passing, at = is_navigation(sessions), sessions.transitions
    is_star = len(at) > 0 and (passing[at] | passing[at + 1]).mean() >= MUCH_NAVIGATION
    return through if is_star and _moves(through.model) >= FEWEST_STEPS else plain


def has_navigation(sessions: Sequences) -> bool:
    """Say whether the sessions hold both navigation and something else."""
    passing = is_navigation(sessions)
    return bool(passing.any() and not passing.all())


def ends_matter(sessions: Sequences) -> bool:
    """Sequences that all have one length were cut to it, so their last step is nobody's choice."""
    if sessions.log.labelling and sessions.log.labelling.is_by_learner:  # it ends with the course
        return False
    return bool(len(sessions) and sessions.lengths.min() < sessions.lengths.max())


def _commonest_end(model: MarkovModel) -> str | None:
    last = model.end_counts.idxmax()
    is_common = model.end_counts[last] >= WORTH_TELLING * model.frequencies[last]
    return str(last) if is_common and model.end_counts[last] and ends_matter(model.sequences) else None


def _moves(model: MarkovModel) -> int:
    counts = model.counts.to_numpy()
    return int(counts.sum() - counts.trace())
