"""How long learners stay on each action, and take over each transition."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import ResultTable
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.map import MAP
from learnmap.pipelines.inference.maps.times import Times, times


class TimesTaken(Definition[Settings, Times]):
    name = "times"
    title = "How long does each step take?"
    called = "the table of times"
    part_of = MAP.title
    settings = Settings
    always, on_request = False, True
    result_type = Times

    def run(self, settings: Settings, analysis: Analysis) -> Times:
        return times(analysis.sessions)

    def sentences(self, found: Times, analysis: Analysis) -> list[str]:
        return found.sentences

    def tables(self, found: Times, analysis: Analysis) -> Iterator[ResultTable]:
        yield ResultTable("action-times", "Seconds from each action to the next event", found.actions)
        yield ResultTable("transition-times", "Seconds that each transition takes", found.transitions)

    def methods(self, found: Times) -> Iterator[str]:
        yield "An event's time ran until the next event of its session, so a session's last event had none."


TIMES = TimesTaken()
