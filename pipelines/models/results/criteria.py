"""AIC and BIC, for anything with a likelihood."""

from typing import Protocol

import numpy as np


class _Likelihood(Protocol):
    @property
    def loglik(self) -> float: ...

    @property
    def df(self) -> int: ...

    @property
    def n(self) -> float: ...


def aic(model: _Likelihood) -> float:
    return -2 * model.loglik + 2 * model.df


def bic(model: _Likelihood) -> float:
    return -2 * model.loglik + model.df * float(np.log(model.n))


def criteria_text(model: _Likelihood) -> str:
    return f"log-likelihood {model.loglik:.3f}, df {model.df}, n {model.n:,}, BIC {bic(model):.3f}"
