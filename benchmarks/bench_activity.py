"""Activity states: rules on a large log, one live event, the search for hidden states, and recovery.

The peers are Python's `re`, which finds one of the rules' patterns and no counts, reasons or evidence,
and hmmlearn, which is timed on one start of each size and scaled to the folds.
"""

import re
import time
from timeit import repeat

import numpy as np
import pandas as pd
import tomli_w
from hmmlearn.hmm import CategoricalHMM

import learnmap as lm
from learnmap.pipelines.activity.robot import CODES
from learnmap.pipelines.logs.demo.camp import SCRIPT
from learnmap.pipelines.logs.from_lists import sequences_from_codes

SESSION = 50
UNSEEN_SEEDS = range(100, 120)


def best(work, runs=3):
    return min(repeat(work, timer=time.process_time, number=1, repeat=runs))


def repeated(camp, events):
    pauses = np.resize(np.diff(camp.times).clip(np.timedelta64(1, "s"), np.timedelta64(600, "s")), events)
    return sequences_from_codes(
        np.resize(camp.codes, events),
        np.full(events // SESSION, SESSION),
        CODES,
        learners=np.arange(events // SESSION) // 4,
        times=camp.times[0] + pauses.cumsum(),
    )


def heaviest_rules():
    """At the limits, with every step alive and every count looked at."""
    rule = {"label": "x", "reason": "y", "pattern": ".{1,7}", "counts": [{"max": 50}]}
    return lm.parse_rules(tomli_w.dumps({"rule": [rule] * 64}))


def rules(camp):
    for events in (100_000, 1_000_000, 5_000_000):
        sessions = repeated(camp, events)
        ours = best(lambda sessions=sessions: lm.activity(sessions).events)
        text = (sessions.codes + ord("a")).astype(np.uint8).tobytes()
        peer = best(lambda text=text: [one.span() for one in re.finditer(rb"(?=[a-e](f*[a-e]){3})", text)], 1)
        print(
            f"{events:,} events: all rules {ours:.2f} s; re on one pattern {peer:.2f} s (ratio "
            f"{peer / ours:.2f})"
        )
    sessions, heaviest = repeated(camp, 1_000_000), heaviest_rules()
    print(f"1,000,000 events, rules at the limits: {best(lambda: lm.label(sessions, heaviest), 1):.1f} s")


def live(labels):
    tracker, costs = lm.Tracker(), []
    for event in labels.events.sort_values("time").itertuples():
        begun = time.thread_time()
        tracker.update(event.action, event.time, learner=event.learner)
        costs.append(1000 * (time.thread_time() - begun))
    print(f"Tracker: median {np.median(costs):.3f} ms, 99th percentile {np.percentile(costs, 99):.3f} ms")


def hidden(labels):
    lm.hidden_activity(labels, states=2, folds=None)
    wall, cpu = time.perf_counter(), time.process_time()
    found = lm.hidden_activity(labels)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    symbols = pd.factorize(labels.sessions.codes * 4 + labels.paces)[0][:, None]
    models = [
        CategoricalHMM(count, n_iter=200, random_state=0, implementation="scaling") for count in range(2, 10)
    ]
    peer = 15 * best(lambda: [model.fit(symbols, labels.sessions.lengths) for model in models], 1)
    print(
        f"2 to 9 hidden states, leave-one-out: {wall:.1f} s on the clock, {cpu:.1f} s of CPU; "
        f"hmmlearn with one start a fit {peer:.0f} s (ratio {peer / cpu:.1f})\n{found}"
    )


def recovery():
    scripted, found = [], []
    for seed in UNSEEN_SEEDS:
        labels = lm.activity(lm.demo_camp(seed))
        scripted += labels.sessions.log.events[SCRIPT].tolist()
        found += labels.events["state"].tolist()
    right = pd.Series(np.equal(scripted, found))
    print(
        f"Scripted behaviour recovered in {len(UNSEEN_SEEDS)} simulated camps: {right.mean():.1%} of events"
    )
    print(
        pd.DataFrame(
            {"recall": right.groupby(scripted).mean(), "precision": right.groupby(found).mean()}
        ).round(2)
    )


if __name__ == "__main__":
    print("CPU seconds, unless stated.")
    demo = lm.activity(lm.demo_camp())
    rules(demo.sessions)
    live(demo)
    hidden(demo)
    recovery()
