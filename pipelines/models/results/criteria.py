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

    @property
    def bic(self) -> float: ...


class Criteria:
    """A model with `loglik`, `df` and `n` inherits its information criteria from here."""

    @property
    def aic(self: _Likelihood) -> float:
        """Return Akaike's information criterion. Lower is better."""
        return -2 * self.loglik + 2 * self.df

    @property
    def bic(self: _Likelihood) -> float:
        """Return the Bayesian information criterion. Lower is better."""
        return -2 * self.loglik + self.df * float(np.log(self.n))


def criteria_text(model: _Likelihood) -> str:
    return f"log-likelihood {model.loglik:.3f}, df {model.df}, n {model.n:,}, BIC {model.bic:.3f}"
