"""Tactics, states and patterns are mapped, compared and drawn as actions are."""

import numpy as np
import pandas as pd
import pytest

import learnmap as lm

pytestmark = pytest.mark.usefixtures("compiled_engine")


@pytest.fixture(scope="module")
def log():
    """The better half take turns between reading and a quiz. The others stay with one for weeks."""
    rows = [
        (f"Ann Ono{'abcdefghijklmnop'[learner]}", action, day + pd.Timedelta(minutes=minute))
        for learner in range(16)
        for session, day in enumerate(pd.date_range("2025-01-06 10:00", periods=12, freq="84h"))
        if learner % 4 or session not in (6, 7)
        for minute, action in enumerate([["Read", "Quiz"][session % 2 if learner >= 8 else session // 6]] * 3)
    ]
    frame = pd.DataFrame(rows, columns=["learner", "action", "time"])
    return lm.read_log(
        frame, learners=pd.DataFrame({"learner": frame["learner"].unique(), "Grade": range(16)})
    )


@pytest.fixture(scope="module")
def tactics(log):
    return lm.tactics(log.sessions(), clusters=2)


def test_the_map_of_tactics_is_the_one_built_by_hand(log, tactics):
    lists = tactics.memberships.groupby("learner", sort=False)["cluster"].agg(lambda one: [*one.astype(str)])
    by_hand = lm.sequences(list(lists), actions=tactics.names, learners=lists.index, attributes=log.learners)
    assert lm.markov(tactics).counts.equals(lm.markov(by_hand).counts)
    found = lm.compare(tactics, by="Grade")
    assert found.edges.equals(lm.compare(by_hand, by="Grade").edges) and found.edges["significant"].all()
    assert "the next tactic is" in repr(found) and "action" not in repr(found)
    assert "a step for the tactic of each session" in lm.methods(log.sessions(), tactics, found)
    assert "within sessions" not in lm.methods(lm.markov(tactics))
    assert not any(name.startswith("gap") for name in lm.robustness(found).variants["variant"])


def test_a_learners_tactics_are_cut_where_a_period_starts(tactics):
    found = lm.compare(tactics, periods="2025-01-27")
    assert [(len(one.sequences), len(one.sequences.codes)) for one in found.groups] == [(16, 88), (16, 96)]


def test_every_kind_of_label_is_mapped_compared_and_drawn(log, tactics):
    sessions, weeks = log.sessions(), lm.weeks(log)
    states = lm.hidden_states(lm.fit(sessions, states=2, starts=2))
    rules = lm.parse_rules(
        'default = "Other"\n[[rule]]\nlabel = "Testing"\npattern = "Quiz Quiz"\nreason = "Again"'
    )
    labels = lm.label(sessions, rules)
    counts = [
        (tactics, tactics.sizes["count"]),
        (weeks, pd.Series(weeks.paths.to_numpy().ravel()).value_counts()),
        (states, states.events["Hidden state"].value_counts()),
        (labels, labels.events["state"].value_counts()),
    ]
    for labelled, expected in counts:
        model = lm.markov(labelled)
        assert model.frequencies[list(expected.index)].tolist() == expected.tolist()
        assert lm.compare(labelled, by="Grade", draws=200).main.first.size == 8
        assert all(plot(labelled).data for plot in (lm.timelines, lm.index_plot, lm.distribution_plot))
    with pytest.raises(lm.LearnmapError, match="not between periods"):
        lm.compare(weeks, periods="2025-01-27")


def test_a_saved_map_hides_what_a_name_took_from_a_masked_action(tmp_path):
    rare = ["essay_zanzibar.docx"] * 3
    sessions = lm.sequences([["read"] * 3] * 12 + [rare] * 2, learners=[*range(6), *range(6), 0, 0])
    found = lm.cluster_sequences(sessions, clusters=2)
    for names in (True, False):
        lm.markov(found).save(tmp_path / "map.svg", names=names)
        assert ("zanzibar" in (tmp_path / "map.svg").read_text("utf-8")) == names


def test_the_commands_map_and_compare_tactics(log, tactics, cli_json, tmp_path):
    log.events[["learner", "action", "time"]].to_csv(tmp_path / "log.csv", index=False)
    log.learners.to_csv(tmp_path / "grades.csv")
    given = (tmp_path / "log.csv", "--learners", tmp_path / "grades.csv", "--of", "tactics")
    assert cli_json("map", *given)["counts"] == lm.markov(tactics).counts.to_numpy().tolist()
    printed, found = cli_json("compare", *given, "--by", "Grade"), lm.compare(tactics, by="Grade")
    assert [row["difference"] for row in printed["edges"]] == found.edges["difference"].tolist()
    residuals = [row["z"] for row in cli_json("map", *given, "--check", "lag")["lag-residuals"]]
    assert sorted(residuals) == pytest.approx(np.sort(lm.lag_analysis(tactics).table["z"]).tolist())
