"""Simulated logs for the tests of maps."""

import numpy as np
import pandas as pd

from learnmap.pipelines.logs.from_lists import sequences_from_codes

LONG_NAMES = [
    "The status of the submission has been viewed.",
    "The user has accepted the statement of the submission.",
    "Course activity completion updated",
    "Course viewed",
    "Submission confirmation form viewed.",
    "Просмотрен модуль курса",
    "mod_quiz\\event\\attempt_summary_viewed",
    "Quiz",
]
HOSTILE_NAMES = [
    "<img src=x onerror=window.hacked=1>",
    "</script><script>window.hacked=1</script>",
    "'\"&amp; $x$ %{z}\x1b",
    "__proto__",
]


def random_sessions(size, *, seed, names=None, events=6000, hub=False):
    """A sparse Markov chain with times, among 25 learners."""
    rng = np.random.default_rng(seed)
    names = names or [f"{LONG_NAMES[code % len(LONG_NAMES)]} {code}" for code in range(size)]
    weights = rng.dirichlet(np.full(size, min(1, 3 / size)), size) + 0.1 / size
    weights[:, 0] += 0.4 * hub
    steps = weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
    codes = np.zeros(events, np.int32)
    for index, draw in enumerate(rng.random(events - 1)):
        codes[index + 1] = steps[codes[index]].searchsorted(draw)
    lengths = np.full(events // 10, 10)
    return sequences_from_codes(
        codes,
        lengths,
        names,
        learners=np.sort(rng.integers(25, size=len(lengths))),
        times=np.datetime64("2024-01-01", "us") + rng.integers(300, size=events).cumsum().astype("m8[s]"),
        columns=pd.DataFrame({"Page": np.arange(events)}),
    )
