import numpy as np
import pytest

import learnmap as lm
from learnmap.pipelines.mining import automaton
from learnmap.pipelines.mining.bpmn_reading import MODEL, parse_bpmn
from learnmap.pipelines.mining.tree import NOTHING, Tree
from learnmap.pipelines.reports.process_files import bpmn_text, pnml_text


def random_tree(random, depth):
    if depth == 0 or (depth < 3 and random.random() < 0.3):
        return Tree("action", action=str(random.choice(list("abcde"))))
    operator = str(random.choice(["sequence", "choice", "parallel", "loop"]))
    children = [random_tree(random, depth - 1) for _ in range(2)]
    if operator in ("choice", "loop") and random.random() < 0.4:
        children[random.integers(2)] = NOTHING
    return Tree(operator, tuple(children))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(10))
def test_alignments_cost_what_pm4py_finds_on_both_exported_files(seed, pm4py, tmp_path):
    random = np.random.default_rng(seed)
    tree = random_tree(random, 3)
    sessions = lm.sequences(
        [random.choice(list("abcdex"), random.integers(1, 7)) for _ in range(6)], actions=list("abcdex")
    )
    (tmp_path / "model.bpmn").write_text(bpmn_text(tree))
    (tmp_path / "model.pnml").write_text(pnml_text(tree))
    ours = lm.conformance(sessions, lm.read_bpmn(tmp_path / "model.bpmn"), allow="nothing").sequences
    log = pm4py.parse_event_log_string(
        [",".join(one) for one in sessions.to_lists()], return_legacy_log_object=True
    )
    from_bpmn = pm4py.convert_to_petri_net(pm4py.read_bpmn(str(tmp_path / "model.bpmn")))
    for net in (from_bpmn, pm4py.read_pnml(str(tmp_path / "model.pnml"))):
        theirs = pm4py.conformance_diagnostics_alignments(
            log, *net, variant_str="Variants.VERSION_DIJKSTRA_NO_HEURISTICS", show_progress_bar=False
        )
        assert ours["departures"].tolist() == [one["cost"] // 10_000 for one in theirs]
        assert ours["fitness"].tolist() == pytest.approx([one["fitness"] for one in theirs])


@pytest.mark.parametrize(
    ("allow", "departures"),
    [("detours", [0, 0, 1, 2, 1, 1]), ("anything", [0, 0, 1, 1, 0, 1]), ("nothing", [0, 2, 1, 2, 1, 1, 4])],
)
def test_what_is_allowed(allow, departures):
    sessions = lm.sequences(["abc", "axbbc", "ac", "acb", "abca", "ab", "x"])
    assert lm.conformance(sessions, list("abc"), allow=allow).sequences["departures"].tolist() == departures


def test_who_follows_and_where_they_depart():
    sessions = lm.sequences(["abc", "ac", "ac", "ac", "acb", "x", "a", "bc"], learners=list("PPQQRSTT"))
    result = lm.conformance(sessions, ["A", "b", "c"])
    assert result.departures.iloc[0].to_dict() == {
        "kind": "skipped", "action": "b", "after": "a", "sequences": 4, "learners": 3, "share": 4 / 7
    }  # fmt: skip
    assert result.steps.to_numpy().tolist() == [[6, 0, 1, 0], [3, 0, 4, 0], [5, 1, 1, 0]]
    assert result.learners.sort_index()[["checked", "followed"]].to_numpy().tolist() == [
        [2, 1], [2, 0], [1, 0], [0, 0], [2, 0]
    ]  # fmt: skip
    assert "1 of the 7 sessions with any of its steps" in result.sentences[0]
    whole = lm.conformance(sessions, list("abc"), per="learner").sequences
    assert whole.loc[whole["follows"], "learner"].tolist() == ["T"]
    nobody = lm.conformance(lm.sequences(["x"], actions=["x", "a"]), ["a"])
    assert (nobody.sentences, len(nobody.departures)) == (
        ["No session has any step of the intended path."],
        0,
    )


def bpmn(shapes, arrows, before=""):
    """`shapes` maps one-letter ids to tags, and each arrow is two ids."""
    nodes = "".join(f'<{tag} id="{key}" name="{key}"/>' for key, tag in shapes.items())
    flows = "".join(f'<sequenceFlow sourceRef="{one}" targetRef="{other}"/>' for one, other in arrows.split())
    return (
        f'{before}<definitions xmlns="{MODEL[1:-1]}"><process>{nodes}{flows}</process></definitions>'.encode()
    )


BASE = {"S": "startEvent", "a": "userTask", "b": "task", "E": "endEvent"}


def test_bpmn_that_is_not_made_of_blocks():
    chart = parse_bpmn(bpmn(BASE | {"c": "task", "W": "intermediateCatchEvent"}, "Sa aW Wb ac bE cE"), "f")
    result = lm.conformance(lm.sequences(["abc", "acb", "ab"]), chart)
    assert result.sequences["follows"].tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bpmn(BASE, "Sa ab bE", '<!DOCTYPE d [<!ENTITY e "text">]>'), "entities"),
        (bpmn(BASE, "Sa ab bE", "<!DOCTYPE d>").decode().encode("utf-16"), "entities"),
        (bpmn(BASE, "Sa ab bE") + b" " * 1_000_000, "limit of 1 MB"),
        (b"a,b\n1,2", "not a BPMN file"),
        (b"<a>" * 100_000 + b"</a>" * 100_000, "0 BPMN"),
        (bpmn(BASE | {"O": "inclusiveGateway"}, "SO Oa Ob aE bE"), "inclusive"),
        (bpmn(BASE, "Sa ab bZ"), "leads nowhere"),
        (bpmn(BASE, "Sa aE"), "an arrow into every"),
        (bpmn(BASE | {"z": "task"}, "Sa ab bz zE"), "no action called “z”"),
        (bpmn(BASE | {"X": "exclusiveGateway", "P": "parallelGateway"}, "SX Xa Xb aP bP PE"), "gets stuck"),
        (bpmn(BASE | {"X": "exclusiveGateway", "P": "parallelGateway"}, "SX XP PX Pa ab bE"), "too many"),
    ],
    ids=range(11),
)
def test_bpmn_that_is_refused(content, message, monkeypatch):
    monkeypatch.setattr(automaton, "MOST_WORK", 50_000)
    with pytest.raises(lm.LearnmapError, match=message):
        lm.conformance(lm.sequences(["ab"]), parse_bpmn(content, "file.bpmn"))
