from xml.etree import ElementTree

import pytest

import learnmap as lm
from learnmap.pipelines.activity.diagram import diagram_rows
from tests.activity.logs import timed, written


def rows(sessions, **options):
    labels = lm.activity(sessions)
    return [(row.first, row.weight) for row in diagram_rows(labels, range(len(labels.codes)), **options)]


def test_back_and_forth_runs_fold_into_one_weighted_edge():
    assert rows(written("SA BA BU BA BU BA CR CR D CR")) == [(0, 0), (1, 4), (6, 0), (7, 2)]
    assert rows(written("BA BU +400 BA")) == [(0, 0), (1, 0), (2, 0)]
    assert rows(written("BA BU BA"), fold=False) == [(0, 0), (1, 0), (2, 0)]
    assert rows(timed(["BA", "BU"] * 2, [1] * 4, lengths=[2, 2])) == [(0, 0), (1, 0), (2, 0), (3, 0)]


def test_the_svg_shows_pace_weights_states_and_codes_as_text():
    labels = lm.activity(written("CR BU BR BU BR +90 D +400 SA"))
    code = lm.human_code(labels, 0, 2, coder="<b>Test</b>", state="A & B")
    picture = ElementTree.fromstring(lm.sequence_diagram(labels, "0", codes=[code]).to_svg())
    words = set(picture.itertext())
    assert {"S", "×3", "+2 min", "+7 min", "Reflect and Repair", "<b>Test</b>", "A & B"} <= words
    drawn = [row for row in picture.iter() if row.get("class") == "sd-row"]
    dashes = [[part.get("stroke-dasharray") for part in row if part.get("stroke-dasharray")] for row in drawn]
    assert dashes == [["none"], ["none", "none"], ["6 3"], ["2 3"]]
    assert "Reflect" not in lm.sequence_diagram(labels, "0", states=False).to_svg()
    with pytest.raises(lm.LearnmapError, match="no events"):
        lm.sequence_diagram(labels, "nobody")


def test_a_diagram_is_saved_in_any_format_and_names_nobody_unasked(tmp_path):
    rows = [["BA", "CR", "BU"] * 2, ["BA", "CR"] * 200]
    labels = lm.activity(lm.sequences(rows, learners=["Anzq", "Bozq"]))
    for kind, start in (("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<svg")):
        lm.sequence_diagram(labels, "Anzq").save(path := tmp_path / f"diagram.{kind}", width="double")
        assert path.read_bytes().startswith(start)
    assert "Anzq<" not in path.read_text("utf-8").replace(",", "<")
    assert "State by the rules" in path.read_text("utf-8")
    lm.sequence_diagram(labels, "Anzq").save(path, names=True)
    assert ">Anzq" in path.read_text("utf-8")
    long = lm.sequence_diagram(labels, "Bozq", fold=False)
    long.save(path)
    with pytest.raises(lm.LearnmapError, match="401 rows"):
        long.save(tmp_path / "long.pdf")
