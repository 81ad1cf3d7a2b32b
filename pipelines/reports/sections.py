"""What a report says and shows, section by section."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from plotly.graph_objects import Figure

from learnmap.pipelines.activity import sentences as activity_words
from learnmap.pipelines.activity.hidden import FLATTERY
from learnmap.pipelines.analyses.analysis import Analysis
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.charts import activity_charts, cluster_charts, state_charts
from learnmap.pipelines.figures.charts.activity_plot import activity_plot
from learnmap.pipelines.figures.charts.comparison_charts import difference_plot
from learnmap.pipelines.figures.charts.conformance_chart import steps_chart
from learnmap.pipelines.figures.maps.flowchart import flowchart_picture
from learnmap.pipelines.figures.maps.scene import Scene
from learnmap.pipelines.figures.timelines.learner_rows import busy_timeline_plot, timeline_plot
from learnmap.pipelines.figures.timelines.row_order import SIMILARITY, TITLES, sort_options, sorted_rows
from learnmap.pipelines.figures.timelines.tracks import Track, action_track
from learnmap.pipelines.inference import findings
from learnmap.pipelines.inference.comparison.sentences import about_method, about_sizes
from learnmap.pipelines.inference.states import propose_states
from learnmap.pipelines.inference.tactics.clusters import propose_clusters
from learnmap.pipelines.logs import wording
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.reports.methods import methods
from learnmap.pipelines.reports.result_maps import result_maps
from learnmap.pipelines.reports.result_tables import model_tables
from learnmap.pipelines.reports.tables import Table


@dataclass(frozen=True)
class Words:
    text: str
    title: str = ""
    role: str = "plain"  # its class in report.css


@dataclass(frozen=True)
class Map:
    scene: Scene
    title: str = ""
    about: str = ""


@dataclass(frozen=True)
class SmallMaps:
    """Side by side, with their nodes moving together if `linked`."""

    maps: list[Map]
    linked: bool = True


@dataclass(frozen=True)
class Chart:
    figure: Figure
    title: str
    about: str = ""


@dataclass(frozen=True)
class Image:
    address: str  # a data address
    description: str


@dataclass(frozen=True)
class Folded:
    table: Table


Block = Words | Map | SmallMaps | Chart | Image | Table | Folded


class Contents:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.maps, self.tables = analysis, result_maps(analysis), model_tables(analysis)

    def sections(self) -> dict[str, list[Block]]:
        """By title."""
        parts = {
            "Findings": self._findings(),
            "Map": self._map(),
            "Comparison": self._comparison(),
            "Clusters": self._clusters(),
            "Hidden states": self._states(),
            "Timelines": self._timelines(),
            "Activity states": self._activity(),
            "Patterns": self._patterns(),
            "Flowchart": self._flowchart(),
            "Intended path": self._intended(),
            "What was read": self._import(),
            "Methods": self._methods(),
        }
        return {title: blocks for title, part in parts.items() if (blocks := list(part))}

    def _folded(self, *names: str) -> Iterator[Block]:
        return (Folded(self.tables[name]) for name in names if name in self.tables)

    def _findings(self) -> Iterator[Block]:
        yield from (Words(text, role="caution") for text in self.analysis.cautions)
        yield from (Words(text, title) for title, text in self.analysis.findings.items())
        sessions = self.analysis.sessions
        title = "Activity by step" if sessions.log.clock == "steps" else "Activity over time"
        yield Chart(activity_plot(sessions), title)

    def _map(self) -> Iterator[Block]:
        yield Words("What learners did next. The thicker an arrow, the likelier that step.", role="lead")
        yield Map(self.maps["class"])
        yield from self._folded("actions", "transition-probabilities")

    def _comparison(self) -> Iterator[Block]:
        if not ((comparison := self.analysis.comparison) and (pair := self.analysis.pair)):
            return
        verdict, *details = comparison.sentences_on(pair)
        yield Words(f"{verdict} {about_sizes(pair, verdict)}", role="lead")
        yield Map(self.maps["difference"])
        yield from (Words(sentence, role="fact") for sentence in details)
        about = "A line is a 95% interval: the range that the data leave open."
        yield Chart(difference_plot(pair, pair.edges), "How large is each difference?", about)
        yield SmallMaps(
            [
                Map(self.maps[f"group-{number}"], group.name, counted(group.size, "learner"))
                for number, group in enumerate(comparison.groups, start=1)
            ]
        )
        if pair.tested:
            yield Words(about_method(comparison.grouping, comparison.draws), "How this was tested", "hint")
        yield from self._folded(
            "group-tests", "transition-differences", "start-differences", "action-differences"
        )

    def _clusters(self) -> Iterator[Block]:
        analysis = self.analysis
        if not (analysis.cluster_fits and (clusters := analysis.clusters)):
            return
        yield Words(findings.about_clusters(clusters), role="lead")
        proposed = len(propose_clusters(analysis.cluster_fits).model.clusters)
        why = findings.about_number(analysis.cluster_fits.table.set_index("clusters"), proposed)
        yield Words(" ".join([why, *clusters.fit.notes]), role="hint")
        if len(clusters.names) > 1:
            maps = [
                Map(
                    self.maps[f"cluster-{position + 1}"],
                    name,
                    f"{counted(int(count), clusters.unit)} ({share:.0%}). "
                    + findings.about_cluster(MarkovModel(clusters.members(position)), analysis.map),
                )
                for position, (name, count, share) in enumerate(clusters.sizes.itertuples())
            ]
            yield SmallMaps(maps, linked=not clusters.fit.model.hidden)
            with suppress(LearnmapError):  # a log without weeks
                yield Chart(cluster_charts.weekly_plot(clusters), "Week by week")
        if "coefficients" in self.tables:
            effects = clusters.effects(analysis.reference)
            about = findings.about_effects(effects, clusters.names[analysis.reference])
            yield Chart(cluster_charts.effects_plot(effects), "Who tends to be in which cluster", about)
        if (strategies := analysis.strategies) and clusters.are_tactics:
            yield Chart(
                cluster_charts.mix_plot(strategies.mix), "Strategies", findings.about_strategies(strategies)
            )
        if grades := analysis.strategy_grades:
            yield Words(
                findings.about_strategy_grades(grades, "strategies" if clusters.are_tactics else "clusters")
            )
            yield self.tables["grades-by-strategy"]
        yield from self._folded("cluster-models", "coefficients", "strategies")

    def _states(self) -> Iterator[Block]:
        analysis = self.analysis
        if not (analysis.state_fits and (fit := analysis.state_fit) and (states := analysis.decoded)):
            return
        yield Words(state_charts.about_time(states), role="lead")
        proposed = len(propose_states(analysis.state_fits).model.all_states)
        why = state_charts.about_number(analysis.state_fits.table, proposed)
        yield Words(" ".join([why, *fit.notes]), role="hint")
        about = "A pie shows what learners do in a state. An arrow shows the chance of the next state."
        yield Map(self.maps["hidden-states"], about=about)
        yield Chart(state_charts.time_by_period_plot(states), "Time in each state")
        yield from self._folded("state-models", "state-transitions", "state-emissions")

    def _timelines(self) -> Iterator[Block]:
        states, sessions = self.analysis.decoded, self.analysis.sessions
        yield self._timeline(sessions, states.tracks if states else [action_track(sessions)])

    def _timeline(self, sessions: Sequences, tracks: list[Track]) -> Chart:
        chosen = self.analysis.plan.states
        # Rows in the order of an attribute would show each learner's grade.
        usable = chosen.sort in sort_options(sessions) and (
            chosen.sort in TITLES or not self.analysis.anonymous
        )
        sort = chosen.sort if usable else SIMILARITY
        by_session = chosen.view == "session"
        rows = sorted_rows(sessions, tracks[0], per="session" if by_session else "learner", sort=sort)
        figure = busy_timeline_plot(sessions, tracks, rows, by="clock" if chosen.view == "clock" else "step")
        about = f"Sorted by {TITLES[sort].lower() if sort in TITLES else sort}."
        about += " Where events share a spot, it shows the commonest, paler if they differ."
        return Chart(figure, f"One row for each {'session' if by_session else 'learner'}", about)

    def _activity(self) -> Iterator[Block]:
        if not (labels := self.analysis.activity):
            return
        yield Words(activity_words.about_states(labels), role="lead")
        yield Words(
            "Rules read these from the log alone. They are a reason to look, not a judgement.", role="hint"
        )
        track = activity_charts.rules_track(labels)
        rows = sorted_rows(labels.sessions, track, per="learner")
        yield Chart(timeline_plot(labels.sessions, [track], rows, by="step"), "One row for each learner")
        yield self.tables["activity-shares"]
        if hidden := self.analysis.hidden_activity:
            yield Words(
                f"{activity_words.about_hidden(hidden)} {FLATTERY}", "A second opinion, without rules"
            )
            yield Chart(activity_charts.confusion_heat_map(hidden.agreement), "Where the two agree")
            yield from self._folded("activity-models", "activity-state-names")

    def _patterns(self) -> Iterator[Block]:
        if patterns := self.analysis.patterns:
            first, *others = patterns.sentences
            yield from (Words(first, role="lead"), Words(" ".join(others)), self.tables["patterns"])
            windows = [
                (name, " → ".join(action for action, _ in patterns.window(window)))
                for name in patterns.table.index
                if (patterns.pattern == name).any()
                for window in patterns.typical(name, 1)
            ]
            frame = pd.DataFrame(windows, columns=["pattern", "actions"])
            yield Table("typical-windows", "A typical window of each pattern", frame)

    def _flowchart(self) -> Iterator[Block]:
        if found := self.analysis.flowchart:
            first, *others = found.sentences
            yield Words(first, role="lead")
            yield Image(flowchart_picture(found).address, f"Flowchart: {found.tree}")
            yield Words(" ".join(others), role="hint")

    def _intended(self) -> Iterator[Block]:
        if conformance := self.analysis.conformance:
            yield Words(" ".join(conformance.sentences), role="lead")
            if conformance.checked.any():
                yield Chart(steps_chart(conformance), "What became of each step")
                yield from self._folded("departures")

    def _import(self) -> Iterator[Block]:
        sessions = self.analysis.sessions
        report = sessions.report
        lines = [
            wording.what_was_read(sessions),
            wording.what_was_kept(sessions),
            *wording.about_time(sessions),
        ]
        if report.match:
            match = wording.about_match(report.match)
            lines.append(
                match.replace(f", by “{report.match.key}”", "") if self.analysis.anonymous else match
            )
        yield from (Words(line, role="fact") for line in (*lines, *report.notes))
        if report.dropped:
            yield Table(
                "left-out", "Left out", pd.DataFrame(report.dropped.items(), columns=["reason", "rows"])
            )
        if report.staff:
            staff = [(one.person, one.events, one.evidence) for one in report.staff]
            yield Folded(
                Table("staff", "Taken for staff", pd.DataFrame(staff, columns=["who", "events", "why"]))
            )

    def _methods(self) -> Iterator[Block]:
        paragraphs, references = methods(self.analysis)
        yield Words("Written from the settings that were used, to adapt for a paper.", role="hint")
        yield from map(Words, paragraphs)
        yield from (Words(work, "References" * (not at), "reference") for at, work in enumerate(references))
