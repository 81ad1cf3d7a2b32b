import numpy as np
import pandas as pd
import pytest

import learnmap as lm
from learnmap.pipelines.models.data.covariates import design_for

LEARNERS = pd.DataFrame(
    {
        "GPA": ["low", "mid", "high"] * 4,
        "Final grade": np.arange(12.0) ** 2,
        "sex": ["f", "m"] * 6,
        "twice": 2 * np.arange(12.0) ** 2,
        "email": [f"{index}@example.org" for index in range(12)],
    }
)


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("gpa", ["Intercept", "GPA[low]", "GPA[mid]"]),
        ("~ 0 + sex", ["sex[f]", "sex[m]"]),
        ("Final grade", ["Intercept", "Final grade"]),
        ("sex * `Final grade`", ["Intercept", "sex[m]", "Final grade", "sex[m]:Final grade"]),
        ("(sex + Final_grade)^2 - 1", ["sex[f]", "sex[m]", "Final grade", "sex[m]:Final grade"]),
        ("Final_grade + twice", ["Intercept", "Final grade"]),
    ],
)
def test_formulas(formula, names):
    assert design_for(formula, LEARNERS).names == names


@pytest.mark.parametrize(
    "formula",
    [
        "log(twice)",
        "sex(twice)",
        "`sex` (twice)",
        "{twice + 1}",
        "twice.sum",
        "twice[0]",
        "'twice'",
        "sex ~ twice",
        "sex | twice",
        "sex +",
        "sex twice",
        "",
        "0",
        "email",
        "(" * 400 + "sex",
        "(sex + GPA)^2^2",
        "*".join(["(sex + GPA)"] * 9),
    ],
)
def test_only_columns_and_operators_are_accepted(formula):
    with pytest.raises(lm.LearnmapError):
        design_for(formula, LEARNERS)


def test_python_in_a_formula_or_a_column_name_is_never_run(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    with pytest.raises(lm.LearnmapError):
        design_for(code, LEARNERS)
    assert design_for(f"sex + `{code}`", LEARNERS.rename(columns={"twice": code})).names[-1] == code
    assert not list(tmp_path.iterdir())


def test_learners_without_a_covariate_are_reported():
    table = pd.DataFrame({"x": [1, 2, None, 4]}, list("pqrs"))
    sequences = lm.sequences(["ab", "ba", "aa", "abb", "bb"], learners=list("pqrrs"), attributes=table)
    fit = lm.fit(sequences, clusters=2, covariates="x")
    assert (fit.left_out, len(fit.sequences), fit.n) == (("r",), 3, 6)
    assert "Left out for lack of “x”: 1 learner." in str(fit.summary())


def test_the_scale_of_a_covariate_changes_only_its_coefficient(two_habits):
    sequences = two_habits(200)[1]
    sequences.log.learners["year"] = 2020 + sequences.log.learners["x"] / 100
    plain, shifted = (lm.fit(sequences, clusters=2, covariates=name).coefficients() for name in ("x", "year"))
    np.testing.assert_allclose(
        shifted.iloc[1][["estimate", "se"]], 100 * plain.iloc[1][["estimate", "se"]], rtol=1e-4
    )
    assert np.isfinite(shifted["se"]).all()


@pytest.mark.parametrize("each", [1, 3])
def test_a_level_that_decides_the_cluster_has_no_standard_error(each):
    lists = ["abababab", "aaaabbbb"] * 10 + ["abababab"] * 10
    table = pd.DataFrame({"kind": ["mixed"] * 20 + ["pure"] * 10})
    sequences = lm.sequences(np.repeat(lists, each), learners=np.repeat(range(30), each), attributes=table)
    errors = lm.fit(sequences, clusters=2, covariates="kind").coefficients()["se"].tolist()
    assert errors[0] < 1
    assert errors[1] == np.inf


@pytest.mark.parametrize("each", [1, 5])
def test_intervals_cover_about_95_percent(two_habits, each):
    """With 5 sequences each the habit is the learner's, so a model of sequences needs robust errors."""
    covered = {"full": [], "conditional": []}
    for seed in range(150):
        sequences = two_habits(300, each=each, per="learner", seed=seed)[1]
        fit = lm.fit(sequences, clusters=2, covariates="x", starts=2)
        staying = int(np.argmax([np.trace(fit.transitions(cluster)) for cluster in (0, 1)]))
        for errors, hits in covered.items():
            table = fit.coefficients(errors=errors, reference=staying)
            hits.append((table["low"] < [-0.7, 1]) & (table["high"] > [-0.7, 1]))
    assert 0.91 < np.mean(covered["full"]) < 0.98
    assert np.mean(covered["conditional"]) < 0.88
