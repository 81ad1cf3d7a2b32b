import subprocess
import sys

import pandas as pd
import pytest

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(jax=None, optax=None, equinox=None)

import learnmap as lm
from learnmap.dashboard.app import create_app
from learnmap.dashboard.pages.patterns import PAGE
from learnmap.dashboard.scope import Scope
from learnmap.cli import main

assert "find_patterns" in dir(lm)
print(lm.markov(lm.demo_essay().sessions()).n)
with create_app().server.app_context():
    print(PAGE.sections[0].render(Scope("?project=essay")))
main(["patterns", "log.csv"])
"""


def test_train_save_and_label_again(cli, cli_json, shared, tmp_path, monkeypatch):
    monkeypatch.setattr("learnmap.pipelines.patterns.discovery.SHOWN", 200)
    log, model = shared / "data/book/simulated_roles.csv", tmp_path / "patterns.json"
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    result = cli_json("patterns", log, "--clusters", 3, "--save", model, "-o", first, "--by", "GPA")
    assert result["clusters"] == len(result["patterns"]) == len(result["comparison"]["patterns"]) == 3
    assert result["markov_loss"] == min(result["markov_losses"].values())
    assert 0.5 < result["held_out_loss"] < 1.1
    assert 0 < result["silhouette"] < 1

    code, out, _ = cli("patterns", log, "--model", model, "-o", second, "--rules", "srl")
    assert code == 0
    assert "match 0%" in out
    assert first.read_bytes() == second.read_bytes()
    assert pd.read_csv(first)["actions"].sum() == 4_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--by", "Height"], "Height"),
        (["--rules", "nothing"], "no rules called"),
        (["--model", "log.csv"], "not a file of saved patterns"),
        (["--model", "patterns.json", "--window", "4"], "their own settings"),
        (["-o", "log.csv"], "would replace"),
        (["--save", "nowhere/patterns.json"], "no such folder"),
        (["--clusters", "1"], "from 2 to 60"),
    ],
)
def test_mistakes_are_named_before_any_training(cli, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text("learner,step,action\nAnn,1,read\nAnn,2,write\n")
    code, _, err = cli("patterns", "log.csv", *options)
    assert code == 2
    assert cause in err


def test_without_the_extra_the_page_and_the_command_say_how_to_install_it():
    run = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, encoding="utf-8")
    assert run.returncode == 2, run.stderr
    assert int(run.stdout.split()[0]) > 20_000
    assert "pip install jax optax equinox" in run.stdout
    assert "pip install jax optax equinox" in run.stderr
