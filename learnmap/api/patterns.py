"""Learning processes found in traces. Training and labelling need the extra `patterns`."""

from learnmap.pipelines.logs.demo.essay import demo_essay
from learnmap.pipelines.patterns.against_markov import Worth
from learnmap.pipelines.patterns.discovery import PatternProgress, find_patterns
from learnmap.pipelines.patterns.model import PatternModel, load_patterns
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.stretches import Stretches
from learnmap.pipelines.patterns.theory import LineUp, line_up

__all__ = [
    "LineUp",
    "PatternModel",
    "PatternProgress",
    "Patterns",
    "Stretches",
    "Worth",
    "demo_essay",
    "find_patterns",
    "line_up",
    "load_patterns",
]
