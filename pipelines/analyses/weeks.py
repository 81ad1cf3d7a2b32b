"""Every learner's state in every week of the term."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Block, Chart, Finding, Map, ResultTable, flat, matrix
from learnmap.pipelines.analyses.core.definition import Saved
from learnmap.pipelines.analyses.core.fits import APPLIED, Reusable
from learnmap.pipelines.analyses.core.settings import SavedModel, Seed, Settings
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.term.weekly_states import ENDED, Terms, check_weekly, fit_weeks, terms_in
from learnmap.pipelines.inference.term.weeks import FEWEST_TO_TELL, Weeks
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.figures.maps.scene import Scene
    from learnmap.pipelines.models.model import Model


class WeekSettings(Settings):
    seed: Seed = 0
    model: SavedModel = None


class WeeklyStates(Reusable[WeekSettings, Weeks]):
    name = "weeks"
    title = "Week by week"
    called = "the weekly states"
    settings = WeekSettings
    result_type = Weeks
    needs_order = False

    def why_not(self, settings: WeekSettings, analysis: Analysis) -> str | None:
        try:
            _terms(analysis)
        except LearnmapError as error:
            return str(error)
        return None

    def run(self, settings: WeekSettings, analysis: Analysis) -> Weeks:
        terms = _terms(analysis)
        if settings.model:
            return Weeks.of(terms, self.saved_model(settings.model), applied=True)
        return Weeks.of(terms, fit_weeks(terms, seed=settings.seed))

    def choose(self, weeks: Weeks, settings: WeekSettings, analysis: Analysis) -> Weeks:
        if settings.model and not weeks.applied:  # a stored result is only its model
            return analysis.cached((weeks, "applied"), lambda: replace(weeks, applied=True))
        return weeks

    def saved_model(self, text: str) -> "Model":
        from learnmap.pipelines.models.building import model_from_json

        check_weekly(model := model_from_json(text))
        return model

    def model_to_save(self, weeks: Weeks) -> "Model":
        return weeks.model

    def save(self, weeks: Weeks) -> Saved:
        return Saved(weeks.model.to_json())

    def load(self, saved: Saved, sessions: Sequences) -> Weeks:
        from learnmap.pipelines.models.building import model_from_json

        return Weeks.of(terms_in(sessions.log), model_from_json(saved.data))

    def findings(self, weeks: Weeks, analysis: Analysis) -> Iterator[Finding]:
        slipping = weeks.kinds.isin(["Fading", "Mostly away"]).mean()
        yield Finding(self.title, weeks.sentences[0], max(slipping, 0.1))

    def sentences(self, weeks: Weeks, analysis: Analysis) -> list[str]:
        return [*weeks.sentences, *[APPLIED] * weeks.applied]

    def tables(self, weeks: Weeks, analysis: Analysis) -> Iterator[ResultTable]:
        unit = weeks.unit
        yield flat("weekly-states", f"What learners do in a {unit} of each state", weeks.profiles, "state")
        yield flat("weekly-mix", f"The share of the class in each state, by {unit}", weeks.mix, unit)
        yield matrix("weekly-transitions", f"From one {unit} to the next", weeks.transitions, "from")
        endings = weeks.endings()
        if weeks.grade:  # the quartiles of a few learners would tell their grades
            endings.loc[endings["with a grade"] < FEWEST_TO_TELL, "lower quartile":] = None
        yield flat("weekly-endings", "The kinds of path, and how they end", endings, "kind")
        yield flat("weekly-comebacks", "Coming back after being away", weeks.comebacks, f"{unit}s away")

    def learner_tables(self, weeks: Weeks, analysis: Analysis) -> Iterator[ResultTable]:
        paths = weeks.kinds.to_frame().join(weeks.paths.add_prefix(f"{weeks.unit} "))
        yield flat("weekly-paths", f"Each learner's state in each {weeks.unit}", paths, "learner")

    def maps(self, weeks: Weeks, analysis: Analysis) -> "dict[str, Scene]":
        from learnmap.pipelines.figures.term.week_charts import weeks_scene

        return {"weekly-states": weeks_scene(weeks)}

    def charts(self, weeks: Weeks, analysis: Analysis) -> Iterator[Chart]:
        from learnmap.pipelines.figures.term.week_charts import endings_chart, weeks_timeline

        yield Chart(weeks_timeline(weeks), "Every learner's term", weeks.key)
        if weeks.grade and not analysis.anonymous:  # it has a dot for each learner's grade
            yield Chart(endings_chart(weeks), "How each kind of path ends")

    def section(self, weeks: Weeks, analysis: Analysis) -> Iterator[Block]:
        blocks = list(super().section(weeks, analysis))
        after_charts = len(blocks) - len(analysis.tables_of(self))
        scene = analysis.maps_of(self)["weekly-states"]
        return iter([*blocks[:after_charts], Map(scene, scene.title), *blocks[after_charts:]])

    def methods(self, weeks: Weeks) -> Iterator[str]:
        unit = weeks.unit
        yield (
            f"Each learner's {unit}s were described by their active days (none, or a tercile among those "
            f"present that {unit}), their tercile of events, and the share that they opened or handed in of "
            f"the items used by a third of those present. Each {unit} in which attendance fell below half "
            f"of that around it was treated as missing. A hidden Markov model with {len(weeks.states)} "
            "states, chosen by BIC, was fitted by EM with absence confined to a state of its own, and paths "
            "were decoded by the Viterbi algorithm."
        )
        if weeks.applied:
            yield "That model was fitted to another log, and applied to this one without fitting."

    def as_json(self, weeks: Weeks, analysis: Analysis) -> dict[str, Any]:
        paths = ([None if code == ENDED else code for code in row] for row in weeks.codes.tolist())
        return {
            "sentences": weeks.sentences,
            "unit": weeks.unit,
            "weeks": [day.isoformat() for day in weeks.starts],
            "states": list(weeks.states),
            "paths": dict(zip(weeks.learners, paths, strict=True)),
            "kinds": weeks.kinds.to_dict(),
            "transitions": weeks.probabilities.tolist(),
            "cohorts": weeks.terms.calendars,
        }


def _terms(analysis: Analysis) -> Terms:
    return analysis.cached("terms", lambda: terms_in(analysis.sessions.log))


WEEKS = WeeklyStates()
