"""Every result of the library draws itself, and hands out tables that can be edited without harm."""

import inspect
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import learnmap as lm
from benchmarks.classes import random_map, simulated_class
from learnmap.api.pictures import draw
from learnmap.pipelines.models.fitting import FitOptions
from learnmap.pipelines.result import Frozen, Result

# Any other public class is taken for a result.
SETTINGS = {
    "AttributeFilter",
    "Coding",
    "Filters",
    "Parameters",
    "Prompts",
    "Recipe",
    "Rename",
    "Rule",
    "RuleSet",
}
INPUTS = {"EventLog", "HumanCode", "PatternModel", "Sequences", "Tracker"}
MESSAGES = {"PatternProgress", "Progress", "Summary", "Update"}
PICTURES = {"Analysis", "Map", "ProcessModel"}  # the first saves those of all its results


def result_classes():
    kinds = (getattr(lm, name) for name in dir(lm) if name not in SETTINGS | INPUTS | MESSAGES | PICTURES)
    return [kind for kind in kinds if inspect.isclass(kind) and not issubclass(kind, Exception)]


@pytest.fixture(scope="module")
def results(compiled_engine):
    rng = np.random.default_rng(0)
    sessions = simulated_class([random_map(4, rng)] * 7 + [random_map(4, rng)] * 7, [6] * 14, rng)
    sessions.log.learners["Grade"] = np.arange(14.0)
    camp, course = lm.demo_camp(), lm.demo_course()
    labels = lm.activity(camp.filter(learners=list(camp.learners.index[:2])))
    hidden = lm.hidden_activity(labels, states=2, starts=1)
    comparison = lm.compare(sessions, by="Grade", draws=500)
    chains, states = lm.fit(sessions, clusters=[2, 3], starts=4), lm.fit(sessions, states=[2, 3], starts=2)
    clusters = lm.clusters(chains.fits[0])
    strategies, pair = lm.strategies(clusters), pd.Series(["a", "b"], camp.learners.index[:2], name="Pair")
    return [
        *(one(sessions) for one in (lm.markov, lm.intervals, lm.communities, lm.long_run, lm.order_test)),
        *(comparison, comparison.main, comparison.grouping, comparison.groups[0], comparison.groups[0].model),
        *(lm.compare_paths(comparison.grouping, top=3, draws=500), lm.robustness(comparison, splits=["40%"])),
        *(chains, chains.best, chains.best.model, clusters, strategies, strategies.grades("Grade")),
        *(states, states.best, states.best.model, states.best.paths(), lm.hidden_states(states)),
        *(lm.conformance(sessions, ["a000", "a001"]), lm.weekly(labels.sessions)[0].model),
        *(lm.course(course), lm.weeks(course), lm.attention(course), lm.hindsight(course)),
        *(one(sessions) for one in (lm.lag_analysis, lm.reliability, lm.centrality_stability)),
        *(lm.compare_centralities(comparison.grouping, draws=100), lm.cluster_sequences(sessions)),
        *(lm.times(labels.sessions), lm.compare_times(lm.groups(labels.sessions, pair), draws=100)),
        *(labels, hidden, hidden.agreement, lm.markov(sessions).edge(*sessions[0][:2])),
    ]


def test_every_result_class_has_a_picture():
    unregistered = draw.dispatch(object)
    lacking = [
        kind.__name__
        for kind in result_classes()
        if not issubclass(kind, Result) or (kind.plot is Result.plot and draw.dispatch(kind) is unregistered)
    ]
    assert lacking == [], "Inherit pipelines.result.Result, and register a picture in api/pictures.py."


def test_results_draw_themselves(results, tmp_path):
    for result in (one for one in results if isinstance(one, Result)):
        picture = result.plot()
        if isinstance(picture, Figure):
            assert picture.data and picture.layout.paper_bgcolor == "#ffffff", type(result)
        else:
            result.save_plot(tmp_path / "map.svg")
            assert "a00" in (tmp_path / "map.svg").read_text("utf-8") or result.actions[0] != "a000"
            assert '<div class="lm-map"' in picture._repr_html_()


def test_the_term_has_its_other_pictures(results):
    course, weeks, attention = (
        next(one for one in results if isinstance(one, kind)) for kind in (lm.Course, lm.Weeks, lm.Attention)
    )
    assert len({course.plot(**way).to_json() for way in ({}, {"by_grade": True}, {"moves": True})}) == 3
    assert "Away" in weeks.plot(graph=True)._repr_html_()
    assert len(attention.plot().data[-1].x) == len(attention.listed) > 0


def test_the_model_of_a_group_or_a_week_is_a_map(results):
    group = next(one for one in results if isinstance(one, lm.Group))
    assert isinstance(group.model, lm.MarkovMap) and issubclass(lm.Week, lm.Group)
    assert '<div class="lm-map"' in group._repr_html_()


def test_the_typed_options_of_fit_are_its_keywords():
    deciding_the_type = {"sequences", "clusters", "states", "initial_by", "transitions_by"}
    assert set(FitOptions.__annotations__) == set(inspect.signature(lm.fit).parameters) - deciding_the_type


def tables(result):
    """Each public field, property, or method without arguments, as a function that fetches its table."""
    for name in (name for name in dir(result) if not name.startswith("_") and "plot" not in name):
        member = inspect.getattr_static(result, name)
        if isinstance(member, property | cached_property | pd.DataFrame | pd.Series):
            yield name, lambda name=name: getattr(result, name)
        elif inspect.isfunction(member) and "pd." in inspect.getsource(member).partition(":\n")[0]:
            _, *others = inspect.signature(member).parameters.values()
            if all(one.default is not one.empty for one in others):
                yield name, getattr(result, name)


def test_editing_a_table_leaves_its_result_as_it_was(results):
    edited = 0
    for result in results:
        assert isinstance(result, Frozen)
        for name, fetch in tables(result):
            try:
                table = fetch()
            except lm.LearnmapError:  # such as the emissions of a chain
                continue
            if isinstance(table, pd.DataFrame | pd.Series) and len(table) > 1:
                before = table.copy(deep=True)
                table.iloc[0] = table.iloc[-1]
                table.index.names = ["edited"] * table.index.nlevels
                table.pop(table.keys()[-1])
                again = fetch()
                assert again.equals(before) and again.index.names == before.index.names, (type(result), name)
                edited += 1
    assert edited > 60
