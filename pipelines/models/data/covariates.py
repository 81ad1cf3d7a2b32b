"""From a formula over the learners' attributes to the columns that explain cluster membership.

formulaic runs any Python that it finds in a formula. So it never sees the user's text: only
operators, and placeholders for columns and levels.
"""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.text.names import find_column, quoted

MOST_LEVELS = 20
MOST_TERMS = 60
MOST_NAMES = 20
MOST_CROSSINGS = 3
LONGEST_FORMULA = 1000
_TOKEN = re.compile(
    r"\s*(?:`(?P<quoted>[^`]+)`|(?P<power>(?:\^|\*\*)\s*2)|(?P<operator>[-+*:/()])|(?P<word>[\w.]+))"
)
_ADVICE = (
    "Use column names joined by + - * : or /, such as GPA + Gender, and put `backticks` round other names."
)


@dataclass(frozen=True)
class Covariate:
    name: str
    levels: tuple[str, ...] = ()  # none for a number


@dataclass(frozen=True)
class Factor:
    covariate: str
    level: str | None  # None for a number


@dataclass(frozen=True)
class Design:
    """Each term is a product of factors, and the intercept is the empty product."""

    formula: str | None = None
    covariates: tuple[Covariate, ...] = ()
    terms: tuple[tuple[Factor, ...], ...] = ((),)
    redundant: tuple[str, ...] = ()  # terms left out because the others determine them

    @property
    def names(self) -> list[str]:
        return [_name(term) for term in self.terms]

    def table(self, learners: pd.DataFrame) -> pd.DataFrame:
        """Return the covariates as numbers and levels, with missing values where a learner has none."""
        table = pd.DataFrame(index=learners.index)
        for covariate in self.covariates:
            values = _values(learners[find_column(learners, covariate.name, "the table of learners")])
            if pd.api.types.is_float_dtype(values) == bool(covariate.levels) and values.notna().any():
                kind = "levels" if covariate.levels else "numbers"
                raise LearnmapError(f"The model takes “{covariate.name}” as {kind}. Give it in that form.")
            if covariate.levels and (new := sorted(set(values.dropna()) - set(covariate.levels))):
                raise LearnmapError(
                    f"The model does not know {quoted(new)} as “{covariate.name}”. "
                    f"Use {quoted(covariate.levels)}."
                )
            table[covariate.name] = values
        return table

    def matrix(self, table: pd.DataFrame) -> Floats:
        """Return the design matrix, with a row for each row of a complete `table` and a
        column for each term.
        """
        matrix = np.ones((len(table), len(self.terms)))
        for column, term in zip(matrix.T, self.terms, strict=True):
            for factor in term:
                values = table[factor.covariate]
                column *= (values if factor.level is None else values == factor.level).to_numpy(float)
        return matrix


def design_for(formula: str | None, learners: pd.DataFrame) -> Design:
    if formula is None:
        return Design()
    safe, names = _with_placeholders(formula, list(learners.columns))
    table = pd.DataFrame({name: _values(learners[name]) for name in names}, learners.index).dropna()
    if names and table.empty:
        raise LearnmapError(
            f"No learner has a value for all of {quoted(names)}. Check the table of learners."
        )
    covariates = tuple(_covariate(learners[name], table[name]) for name in names)
    terms = _expand(formula, safe, covariates)
    matrix = Design(formula, covariates, terms).matrix(table)
    kept: list[int] = []
    scaled = matrix / np.maximum(np.abs(matrix).max(axis=0), 1e-300)
    triangle = np.asarray(np.linalg.qr(scaled, mode="r"))
    for index in range(len(terms)):
        if np.linalg.matrix_rank(triangle[:, [*kept, index]], rtol=1e-9) > len(kept):
            kept.append(index)
    if not kept:
        raise LearnmapError(f"The formula “{formula}” leaves nothing to estimate. {_ADVICE}")
    used = {factor.covariate for term in terms for factor in term}
    return Design(
        formula,
        tuple(covariate for covariate in covariates if covariate.name in used),
        tuple(terms[index] for index in kept),
        tuple(_name(term) for index, term in enumerate(terms) if index not in kept),
    )


def whitening(design: Floats) -> Floats:
    """Return the matrix that makes the design's columns uncorrelated and of one scale, as
    Newton steps need.
    """
    scale = np.maximum(np.abs(design).max(axis=0), 1e-300)
    padded = np.vstack([design / scale, np.zeros((design.shape[1],) * 2)])
    _, spreads, directions = np.linalg.svd(padded / math.sqrt(len(design)), full_matrices=False)
    return directions.T / np.maximum(spreads, 1e-10) / scale[:, None]


