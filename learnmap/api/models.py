"""Hidden Markov and mixture models."""

from learnmap.pipelines.inference.states import propose_states
from learnmap.pipelines.models.building import load_model, make_model, model_from_json
from learnmap.pipelines.models.fitting import ConvergenceWarning, fit
from learnmap.pipelines.models.model import Model, Scored
from learnmap.pipelines.models.parameters import Parameters
from learnmap.pipelines.models.results.fitted import Fit, Selection
from learnmap.pipelines.models.results.scores import Paths
from learnmap.pipelines.models.search.running import Cancelled, Progress
from learnmap.pipelines.models.varying.result import CovariateFit
from learnmap.pipelines.text.summary import Summary

__all__ = [
    "Cancelled",
    "ConvergenceWarning",
    "CovariateFit",
    "Fit",
    "Model",
    "Parameters",
    "Paths",
    "Progress",
    "Scored",
    "Selection",
    "Summary",
    "fit",
    "load_model",
    "make_model",
    "model_from_json",
    "propose_states",
]
