"""The map of tactics, states or patterns, and its comparison between the groups that are compared."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from learnmap.pipelines.analyses.compare import COMPARE, differences
from learnmap.pipelines.analyses.core.analysis import Analysis, NotRunError
from learnmap.pipelines.analyses.core.blocks import Block, Map, ResultTable, SmallMaps, Words, matrix
from learnmap.pipelines.analyses.core.definition import AnyDefinition, Definition, definition
from learnmap.pipelines.analyses.core.labelled import sequences_of
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.comparison_maps import group_scene, pair_scene
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair, compare_maps
from learnmap.pipelines.inference.comparison.of_labels import carried_over
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.markov import MarkovModel

Kind = Literal["tactics", "weeks", "states", "activity", "patterns"]
TITLES = {
    "tactics": "Tactics",
    "weeks": "Weekly states",
    "states": "Hidden states",
    "activity": "Activity states",
    "patterns": "Patterns",
}


class LabelSettings(Settings):
    of: Kind = "tactics"

    @property
    def source(self) -> AnyDefinition:
        """This is the analysis that gives the labels."""
        return definition("clusters" if self.of == "tactics" else self.of)


@dataclass(frozen=True, eq=False)
class LabelMaps:
    model: MarkovModel
    comparison: Comparison | None

    @cached_property
    def scene(self) -> Scene:
        return markov_scene(self.model)


class MapOfLabels(Definition[LabelSettings, LabelMaps]):
    name = "labels"
    title = "Map of tactics, states or patterns"
    settings = LabelSettings
    always, on_request = False, True
    needs_order = False

    def run(self, settings: LabelSettings, analysis: Analysis) -> None:
        """The labels carry the user's names and numbers, so all is left to `choose`."""

    def choose(self, found: None, settings: LabelSettings, analysis: Analysis) -> LabelMaps:
        source = settings.source
        chosen = analysis.require(source)
        try:
            maps: Comparison | None = analysis.require(COMPARE)
        except LearnmapError as error:
            # Daily totals have weekly states, but no map of actions whose groups could be taken over.
            if not (isinstance(error, NotRunError) or analysis.sessions.log.holds_totals):
                raise
            maps = None

        def compute() -> LabelMaps:
            sequences = _sequences(settings.of, chosen)
            draws = analysis.settings(COMPARE).draws
            compared = maps and compare_maps(
                carried_over(maps.grouping, sequences), weight=maps.weight, seed=maps.seed, draws=draws
            )
            return LabelMaps(MarkovModel(sequences), compared)

        key = (self.name, analysis.found(source), analysis.settings(source).model_dump_json(), maps)
        return analysis.cached(key, compute)

    def pair(self, found: LabelMaps, analysis: Analysis) -> MapPair | None:
        """Return the two groups that are drawn, if any are compared."""
        return found.comparison.pair(*COMPARE.pair(analysis).names) if found.comparison else None

    def sentences(self, found: LabelMaps, analysis: Analysis) -> list[str]:
        pair = self.pair(found, analysis)
        tested = found.comparison.sentences_on(pair) if found.comparison and pair else []
        return [about_labels(found.model.sequences), *tested]

    def tables(self, found: LabelMaps, analysis: Analysis) -> Iterator[ResultTable]:
        caption = f"{TITLES[analysis.settings(self).of]}: transition probabilities, from row to column"
        yield matrix("label-transitions", caption, found.model.probabilities, "from")
        if pair := self.pair(found, analysis):
            yield differences("label-transition", pair, pair.edges, ["from", "to"])
            yield differences("label", pair, pair.frequencies, ["action"])

    def maps(self, found: LabelMaps, analysis: Analysis) -> dict[str, Scene]:
        maps, layout = {"labels": found.scene}, found.scene.layout
        if found.comparison and (pair := self.pair(found, analysis)):
            maps["labels-difference"] = pair_scene(pair, layout=layout)
            for number, group in enumerate(found.comparison.groups, start=1):
                maps[f"labels-group-{number}"] = group_scene(found.comparison, group, layout)
        return maps

    def section(self, found: LabelMaps, analysis: Analysis) -> Iterator[Block]:
        (about, *tested), (everyone, *compared) = (
            self.sentences(found, analysis),
            analysis.maps_of(self).values(),
        )
        yield from (Words(about, role="lead"), Map(everyone))
        if compared:
            yield from (Words(sentence, role="fact") for sentence in tested)
            yield from (Map(compared[0]), SmallMaps([Map(one, one.title) for one in compared[1:]]))
        yield from self.folded(analysis, *analysis.tables_of(self))

    def methods(self, found: LabelMaps) -> Iterator[str]:
        yield about_labels(found.model.sequences)
        yield "These sequences were described by a first-order Markov model."
        if found.comparison:
            yield from COMPARE.methods(found.comparison)


def about_labels(sequences: Sequences) -> str:
    return sequences.log.labelling.sentence if sequences.log.labelling else ""


def _sequences(of: Kind, chosen: Any) -> Sequences:
    if of == "states" and not chosen.is_shown:
        raise LearnmapError(chosen.worth.reason)
    part = {"tactics": "clusters", "states": "decoded", "patterns": "patterns"}.get(of)
    sequences = sequences_of(getattr(chosen, part) if part else chosen)
    if len(sequences.actions) < 2:
        raise LearnmapError(f"The log has only one kind of {TITLES[of].lower()[:-1]}, so there is no map.")
    return sequences


LABELS = MapOfLabels()
