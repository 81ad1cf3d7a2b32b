from collections import Counter
from itertools import combinations, groupby, product
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import learnmap as lm
from learnmap.pipelines.mining.blocks import lay_out

LISTS = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=6), min_size=1, max_size=8)


@given(LISTS, st.booleans())
def test_variants_are_counted(lists, collapse):
    table = lm.variants(
        lm.sequences(lists, learners=[at // 3 for at in range(len(lists))]), collapse_repeats=collapse
    )
    traces = [tuple(key for key, _ in groupby(one)) if collapse else tuple(one) for one in lists]
    people = Counter(trace for trace, _ in {(trace, at // 3) for at, trace in enumerate(traces)})
    assert dict(zip(table["variant"], table["sessions"], strict=True)) == Counter(traces)
    assert dict(zip(table["variant"], table["learners"], strict=True)) == people
    assert table["sessions"].is_monotonic_decreasing


@given(LISTS)
def test_without_filters_every_session_fits_and_nothing_overlaps(lists):
    model = lm.discover(lm.sequences(lists), coverage=1, noise=0)
    assert model.fitting == len(lists)
    for one, other in combinations(lay_out(model.tree).boxes, 2):
        assert (
            abs(one.x - other.x) > one.half_width + other.half_width
            or abs(one.y - other.y) > one.half_height + other.half_height
        )


def test_a_known_process_is_found_through_its_noise(tmp_path):
    sessions = lm.sequences(["abcd"] * 30 + ["acbd"] * 25 + ["aed"] * 40 + ["dxa"])
    model = lm.discover(sessions, actions=5, coverage=0.8)
    assert str(model.tree) == "sequence('a', choice(parallel('b', 'c'), 'e'), 'd')"
    assert (model.sessions, model.mined, model.fitting, model.considered, model.used) == (96, 95, 95, 5, 6)
    model.save(tmp_path / "model.bpmn")
    assert lm.conformance(sessions, lm.read_bpmn(tmp_path / "model.bpmn")).share == 95 / 96


def test_a_model_that_allows_everything_says_so():
    lists = [one for length in range(1, 5) for one in product("ab", repeat=length)]
    assert lm.discover(lm.sequences(lists), coverage=1, noise=0).sentences[0].startswith("No order")
    assert not lm.discover(lm.sequences(["ab"])).orderless


@pytest.mark.parametrize("ending", ["svg", "bpmn", "pnml"])
def test_actions_stay_text(ending, tmp_path):
    lm.discover(lm.sequences([["<b>&\x01", "quiz"]])).save(path := tmp_path / f"model.{ending}")
    parts = list(ElementTree.parse(path).iter())
    assert "<b>&" in {(part.get("name") or part.text or "").strip() for part in parts}


def test_the_miner_gets_no_more_than_it_can_take(monkeypatch):
    monkeypatch.setattr("learnmap.pipelines.mining.discovery.MOST_MINED_EVENTS", 5)
    found = lm.discover(lm.sequences(["ab", "ab", "abc", "abcc"]), coverage=1, noise=0)
    assert (found.mined, found.sessions) == (3, 4)
    with pytest.raises(lm.LearnmapError, match="too long"):
        lm.discover(lm.sequences(["ababab"]))
