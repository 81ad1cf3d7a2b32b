"""The default tactics, strategies and hidden states on the real courses, and where the truth is known."""

import numpy as np

import learnmap as lm
from benchmarks.bench_models import BOOK
from benchmarks.classes import random_map
from benchmarks.planted import TACTICS, planted_mixes, planted_sessions
from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.inference.tactics.mixes import proposed_groups
from learnmap.pipelines.logs.navigation import is_navigation
from learnmap.pipelines.models.tactics.search import adjusted_rand

COURSES = [
    *sorted(BOOK.parent.glob("courses/*.csv.gz")),
    *sorted(BOOK.parent.glob("moodle/edify_*[0-9].csv")),
]
RUNS = 20
MIX, OTHER_MIX = [0.5, 0.3, 0.2], [0.1, 0.3, 0.6]
CLASSES = {
    "one population": ([(120, 40, MIX)], {}),
    "one population that varies widely": ([(120, 40, MIX)], {"likeness": 3, "spread": 0.9}),
    "one population of 1,000": ([(1000, 8, MIX)], {"likeness": 5, "spread": 0.7}),
    "two groups, with 90 and 15 sessions": ([(30, 90, MIX), (30, 15, MIX)], {}),
    "two groups with other mixes": ([(40, 40, MIX), (40, 40, OTHER_MIX)], {"likeness": 50}),
    "three groups": ([(40, 80, MIX), (40, 80, OTHER_MIX), (40, 12, MIX)], {"likeness": 50}),
}


def leading_actions(sessions):
    """Return the commonest action of each session apart from navigation, or -1 for a look-in."""
    counts = np.zeros((len(sessions), len(sessions.actions)))
    works = ~is_navigation(sessions) & (sessions.codes >= 0)
    np.add.at(
        counts, (np.repeat(np.arange(len(sessions)), sessions.lengths)[works], sessions.codes[works]), 1
    )
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)


def courses():
    print("| Course | Tactics | Lead a tenth | Their tactics | Index | Stability | States |")
    for path in COURSES:
        sessions = lm.read_log(path, year=2018 if "dublin" in path.name else None).sessions()
        found, leader = lm.tactics(sessions), leading_actions(sessions)
        common = np.flatnonzero(np.bincount(leader[leader >= 0]) >= len(sessions) / 10)
        homes = {np.bincount(found.codes[leader == action]).argmax() for action in common}
        led = np.isin(leader, common)
        index = f"{adjusted_rand(leader[led], found.codes[led]):.2f}" if len(common) > 1 else "-"
        verdict = Analysis(sessions=sessions).require(STATES).worth.verdict
        names = ", ".join(f"{name} {share:.0%}" for name, share in found.sizes["share"].items())
        row = path.name, names, len(common), len(homes), index, f"{found.stability:.2f}", verdict
        print("|", " | ".join(map(str, row)), "|")


def planted():
    for name, tactics in TACTICS.items():
        cases = (planted_sessions(tactics, np.random.default_rng(seed)) for seed in range(RUNS))
        indices = [adjusted_rand(lm.tactics(sessions).codes, truth) for sessions, truth in cases]
        print(
            f"Two tactics, {name}: index with the truth {np.median(indices):.2f}, at worst {min(indices):.2f}"
        )
    tactics = states = 0
    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        sessions, _ = planted_sessions([(random_map(4 + seed % 5 * 4, rng), 8)], rng)
        tactics += len(lm.tactics(sessions).names) > 1
        states += Analysis(sessions=sessions).require(STATES).is_shown
    print(f"One plain chain, of {RUNS} runs: {tactics} get several tactics, and {states} hidden states")


def strategies():
    for name, (groups, options) in CLASSES.items():
        cases = (planted_mixes(groups, np.random.default_rng(seed), **options) for seed in range(RUNS))
        right = sum(proposed_groups(counts, 0).max() + 1 == len(groups) for counts in cases)
        print(f"Strategies, {name}: the right number in {right} of {RUNS}")


if __name__ == "__main__":
    courses()
    planted()
    strategies()
