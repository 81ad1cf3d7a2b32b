"""Every coder here is made up by the test."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import learnmap as lm
from learnmap.pipelines.activity.human_codes import stretches
from tests.activity.logs import written


def alpha_by_pairs(ratings):
    units = [[value for value in unit if value >= 0] for unit in ratings.T.tolist()]
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]
    observed = sum(
        one != other and 1 / (len(unit) - 1) for unit in units for one, other in permutations(unit, 2)
    )
    return 1 - observed / len(values) / np.mean([one != other for one, other in permutations(values, 2)])


def test_alpha_on_krippendorffs_example_with_missing_codes():
    """Four coders and twelve units, from his “Computing Krippendorff's Alpha-Reliability” (2011)."""
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    ratings = np.array([[-1 if mark == "." else int(mark) for mark in row] for row in rows])
    assert lm.krippendorff_alpha(ratings) == pytest.approx(0.743, abs=5e-4)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_by_its_definition_and_kappa_by_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    ratings = np.where(rng.random((4, 40)) < 0.5, rng.integers(4, size=40), rng.integers(-2, 4, (4, 40)))
    assert lm.krippendorff_alpha(ratings) == pytest.approx(alpha_by_pairs(ratings))
    one, other = np.abs(ratings[:2])
    assert lm.Agreement.between(one, other, list("abcd"), "xy").kappa == pytest.approx(
        cohen_kappa_score(one, other)
    )


def test_agreement_on_one_state_alone_is_undefined():
    same = np.zeros((2, 5), int)
    assert np.isnan(lm.krippendorff_alpha(same)) and np.isnan(
        lm.Agreement.between(*same, ["a", "b"], "xy").kappa
    )


def test_coders_are_compared_with_each_other_and_the_rules():
    labels = lm.activity(written("CR CR BU BU"))
    codes = [
        lm.human_code(labels, 0, 3, coder="Test A", state="Reflect and Repair"),
        lm.human_code(labels, 0, 1, coder="Test A", state="Monitoring and Testing"),
        lm.human_code(labels, 1, 3, coder="Test B", state="Guessing"),
    ]
    table = lm.coder_agreement(labels, codes).set_index("between")
    assert table.loc["Test A and the rules"].tolist() == [4, 1]
    expected = alpha_by_pairs(np.array([[0, 1, 1], [2, 2, 2]]))
    assert table.loc["Test A and Test B"].tolist() == pytest.approx([3, expected])


def rows_covered(labels, code):
    return (
        labels.sessions.log.events["row"]
        .to_numpy()[labels.sessions.rows][stretches(labels.sessions, [code])[0]]
        .tolist()
    )


def test_a_code_keeps_its_events_under_filters_gaps_and_mappings(camp, camp_labels):
    first = camp_labels.sessions.offsets[6] + 2
    code = lm.human_code(camp_labels, first, first + 9, coder="Test", state="Acting")
    rows = rows_covered(camp_labels, code)
    assert len(rows) == 10
    assert rows_covered(lm.activity(camp.filter(start="2025-07-10", learners=[code.learner])), code) == rows
    assert rows_covered(lm.activity(camp.sessions(gap="20s")), code) == rows
    assert rows_covered(lm.activity(camp.filter(end="2025-07-10")), code) == []
    actions = camp.events.set_index("row")["action"][rows]
    fewer = lm.activity(camp, mapping={actions.iloc[0]: "", actions.iloc[-1]: ""})
    assert rows_covered(fewer, code) == actions.index[~actions.isin(actions.iloc[[0, -1]])].tolist()


@pytest.mark.parametrize("times", [{"time": "2026-01-05 10:00"}, {"step": range(1, 7)}])
def test_a_code_keeps_its_place_among_events_with_one_time_or_none(times):
    log = lm.read_log(pd.DataFrame({"learner": "a", "action": ["BA", "CR", "BU", "BU", "SA", "BA"], **times}))
    code = lm.human_code(lm.activity(log), 1, 4, coder="Test", state="Acting")
    assert rows_covered(lm.activity(log, mapping={"CR": "", "SA": ""}), code) == [2, 3]
    dropped = lm.read_log(log.report.table, coding={"drop": ["CR", "SA"]})
    assert rows_covered(lm.activity(dropped), code) == [2, 3]


def test_codes_go_out_and_come_back(camp_labels, tmp_path):
    codes = (lm.human_code(camp_labels, 0, 4, coder="=Test, “A”", state="Acting"),)
    lm.save_codes(codes, path := tmp_path / "codes.csv")
    assert "'=Test" in path.read_text(encoding="utf-8")
    assert lm.read_codes(path, path) == codes
    path.write_text(path.read_text(encoding="utf-8").replace("2025-07-07T", "soon"), encoding="utf-8")
    with pytest.raises(lm.LearnmapError, match="line 2, from_time"):
        lm.read_codes(path)
    with pytest.raises(lm.LearnmapError, match="one learner"):
        lm.human_code(camp_labels, 0, 3000, coder="Test", state="Acting")


@pytest.fixture(scope="module")
def hidden(camp):
    labels = lm.activity(camp.filter(learners=list(camp.learners.index[:4])))
    return lm.hidden_activity(labels, states=range(2, 5))


def test_the_model_is_chosen_by_three_criteria_and_named_by_overlap(hidden):
    assert [channel.name for channel in hidden.fit.model.channels] == ["action", "pace"]
    assert hidden.table["held_out"].notna().all()
    ranks = (-hidden.table["held_out"]).rank() + hidden.table["aic"].rank() + hidden.table["bic"].rank()
    assert len(hidden.names) == ranks.idxmin()
    events = hidden.events
    late = events[events["time"] - events.groupby("session")["time"].transform("min") >= pd.Timedelta("6min")]
    assert (
        pd.crosstab(late["hidden"], late["state"]).idxmax(axis="columns").tolist()
        == hidden.names["late"].tolist()
    )
    assert hidden.agreement.kappa == pytest.approx(cohen_kappa_score(events["state"], events["hidden_name"]))
    assert hidden.agreement.overall == np.mean(hidden.labels.codes == hidden.codes)


def test_the_combined_estimate_moves_from_the_model_to_the_rules(hidden):
    renamed = hidden.named(dict.fromkeys(hidden.names.index, ("Own name", "Engaged Concentration")))
    events = renamed.events.astype({"state": "str", "combined": "str", "hidden_name": "str"})
    history = events.groupby("session").cumcount()
    rules_decide = (history >= 15) | (events["state"] != "Engaged Concentration")
    assert events["combined"].equals(events["state"].where(rules_decide, events["hidden_name"]))
    assert (events["combined"] == "Own name").any() and "Mind Wandering" in renamed.unnamed
    changed = [(replace(hidden, even_trust=trust).combined != hidden.labels.codes).sum() for trust in (3, 30)]
    assert 0 < changed[0] < changed[1]
    with pytest.raises(lm.LearnmapError, match="State 99"):
        hidden.named({"State 99": "Acting"})


def test_one_learner_without_times_still_gets_a_model():
    hidden = lm.hidden_activity(lm.activity(lm.sequences([["BA", "BU", "CR"] * 5])), states=2)
    assert hidden.table["held_out"].isna().all() and len(hidden.combined) == 15
