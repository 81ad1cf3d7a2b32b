import pytest


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    steps = [("ann", "read"), ("ann", "read"), ("ann", "quiz"), ("bo", "read"), ("bo", "quiz")]
    rows = [f"{who},{what},2024-03-20 10:0{minute}:00" for minute, (who, what) in enumerate(steps)]
    path.write_text("\n".join(["learner,action,time", *rows]))
    return path


def test_json_has_nulls_for_an_action_with_no_exits(cli_json, log, tmp_path):
    result = cli_json("map", log, "-o", tmp_path / "map.svg")
    assert result == {
        "actions": ["quiz", "read"],
        "initial": [0, 1],
        "counts": [[0, 0], [2, 1]],
        "probabilities": [[None, None], pytest.approx([2 / 3, 1 / 3])],
        "loglik": pytest.approx(-1.909543),
        "df": 3,
        "n": 5,
        "bic": pytest.approx(8.647399),
    }
    assert ">0.67<" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_words_and_picture_options(cli, log, tmp_path):
    code, out, _ = cli("map", log, "-o", tmp_path / "map.svg", "--measure", "time", "--no-loops")
    assert code == 0
    assert "0.67 -> quiz" in out and "no data" in out
    assert (tmp_path / "map.svg").read_text(encoding="utf-8").count(">1 min<") == 1


def test_an_unknown_kind_of_file_is_refused(cli, log, tmp_path):
    code, out, err = cli("map", log, "-o", tmp_path / "map.jpg")
    assert (code, out) == (2, "")
    assert ".pdf" in err


@pytest.mark.parametrize("name", ["edify_f19.csv", "edify_sp18.csv"])
def test_moodle_counts_equal_the_reference(cli_json, shared, reference, name):
    result = cli_json(
        "map", shared / "data/moodle" / name, "--action", "Event name", "--keep-staff", "--keep-automatic"
    )
    counts = {
        (source, target): count
        for source, row in zip(result["actions"], result["counts"], strict=True)
        for target, count in zip(result["actions"], row, strict=True)
        if count
    }
    expected = reference("moodle_transitions")[name]["transitions"]
    assert counts == {(source, target): count for source, target, count in expected}
