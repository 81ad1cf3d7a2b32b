import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def course(tmp_path):
    """Simulated: learners with higher grades go from reading to the quiz more often."""
    rng = np.random.default_rng(0)
    rows = []
    for learner in range(24):
        for day in range(1, 21):
            after = "quiz" if rng.random() < (0.8 if learner >= 12 else 0.3) else "forum"
            for minute, action in enumerate(["read", after, "read"]):
                rows.append((f"s{learner}", f"2024-03-{day:02} 10:{minute:02}:00", action))
    pd.DataFrame(rows, columns=["user", "time", "action"]).to_csv(tmp_path / "log.csv", index=False)
    grades = {"user": [f"s{one}" for one in range(24)], "grade": range(24), "room": list("xyz") * 8}
    pd.DataFrame(grades).to_csv(tmp_path / "grades.csv", index=False)
    return "compare", tmp_path / "log.csv", "--learners", tmp_path / "grades.csv", "--draws", 1000


def test_json_has_the_documented_keys(cli_json, course):
    result = cli_json(*course, "--by", "grade", "--paths", "--robustness")
    assert result["groups"] == [
        {"name": "grade 12 or above", "learners": 12},
        {"name": "grade below 12", "learners": 12},
    ]
    assert result["p"] < 0.01
    (edge,) = [edge for edge in result["edges"] if (edge["from"], edge["to"]) == ("read", "quiz")]
    assert 0 < edge["low"] < edge["difference"] < edge["high"]
    assert edge["p"] <= edge["q"] < 0.05
    assert edge["significant"] is True
    assert ["read", "quiz", "read"] in [path["path"] for path in result["paths"] if path["significant"]]
    assert [one["variant"] for one in result["robustness"]["variants"]] == ["split 33%", "split 25%"]


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_the_difference_map_is_saved(cli_json, course, tmp_path, ending, start):
    assert cli_json(*course, "--by", "grade", "-o", tmp_path / f"x.{ending}")["p"] < 0.01
    assert (tmp_path / f"x.{ending}").read_bytes().startswith(start)


def test_a_design_reaches_the_paths_and_the_json(cli_json, course):
    result = cli_json(*course, "--by", "grade", "--split", "none", "--within", "room", "--paths")
    assert result["design"] == {"kind": "trend", "unit": "learner", "within": "room", "adjust": []}
    assert result["p"] < 0.01
    assert 0.2 < result["effect"] < 0.6
    assert all("slope" in row for row in result["edges"] + result["paths"])


def test_several_groups_come_in_pairs(cli_json, course):
    assert len(cli_json(*course, "--by", "grade", "--split", "quartiles")["pairs"]) == 6
    chosen = cli_json(*course, "--by", "room", "--group", "z", "--group", "x")
    assert (chosen["first"], chosen["second"], chosen["left_out"]) == ("room z", "room x", 8)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--by", "grade"], "read → quiz"),
        (["--by", "room"], "no reliable difference"),
        (["--by", "grade", "--split", "10%"], "only described"),
        (["--periods", "2024-03-11", "--robustness"], "From 2024-03-11: 24 learners, 240 sessions"),
        (["--periods", "2024-03-01..2024-03-05,2024-03-16..2024-03-20"], "24 learners, 120 sessions"),
    ],
)
def test_text(cli, course, options, words):
    code, out, _ = cli(*course, *options)
    assert code == 0
    assert words in out


@pytest.mark.parametrize(
    ("options", "words"), [([], "--by"), (["--by", "mark"], "mark"), (["--periods", "soon"], "not a day")]
)
def test_mistakes_exit_with_2(cli, course, options, words):
    code, out, err = cli(*course, *options)
    assert (code, out) == (2, "")
    assert words in err