def _name(term: tuple[Factor, ...]) -> str:
    parts = (one.covariate if one.level is None else f"{one.covariate}[{one.level}]" for one in term)
    return ":".join(parts) or "Intercept"


def _values(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    return column.astype("str")


def _covariate(source: pd.Series, values: pd.Series) -> Covariate:
    name = str(values.name)
    if pd.api.types.is_float_dtype(values):
        return Covariate(name)
    present = set(values)
    # A level for each learner explains nothing, and is probably a name, which a saved model would keep.
    if len(present) > MOST_LEVELS or len(present) == len(values):
        raise LearnmapError(
            f"“{name}” has {len(present):,} different values among {len(values):,} learners. A covariate "
            f"is a number, or has at most {MOST_LEVELS} levels that learners share. Group its values first."
        )
    ordered = isinstance(source.dtype, pd.CategoricalDtype)
    levels = map(str, source.cat.categories) if ordered else sorted(present)
    return Covariate(name, tuple(level for level in levels if level in present))


def _with_placeholders(formula: str, columns: list[str]) -> tuple[str, list[str]]:
    """Return the formula over v0, v1, ..., and the column that each stands for."""
    text = formula.strip().removeprefix("~").strip()
    if text in columns:
        return "v0", [text]
    tokens = list(_TOKEN.finditer(text[:LONGEST_FORMULA]))
    if not text or "".join(token[0] for token in tokens) != text or re.search(r"[\w`]\s*\(", _unquoted(text)):
        raise LearnmapError(f"“{formula[:100]}” is not a formula of covariates. {_ADVICE}")
    names: list[str] = []
    parts = []
    for token in tokens:
        if token["power"] or token["operator"] or token["word"] in ("0", "1"):
            parts.append("^2" if token["power"] else token[0].strip())
            continue
        name = find_column(columns, token["quoted"] or token["word"], "the table of learners")
        if name not in names:
            names.append(name)
        parts.append(f"v{names.index(name)}")
    # Each crossing multiplies the terms, so a short formula could otherwise take hours to expand.
    crossings = parts.count("*") + parts.count("/") + MOST_CROSSINGS * parts.count("^2")
    crossings += " ".join(parts).count(": (")
    if crossings > MOST_CROSSINGS or sum(part.startswith("v") for part in parts) > MOST_NAMES:
        raise LearnmapError(
            f"The formula has too many terms. Use at most {MOST_NAMES} names, and fewer interactions."
        )
    return " ".join(parts), names


def _unquoted(text: str) -> str:
    return re.sub(r"`[^`]+`", "name", text)


def _expand(formula: str, safe: str, covariates: tuple[Covariate, ...]) -> tuple[tuple[Factor, ...], ...]:
    """Let formulaic expand the operators and choose the contrasts."""
    import formulaic
    from formulaic.errors import FormulaicError

    by_placeholder = {f"v{index}": covariate for index, covariate in enumerate(covariates)}
    specimen = pd.DataFrame(index=range(1))
    for placeholder, covariate in by_placeholder.items():
        levels = range(len(covariate.levels))
        specimen[placeholder] = pd.Categorical([0], levels) if levels else 1.0
    try:
        parsed = formulaic.Formula(safe)
        sizes = {name: max(len(one.levels) - 1, 1) for name, one in by_placeholder.items()}
        widths = [math.prod(sizes.get(factor.expr, 1) for factor in term.factors) for term in parsed]
        too_wide = sum(widths) > MOST_TERMS or max((len(term.factors) for term in parsed), default=0) > 4
        labels = [] if too_wide else list(parsed.get_model_matrix(specimen, context={}).columns)
    except (FormulaicError, RecursionError) as error:
        raise LearnmapError(f"“{formula[:100]}” is not a formula of covariates. {_ADVICE}") from error
    if too_wide or len(labels) > MOST_TERMS:
        raise LearnmapError(
            f"The formula makes more than {MOST_TERMS} terms. Use fewer levels or interactions."
        )

    def factor(placeholder: str, level: str) -> Factor:
        covariate = by_placeholder[placeholder]
        return Factor(covariate.name, covariate.levels[int(level)] if level else None)

    pattern = re.compile(r"(v\d+)(?:\[(?:T\.)?(\d+)\])?")
    return tuple(tuple(factor(*found) for found in pattern.findall(label)) for label in labels)
