"""The odds of each cluster at each level of a covariate, as the Markov chapter tabulates them."""

import pandas as pd

from learnmap.pipelines.inference.tactics.clusters import Clusters


def odds_by_level(clusters: Clusters, reference: int) -> pd.DataFrame:
    full, conditional = (
        clusters.fit.coefficients(reference=reference, errors=errors, by_level=True)
        for errors in ("full", "conditional")
    )
    return clusters.named(full[["estimate", "se"]].assign(conditional=conditional["se"])).reset_index()
