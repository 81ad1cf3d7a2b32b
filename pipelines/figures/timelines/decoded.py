"""A fit's hidden states, and the channels that it observed, become tracks for the plots."""

from dataclasses import dataclass
from functools import cached_property

from learnmap.pipelines.figures.state_colours import state_colours, symbol_colours
from learnmap.pipelines.figures.timelines.tracks import Track
from learnmap.pipelines.inference.timelines.state_times import StateTimes, state_times
from learnmap.pipelines.models.data.channels import ACTION
from learnmap.pipelines.models.model import Scored


@dataclass(frozen=True, eq=False, kw_only=True)
class Decoded(StateTimes):
    """These are decoded hidden states with what is needed to draw them."""

    colours: tuple[str, ...]  # one for each state
    observed: tuple[Track, ...]  # one for each channel

    @cached_property
    def states(self) -> Track:
        return Track(
            title="Hidden states",
            codes=self.path,
            labels=self.names,
            colours=self.colours,
            certainty=self.certainty,
        )

    @property
    def tracks(self) -> list[Track]:
        return [self.states, *self.observed]


def decode(fitted: Scored) -> Decoded:
    model = fitted.model
    observed = tuple(
        Track(
            title="Actions" if channel.name == ACTION else channel.name.capitalize(),
            codes=channel.codes(fitted.sequences),
            labels=channel.symbols,
            colours=colours,
        )
        for channel, colours in zip(model.channels, symbol_colours(model), strict=True)
    )
    return Decoded(**vars(state_times(fitted)), colours=state_colours(model), observed=observed)
