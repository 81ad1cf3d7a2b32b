"""For one recipe, every analysis of the catalogue gives the same numbers wherever it is asked for."""

import json
from random import Random

import orjson
import pandas as pd
import pytest
import tomli_w

import learnmap as lm
from learnmap.cli import COMMANDS
from learnmap.cli.analysing import show
from learnmap.cli.options import Inputs
from learnmap.cli.output import plain_value
from learnmap.dashboard.address import query_of
from learnmap.dashboard.analyses import analysis_of, job_of
from learnmap.dashboard.components.map_panel import saved_view
from learnmap.dashboard.pages.export.current import current_plan
from learnmap.dashboard.projects.owned import store
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.server.serving import Given, project_of
from learnmap.dashboard.storage.results import StoredResult, sessions_digest
from learnmap.pipelines.analyses.core.analysis import Unwatched
from learnmap.pipelines.analyses.core.definition import definitions
from learnmap.pipelines.analyses.core.plan import read_recipe

# Each table differs from the defaults, so that whatever drops a setting gets other numbers.
# A new analysis joins by being in the catalogue. Give it a table here if it has settings.
RECIPE = {
    "attention": {"as_of": "2024-02-05"},
    "hindsight": {"below": 60},
    "intervals": {"seed": 1},
    "centralities": {"seed": 2},
    "covariates": {"transitions_by": "Grade + step", "states": 2},
    "compare": {"by": "Grade", "weight": "learners", "draws": 500, "seed": 7},
    "clusters": {"fewest": 2, "most": 3, "count": 3, "seed": 3},
    "states": {"states": 3, "starts": 2, "seed": 5},
    "activity": {"mapping": {"chat": "D"}, "hidden": {"seed": 4}},
    "patterns": {"settings": {"window": 3, "dimensions": 4, "clusters": 2, "rounds": 1, "seed": 6}},
    "reliability": {"seed": 8},
    "centrality-stability": {"seed": 9},
    "lag": {"repeats": False, "seed": 10},
    "times": {},
    "time-differences": {},
    "centrality-differences": {},
    "matching": {"method": "pam", "count": 3},
    "labels": {"of": "states"},
    "flowchart": {"actions": 3},
    "intended": {"path": ["BA", "CR"], "allow": "anything"},
    "maps": {"class": {"hide_below": 0.2, "positions": {"BA": [40, -20], "Gone": [0, 0]}}},
}
PRINT_MORE = {"map", "compare", "activity", "patterns"}  # than their tables, so they are checked apart


def write_class(folder):
    """Fourteen simulated learners with robots for six weeks, of whom the better half test their code more."""
    random, rows = Random(0), []
    for learner in range(14):
        for day in pd.date_range("2024-01-08 10:00", periods=12, freq="84h"):
            usual = ["BA", "BU", "CR", "CR"] if learner >= 7 else ["BA", "BU", "BU", "chat"]
            for minute in range(7):
                action = random.choice([*usual, *usual, "CR", "chat"])
                item = f"Task {day.week + random.randrange(2)}"
                rows.append((f"s{learner}", action, item, day + pd.Timedelta(minutes=minute)))
    log, grades = folder / "log.csv", folder / "grades.csv"
    pd.DataFrame(rows, columns=["learner", "action", "item", "time"]).to_csv(log, index=False)
    pd.DataFrame({"learner": [f"s{at}" for at in range(14)], "Grade": range(40, 96, 4)}).to_csv(
        grades, index=False
    )
    return log, grades


