"""Ways of working that come back, found by clustering an LSTM's embeddings of windows of actions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Self

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import (
    Block,
    ResultTable,
    Words,
    flat,
)
from learnmap.pipelines.analyses.core.definition import Definition, Saved
from learnmap.pipelines.analyses.core.settings import Named
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.patterns.discovery import PatternProgress, find_patterns
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.settings import Settings as Training
from learnmap.pipelines.patterns.storing import from_parts, to_parts


class PatternSettings(Named):
    settings: Training = Training()

    def seeded(self, seed: int) -> Self:
        return self.changed(settings=replace(self.settings, seed=seed))


@dataclass(frozen=True, eq=False)
class ChosenPatterns:
    proposed: Patterns  # under learnmap's names
    patterns: Patterns


class PatternSearch(Definition[PatternSettings, ChosenPatterns]):
    name = "patterns"
    title = "Patterns"
    settings = PatternSettings
    always = False
    is_job = True
    megabytes = 500  # mostly JAX and its compiler
    time_limit = 30 * 60

    def run(self, settings: PatternSettings, analysis: Analysis) -> Patterns:
        def report(step: PatternProgress) -> None:
            analysis.reporter.progress(step.fraction, step.message, [list(one) for one in step.curve] or None)

        return find_patterns(analysis.sessions, progress=report, **vars(settings.settings))

    def save(self, found: Patterns) -> Saved:
        return Saved(*to_parts(found))

    def load(self, saved: Saved, sessions: Sequences) -> Patterns:
        return from_parts(saved.data, saved.arrays, sessions)

    def choose(self, found: Patterns, settings: PatternSettings, analysis: Analysis) -> ChosenPatterns:
        names = {old: new for old, new in settings.names.items() if old in found.model.names}
        seed = settings.settings.seed
        named = analysis.cached((found, *names.items()), lambda: replace(found.renamed(names), seed=seed))
        return ChosenPatterns(found, named)

    def proposed_names(self, chosen: ChosenPatterns) -> tuple[str, ...]:
        return chosen.proposed.model.names

    def mixes(self, chosen: ChosenPatterns) -> pd.DataFrame:
        found = chosen.proposed
        sequences, size = found.trace.sequences, found.model.window
        actions = sequences.codes[found.sample.start[:, None] + np.arange(size)]
        counts = np.zeros((len(found.model.names), len(sequences.actions)))
        np.add.at(counts, (found.pattern.codes[:, None], actions), 1)
        return pd.DataFrame(counts / counts.sum(axis=1, keepdims=True).clip(1), columns=sequences.actions)

    def fingerprint(self, chosen: ChosenPatterns) -> str:
        return fingerprint(chosen.patterns)

    def tables(self, chosen: ChosenPatterns, analysis: Analysis) -> Iterator[ResultTable]:
        yield flat("patterns", "Each pattern's stretches and learners", chosen.patterns.table, "pattern")

    def learner_tables(self, chosen: ChosenPatterns, analysis: Analysis) -> Iterator[ResultTable]:
        yield ResultTable("pattern-stretches", "Each stretch's pattern", chosen.patterns.stretches.table)

    def section(self, chosen: ChosenPatterns, analysis: Analysis) -> Iterator[Block]:
        patterns = chosen.patterns
        first, *others = patterns.sentences
        yield from (Words(first, role="lead"), Words(" ".join(others)), analysis.tables_of(self)["patterns"])
        windows = [
            (name, " → ".join(action for action, _ in patterns.window(window)))
            for name in patterns.table.index
            if (patterns.pattern == name).any()
            for window in patterns.typical(name, 1)
        ]
        frame = pd.DataFrame(windows, columns=["pattern", "actions"])
        yield ResultTable("typical-windows", "A typical window of each pattern", frame)

    def methods(self, chosen: ChosenPatterns) -> Iterator[str]:
        return about_patterns(chosen.patterns)


def about_patterns(patterns: Patterns) -> Iterator[str]:
    yield (
        f"Windows of {patterns.model.window} actions were embedded in {patterns.model.dimensions} "
        "dimensions by an LSTM (Hochreiter & Schmidhuber, 1997) trained to predict the next action (seed "
        f"{patterns.seed}), and grouped into {len(patterns.model.names)} clusters."
    )


def fingerprint(patterns: Patterns) -> str:
    return blake2b(patterns.model.centroids.tobytes(), digest_size=8).hexdigest()


PATTERNS = PatternSearch()
