"""Last year's tactics and states on this year's log."""

import orjson
import pandas as pd
import pytest


@pytest.fixture
def years(shared, tmp_path):
    """This year has a glossary, which last year lacked."""
    return shared / "data/moodle/edify_f19.csv", shared / "data/courses/edify_2_f17.csv.gz"


def test_tactics_keep_their_names_and_report_new_actions(cli_json, years, tmp_path):
    (tmp_path / "recipe.toml").write_text('[clusters.names]\nMaterials = "Reading"')
    model = tmp_path / "model.json"
    before = cli_json("tactics", years[0], "--recipe", tmp_path / "recipe.toml", "--save", model)
    after = cli_json("tactics", years[1], "--model", model)
    assert before["stability"] >= 0.8
    assert [one["name"] for one in after["clusters"]] == [one["name"] for one in before["clusters"]]
    assert after["clusters"][0]["name"] == "Reading"
    assert after["clusters"][0]["actions"]["Materials"] > 0.4
    assert set(after["unseen"]) == {"Forum", "Wiki and glossary"}
    assert any("count as missing" in one for one in after["sentences"])


def test_states_that_copy_the_actions_are_not_listed_but_can_be_applied(cli, cli_json, years, tmp_path):
    model = tmp_path / "model.json"
    before = cli_json("states", years[1], "--save", model)
    assert (before["states"], before["verdict"], before["candidates"][0]["model"]) == (
        [],
        "copies",
        "Plain chain",
    )
    after = cli_json("states", years[0], "--model", model)
    assert after["states"] == orjson.loads(model.read_bytes())["state_names"]
    for command in ("tactics", "weeks"):
        code, _, error = cli(command, years[0], "--model", model)
        assert (code, "Choose another file" in error) == (2, True)


def test_weekly_states_apply_to_the_log_that_they_came_from_and_to_another(cli_json, years, tmp_path):
    model = tmp_path / "model.json"
    before = cli_json("weeks", years[0], "--save", model)
    assert cli_json("weeks", years[0], "--model", model)["paths"] == before["paths"]
    after = cli_json("weeks", years[1], "--model", model)
    assert (after["states"], after["transitions"]) == (before["states"], before["transitions"])
    assert pd.DataFrame(after["paths"]).shape[1] == 23


def test_a_report_keeps_the_saved_models(cli, cli_json, years, tmp_path):
    import tomli_w

    recipe = {}
    for command, table in (("tactics", "clusters"), ("states", "states"), ("weeks", "weeks")):
        cli_json(command, years[1], "--save", tmp_path / "model.json")
        recipe[table] = {"model": (tmp_path / "model.json").read_text()}
    (tmp_path / "recipe.toml").write_text(tomli_w.dumps(recipe))
    assert (
        cli("report", years[0], "--recipe", tmp_path / "recipe.toml", "-o", tmp_path / "report.html")[0] == 0
    )
    assert (tmp_path / "report.html").read_text("utf-8").count("A saved model was applied to this log") == 3
