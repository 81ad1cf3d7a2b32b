from itertools import pairwise
from statistics import median

import pytest

import learnmap as lm
from learnmap.pipelines.figures.maps.markov_map import duration_text, markov_scene, probability_text
from learnmap.pipelines.figures.maps.picture import picture_of
from learnmap.pipelines.figures.maps.view import MapView, read_view
from learnmap.pipelines.figures.palette import action_colours
from tests.figures.logs import HOSTILE_NAMES, random_sessions


def steps_by_hand(sessions):
    """(source, target) -> its transitions, each a pair of raw events."""
    steps = {}
    for _, session in sessions.log.events.groupby("case"):
        for one, two in pairwise(session.itertuples()):
            steps.setdefault((one.action, two.action), []).append((one, two))
    return steps


def test_readings_and_evidence_equal_a_walk_through_the_events(sessions):
    model, steps = lm.markov(sessions), steps_by_hand(sessions)
    scene = markov_scene(model)
    assert {(edge.source, edge.target) for edge in scene.edges} == set(steps)
    for edge in scene.edges[::4]:
        pairs = steps[edge.source, edge.target]
        exits = [
            one.learner for (source, _), some in steps.items() if source == edge.source for one, _ in some
        ]
        owners = [one.learner for one, _ in pairs]
        share = len(pairs) / (sessions.log.events["action"] == edge.source).sum()
        assert [reading.label for reading in edge.readings] == [
            probability_text(len(pairs) / len(exits)),
            f"{share:.0%}" if share >= 0.005 else "<1%",
            f"{len(pairs):,}",
            str(len(set(owners))),
            probability_text(len(pairs) / len(exits)),
            duration_text(median((two.time - one.time).total_seconds() for one, two in pairs), 1),
        ]
        evidence = model.edge(edge.source, edge.target)
        assert evidence.events["Page"].tolist() == [event.Page for pair in pairs for event in pair]
        assert {
            row.learner: (row.transitions, row.probability) for row in evidence.learners.itertuples()
        } == {owner: (owners.count(owner), owners.count(owner) / exits.count(owner)) for owner in owners}


@pytest.mark.parametrize("settings", [{}, {"hide_below": 0.4}, {"actions": 4}, {"loops": False}])
def test_hiding_changes_no_probability_and_is_accounted_for(sessions, settings):
    model = lm.markov(sessions)
    picture = picture_of(markov_scene(model), MapView(**settings))
    pairs = [(stroke.edge.source, stroke.edge.target) for stroke in picture.strokes]
    assert [stroke.label for stroke in picture.strokes] == [
        probability_text(model.probabilities.loc[pair]) for pair in pairs
    ]
    hidden = 1 - sum(model.counts.loc[pair] for pair in pairs) / model.counts.to_numpy().sum()
    assert f" {round(100 * hidden, 1):g}% of the 5,400 transitions are hidden" in picture.caption


def test_weak_edges_fade_and_hide_but_no_action_floats(sessions):
    scene = markov_scene(lm.markov(sessions))
    strokes = picture_of(scene, MapView(keep_strongest=False, measure="probability-width")).strokes
    assert {stroke.edge for stroke in strokes} == {edge for edge in scene.edges if edge.weight >= 0.05}
    assert all((stroke.opacity < 0.5) == (stroke.edge.weight < 0.15) for stroke in strokes)
    assert [stroke.width for stroke in strokes] == sorted((stroke.width for stroke in strokes), reverse=True)
    kept = [stroke.edge for stroke in picture_of(scene, MapView(hide_below=1)).strokes]
    assert {edge.source for edge in kept} == {edge.target for edge in kept} == set(sessions.actions)


def test_a_small_log_without_times():
    scene = markov_scene(lm.markov(lm.sequences([["a", "b"], ["a"], ["b"], ["a"]])))
    assert [(node.name, node.ring, node.note) for node in scene.nodes] == [
        ("a", 0.75, "3 events\n67% end here"),
        ("b", 0.25, "2 events\n100% end here"),
    ]
    of_one_length = markov_scene(lm.markov(lm.sequences(["ab", "ab"])))
    assert [(node.note, node.ends) for node in of_one_length.nodes] == [("2 events", 0), ("next: no data", 0)]
    assert [(edge.source, edge.target, edge.dash) for edge in scene.edges] == [("a", "b", "dashed")]
    with pytest.raises(
        lm.LearnmapError, match=r"Choose from probability, share, count, learners, probability-width\."
    ):
        picture_of(scene, MapView(measure="time"))


def test_many_actions_show_the_most_frequent_and_say_so():
    model = lm.markov(random_sessions(200, seed=0))
    scene = markov_scene(model)
    assert list(scene.layout.names) == model.frequencies.nlargest(40).index.tolist()
    assert (
        f"the 20 most frequent of {(model.frequencies > 0).sum()} actions"
        in picture_of(scene, scene.view).caption
    )
    assert "the 40 most frequent" in model.heat_map().layout.xaxis.title.text


def test_a_part_of_the_log_keeps_the_places_and_colours_of_the_whole():
    sessions = lm.sequences([["a", "b", "c", "a"], ["c", "b"]])
    whole = markov_scene(lm.markov(sessions))
    part = markov_scene(lm.markov(sessions.select(sessions.lengths == 2)), layout=whole.layout)
    assert (picture_of(part, part.view).boxes[:, :2] == picture_of(whole, whole.view).boxes[:, :2]).all()
    assert {node.name: node.note for node in part.drawn_nodes}["a"] == "no data"
    assert all(node.colour == action_colours(sessions.actions)[node.name] for node in part.nodes)


def test_forty_actions_have_forty_colours():
    assert len(set(action_colours([str(number) for number in range(40)]).values())) == 40


@pytest.mark.parametrize(
    "plain",
    [
        {"hide_below": 5},
        {"layout": "star"},
        {"actions": 0},
        {"hide": 1},
        {"positions": {"a": [float("nan"), 0]}},
    ],
)
def test_a_bad_view_names_its_setting(plain):
    with pytest.raises(lm.LearnmapError, match=next(iter(plain))):
        read_view(plain)


def test_the_heat_map_holds_the_matrix_and_no_markup():
    model = lm.markov(lm.sequences([HOSTILE_NAMES, HOSTILE_NAMES[::2]]))
    figure = model.heat_map()
    heat = figure.data[0]
    for cells, values in zip(heat.customdata, heat.z, strict=True):
        expected = [model.probabilities.loc[tuple(cell)] for cell in cells]
        assert list(values) == pytest.approx(expected, nan_ok=True)
    ticks = "".join(figure.layout.yaxis.ticktext)
    assert "__proto__ (no data)" in ticks
    assert not any(code in ticks + str(heat.hovertext) for code in ("<img", "<script", "$", "%{"))
