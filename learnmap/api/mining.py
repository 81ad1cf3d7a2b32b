"""Process mining's own tools: variants, flowcharts, conformance, and XES."""

import gzip
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from learnmap.pipelines.disk import output_file, write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.flowchart import flowchart_picture
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.mining import discovery
from learnmap.pipelines.mining.bpmn_reading import read_bpmn
from learnmap.pipelines.mining.conformance import Conformance, conformance
from learnmap.pipelines.mining.settings import ACTIONS, COVERAGE, NOISE
from learnmap.pipelines.mining.variants import variants
from learnmap.pipelines.reports.process_files import process_file
from learnmap.pipelines.reports.xes import xes_pieces

__all__ = ["Conformance", "ProcessModel", "conformance", "discover", "read_bpmn", "save_xes", "variants"]


@dataclass(frozen=True, repr=False, kw_only=True)
class ProcessModel(discovery.Discovery):
    """This is a discovered process that can draw and save itself."""

    log: EventLog = field(compare=False)
    noise: float

    def save(self, path: str | PathLike[str], *, names: bool = False) -> None:
        """Write the flowchart as .svg, .bpmn or .pnml.

        People's names within the actions stay only with `names`.
        """
        content = process_file(self, Path(path).suffix.lower().removeprefix("."), self.log, names=names)
        write_file(path, content)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        picture = flowchart_picture(self)
        return f'<p>{" ".join(self.sentences)}</p><img alt="Flowchart" src="{picture.address}">'


def discover(
    sessions: Sequences, *, actions: int = ACTIONS, coverage: float = COVERAGE, noise: float = NOISE
) -> ProcessModel:
    """Find a flowchart with pm4py's inductive miner. In a notebook the result shows itself.

    actions: how many of the most frequent actions to look at. The others are ignored.
    coverage: the miner is given the commonest variants that hold this share of the sessions.
    noise: steps rarer than this share of an action's commonest next step may be left out.
    """
    found = discovery.discover(sessions, actions=actions, coverage=coverage, noise=noise)
    return ProcessModel(**vars(found), log=sessions.log, noise=noise)


def save_xes(sessions: Sequences, path: str | PathLike[str], *, names: bool = False) -> None:
    """Write .xes or .xes.gz, with a trace for each session. Learners get pseudonyms unless `names`."""
    if not str(path).lower().endswith((".xes", ".xes.gz")):
        raise LearnmapError("End the name of an XES file in .xes, or in .xes.gz to compress it.")
    with output_file(path) as file:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:
                packed.writelines(xes_pieces(sessions, names=names))
        else:
            file.writelines(xes_pieces(sessions, names=names))
