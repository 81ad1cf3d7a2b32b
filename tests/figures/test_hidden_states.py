from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.figures.maps.state_graph import state_scene
from learnmap.pipelines.figures.palette import OTHERS
from learnmap.pipelines.logs.from_lists import sequences_from_codes

EMISSIONS = [[0.9, 0.04, 0.03, 0.03], [0.0, 0.5, 0.44, 0.06]]
GIVEN = lm.Parameters(initial=[0.7, 0.3], transitions=[[0.8, 0.2], [0, 1]], emissions=EMISSIONS)


@pytest.fixture(scope="module")
def scored():
    teams = pd.DataFrame({"team": ["x", "x", "y"]}, list("ABC"))
    sequences = lm.sequences(["aabc", "a", "aaaaaaab", "cbd"], learners=list("AABC"), attributes=teams)
    return lm.make_model(sequences, GIVEN, states=2).score(sequences)


@pytest.fixture(scope="module")
def timed():
    seconds = np.array([0, 30, 150, 0, 600, 630]) + np.repeat([0, 30 * 86_400], 3)
    times = np.datetime64("2025-03-05", "us") + seconds * np.timedelta64(1, "s")
    return sequences_from_codes(np.array([0, 0, 1, 0, 1, 1]), np.array([3, 3]), "ab", times=times)


def test_pies_hold_the_emissions_with_small_slices_combined(scored):
    scene = state_scene(scored)
    assert [node.name for node in scene.nodes] == ["1. Mostly a", "2. b and c"]
    first, second = (node.pie[0] for node in scene.nodes)
    assert [one.share for one in first] == pytest.approx([0.9, 0.1])
    assert first[-1].colour == OTHERS
    assert [one.share for one in second] == pytest.approx([0.5, 0.44, 0.06])
    assert [one.share for one in state_scene(scored, combine_below=0).nodes[0].pie[0]] == pytest.approx(
        EMISSIONS[0]
    )
    assert [edge.weight for edge in scene.edges] == pytest.approx([0.8, 0.2, 1])
    assert scene.transitions == 12


def test_each_channel_is_a_ring_and_each_cluster_a_graph(timed):
    states = lm.hidden_states(lm.fit(timed, clusters=2, states=2, channels=["action", "pace"], starts=2))
    scenes = [state_scene(states.fit, cluster) for cluster in (0, 1)]
    for node in (*scenes[0].nodes, *scenes[1].nodes):
        assert [sum(one.share for one in ring) for ring in node.pie] == pytest.approx([1, 1], abs=1e-3)
    assert len({node.colour for scene in scenes for node in scene.nodes}) == 4
    assert states._repr_html_().count('<div class="lm-map"') == 2
    assert [trace.type for trace in lm.timelines(states).data].count("heatmap") == 3


def test_a_saved_graph_keeps_names_as_text(scored, tmp_path):
    lm.hidden_states(scored, ["<b>&", "Late"]).graph().save(tmp_path / "states.svg")
    words = list(ElementTree.parse(tmp_path / "states.svg").getroot().itertext())
    assert {"<b>&", "Late", "starts 0.70", "Others, each under 5%"} <= set(words)
    assert any("2 states and 3 arrows" in one for one in words)


@pytest.mark.parametrize("names", [["Same", " Same "], ["One"], ["One", ""]])
def test_names_must_tell_states_apart(scored, names):
    with pytest.raises(lm.LearnmapError, match="no two the same"):
        lm.hidden_states(scored, names)


def test_decoding_agrees_with_hmmlearn(scored):
    sequences, peer = scored.sequences, scored.model.to_hmmlearn()
    path = peer.predict(sequences.codes[:, None], sequences.lengths)
    chances = peer.predict_proba(sequences.codes[:, None], sequences.lengths)
    states = lm.hidden_states(scored)
    assert states.events["Hidden state"].cat.codes.tolist() == path.tolist()
    np.testing.assert_allclose(states.events["Probability"], chances[np.arange(len(path)), path], atol=1e-4)
    shares = [part.mean(axis=0) for part in np.split(chances, [5, 13])]
    by_team = states.shares_by_group("team")
    assert by_team.index.tolist() == [("x", 2), ("y", 1)]
    np.testing.assert_allclose(by_team, [np.mean(shares[:2], axis=0), shares[2]], atol=1e-9)
    np.testing.assert_allclose([bar.y for bar in states.group_plot("team").data], by_team.T)
    np.testing.assert_allclose(np.sort(states.heat_map().data[0].z, axis=0), np.sort(EMISSIONS).T)


def test_time_runs_to_the_next_event_and_falls_in_its_period(timed):
    sure = lm.Parameters(initial=[0.5, 0.5], transitions=np.full((2, 2), 0.5), emissions=np.eye(2))
    states = lm.hidden_states(lm.make_model(timed, sure, states=2).score(timed))
    np.testing.assert_allclose(states.time_by_learner, [[2.5, 1], [10, 1.5]], atol=1e-6)
    used = states.time_by_period[states.time_by_period.sum(axis="columns") > 0]
    assert used.index.strftime("%d %b").tolist() == ["05 Mar", "04 Apr"]
    np.testing.assert_allclose(used, states.time_by_learner)
    assert states.course_plot().data[0].y[0] == pytest.approx(2.5 / 3.5)


def test_the_selection_plot_rings_the_proposal(scored):
    selection = lm.fit(scored.sequences, states=[2, 3], starts=2)
    bic, _, chain, ring = lm.states_plot(selection).data
    assert chain.y[0] == selection.chain.bic
    assert list(bic.y) == [fit.bic for fit in selection.fits]
    assert ring.y == (min(bic.y),)
    for wrong in (lm.states_plot, lm.hidden_states, lm.timelines):
        with pytest.raises(lm.LearnmapError):
            wrong(lm.fit(scored.sequences, clusters=[1, 2], starts=1))


def test_states_that_emit_alike_are_told_apart_by_name(scored):
    given = lm.Parameters(
        initial=[0.9, 0.05, 0.05],
        transitions=[[0.2, 0.4, 0.4], [0.4, 0.2, 0.4], [0.05, 0.05, 0.9]],
        emissions=[[0.97, 0.01, 0.01, 0.01], [0.7, 0.28, 0.01, 0.01], [0.97, 0.01, 0.01, 0.01]],
    )
    scene = state_scene(lm.make_model(scored.sequences, given, states=3).score(scored.sequences))
    marks = sorted(node.name.partition(". ")[2] for node in scene.nodes)
    assert marks == ["Mostly a, at the start", "Mostly a, in long runs", "Mostly a, some b"]
