"""R reads the saved sequences as they are. This needs Rscript with TraMineR, and skips without them."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import learnmap as lm

# The first two lines are those of docs/reports.md.
SCRIPT = """
wide <- read.csv("sequences.csv", na.strings = "", fileEncoding = "UTF-8-BOM")
sequences <- TraMineR::seqdef(wide[, -(1:2)])
counts <- TraMineR::seqtrate(sequences, count = TRUE)
dimnames(counts) <- rep(list(TraMineR::alphabet(sequences)), 2)
write.csv(counts, "counts.csv", fileEncoding = "UTF-8")
"""


def r(code, folder):
    return subprocess.run(["Rscript", "-e", code], cwd=folder, capture_output=True, text=True)


def test_traminer_counts_the_same_transitions(tmp_path):
    if not shutil.which("Rscript") or r("library(TraMineR)", tmp_path).returncode:
        pytest.skip("R with TraMineR is not on the PATH.")
    random, actions = np.random.default_rng(0), ["Read", 'Quiz, "one"', "Übung", "NA", "Sign-up", None]
    lists = [["Read", *random.choice(actions, length), "Read"] for length in random.integers(0, 12, 60)]
    found = lm.analyse(
        lm.sequences(lists).log, recipe={name: {"skip": True} for name in ("clusters", "states")}
    )
    found.save_sequences(tmp_path / "sequences.csv", names=True)
    done = r(SCRIPT, tmp_path)
    assert done.returncode == 0, done.stderr
    theirs, ours = pd.read_csv(tmp_path / "counts.csv", index_col=0, keep_default_na=False), found.map.counts
    assert sorted(theirs.index) == sorted(ours.index)
    assert theirs.loc[ours.index, ours.columns].to_numpy().tolist() == ours.to_numpy().tolist()
    assert ours.to_numpy().sum() > 200
