"""Every learner's events in a row, with their hidden states if those were found."""

from collections.abc import Iterator

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Chart,
)
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.figures.timelines.learner_rows import busy_timeline_plot
from learnmap.pipelines.figures.timelines.tracks import action_track
from learnmap.pipelines.inference.timelines.row_order import SIMILARITY, TITLES, sort_options, sorted_rows
from learnmap.pipelines.logs.sequences import Sequences


class Timelines(Definition[Settings, Sequences]):
    """They are viewed and sorted as the hidden states' settings say."""

    name = "timelines"
    title = "Timelines"
    settings = Settings

    def run(self, settings: Settings, analysis: Analysis) -> Sequences:
        return analysis.sessions

    def charts(self, sessions: Sequences, analysis: Analysis) -> Iterator[Chart]:
        states, chosen = analysis.result(STATES), analysis.settings(STATES)
        tracks = states.decoded.tracks if states and states.is_shown else [action_track(sessions)]
        # Rows in the order of an attribute would show each learner's grade.
        usable = chosen.sort in sort_options(sessions) and (chosen.sort in TITLES or not analysis.anonymous)
        sort = chosen.sort if usable else SIMILARITY
        by_session = chosen.view == "session"
        rows = sorted_rows(sessions, tracks[0].codes, per="session" if by_session else "learner", sort=sort)
        figure = busy_timeline_plot(sessions, tracks, rows, by="clock" if chosen.view == "clock" else "step")
        about = f"Sorted by {TITLES[sort].lower() if sort in TITLES else sort}."
        about += " Where events share a spot, it shows the commonest, paler if they differ."
        yield Chart(figure, f"One row for each {'session' if by_session else 'learner'}", about)


TIMELINES = Timelines()