def plain(value):
    """As JSON carries it, to nine digits."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    text = orjson.dumps(value, option=options, default=plain_value)
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.9g}"))


def rows_of(table):
    return plain(table.frame.astype(object).to_numpy().tolist())


def finish(job):
    """As the worker would, but in this process, which has its libraries loaded."""
    saved = job.task.run(job.scope.sessions, job.settings, Unwatched())
    result = StoredResult(
        task=job.task.name,
        settings=job.settings.model_dump(mode="json"),
        sessions=sessions_digest(job.scope.sessions),
        data=orjson.loads(orjson.dumps(saved.data, option=orjson.OPT_SERIALIZE_NUMPY)),
        arrays=saved.arrays,
    )
    store().keep_result(job.scope.project.id, job.key, result)


def test_page_command_library_and_report_agree(app, cli, cli_json, capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("learnmap.pipelines.analyses.activity_hidden.STATE_COUNTS", [2])
    monkeypatch.chdir(tmp_path)
    (log, grades), file = write_class(tmp_path), tmp_path / "recipe.toml"
    first = lm.analyse(log, learners=grades, recipe={name: RECIPE[name] for name in ("clusters", "states")})
    names = {"clusters": {first.clusters.names[0]: "Testers"}, "states": {first.states.names[1]: "Busy"}}
    file.write_text(tomli_w.dumps(RECIPE | {name: RECIPE[name] | {"names": names[name]} for name in names}))
    recipe, plan = read_recipe(file)
    options = (log, "--learners", grades, "--recipe", file)

    library = lm.analyse(log, learners=grades, recipe=file)
    assert (library.cautions, library.clusters.names[0], library.states.names[1]) == ([], "Testers", "Busy")
    report = cli_json("report", *options, "--names")["tables"]
    with app.server.test_request_context():
        scope = Scope(query_of(project_of(Given([log], [grades], recipe, plan))))
        for one in definitions():
            if one.is_job and library.result(one) is not None:
                finish(job_of(scope, one))
        for one in definitions():
            result, page = library.require(one), analysis_of(scope)
            tables = {name: rows_of(table) for name, table in library.tables_of(one).items()}
            assert {name: rows_of(table) for name, table in page.tables_of(one).items()} == tables, one
            assert {name: plain(report[name]["rows"]) for name in tables} == tables, one
            assert list(one.methods(page.require(one))) == list(one.methods(result)), one
            if one.name in COMMANDS.keys() - PRINT_MORE:
                printed = plain(cli_json(one.name, *options))
            else:
                show(Inputs([log], [grades], recipe, file, None, as_json=True), one.name)
                printed = plain(json.loads(capsys.readouterr().out))
            expected = plain(one.as_json(result, library))
            assert printed == expected == plain(one.as_json(page.require(one), page)), one
        view = saved_view(scope, "class")
        assert (view.hide_below, view.positions) == (0.2, {"BA": (40, -20)})
        exported = current_plan(scope)
        assert [exported.tables[name] for name in names] == [plan.tables[name] for name in names]

    chains = lm.fit(library.sessions, clusters=3, seed=3)
    assert cli_json("fit", *options)["loglik"] == pytest.approx(chains.loglik)
    assert [one["name"] for one in cli_json("tactics", *options)["clusters"]] == list(library.clusters.names)
    assert cli_json("fit", *options, "--states", 3)["loglik"] == pytest.approx(library.state_fit.loglik)
    compared = cli_json("compare", *options, "--paths", "--robustness")
    assert plain(compared["edges"]) == plain(library.comparison.edges.to_dict("records"))
    assert plain([row["q"] for row in compared["paths"]]) == plain(library.paths.table["q"].tolist())
    assert plain(compared["robustness"]["variants"]) == plain(library.robustness.variants.to_dict("records"))
    assert cli_json("activity", *options)["shares"] == library.activity.shares.to_dict()
    assert cli_json("patterns", *options)["held_out_loss"] == pytest.approx(library.patterns.worth.lstm)
    assert cli("map", *options, "-o", "map.svg")[0] == 0
    assert "translate(40 -20)" in (tmp_path / "map.svg").read_text("utf-8")

    wanted = {"path-differences", "robustness-settings", "transition-intervals", "centralities"}
    assert wanted | {"cluster-classification"} <= set(report)
    assert [
        word for word in ("paths", "robustness", "bootstrap", "centralities") if word not in library.methods
    ] == []
    differences = library.tables()["transition-differences"]
    assert tuple(differences.loc[0, ["first group", "second group"]]) == library.comparison.main.names


def test_fit_says_when_the_page_shows_another_model(cli, tmp_path):
    (tmp_path / "recipe.toml").write_text("[clusters]\nmost = 3\ncount = 3")
    log = write_class(tmp_path)[0]
    out = cli("fit", log, "--recipe", tmp_path / "recipe.toml", "--criterion", "bic")[1]
    assert "the dashboard and the report would show the model with 3 clusters" in out
    assert "For the other, give --clusters 3." in out
