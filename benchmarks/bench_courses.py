"""Everything that learnmap says about each real course, and how well its early list matched the grades."""

import time

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import learnmap as lm
from benchmarks.bench_tactics import COURSES
from learnmap.pipelines.analyses.core.analysis import Analysis

WEEKS = (2, 4, 6)
LOW_GRADES = {"dublin": ("Overall", 40), "two_cohorts": ("Result", 4.5)}
TOLD = ("attention", "hindsight", "course", "weeks", "outcomes", "compare", "clusters", "states")


def read(path):
    grades = sorted(path.parent.glob(path.name.replace("_log.csv.gz", "_grades*.csv")))
    year = 2018 if "dublin" in path.name else None
    return lm.read_log(path, learners=grades if "_log" in path.name else None, year=year)


def tell(log):
    analysis = Analysis(sessions=log.sessions())
    print("The Overview:")
    for title, sentence in analysis.findings.items():
        print(f"- **{title}.** {sentence}")
    print("\nThe pages:")
    for one, result in analysis.results():
        if one.name in TOLD:
            print(f"- **{one.title}.** {' '.join(one.sentences(result, analysis))}")
    for title, reason in analysis.not_applicable.items():
        print(f"- **{title}.** {reason}")


def early_signs(name, log, column, below):
    """Score the ranking as of a day with scikit-learn, beside a plain count of clicks until that day."""
    cohorts = log.learners["Cohort"] if "Cohort" in log.learners else pd.Series(name, log.learners.index)
    for cohort, members in cohorts.groupby(cohorts):
        own = log.filter(learners=list(members.index))
        first, cells = pd.Timestamp(lm.weeks(own).starts[0]), []
        for week in WEEKS:
            day = first + pd.Timedelta(days=7 * week - 1)
            ranked = lm.attention(own, as_of=day.date()).learners.index
            grades = log.learners.loc[ranked, column].dropna()
            until = own.events[own.events["time"] < day + pd.Timedelta(days=1)]
            clicks = until["learner"].value_counts()[grades.index]
            ours, plain = (roc_auc_score(grades < below, -one) for one in (np.arange(len(grades)), clicks))
            cells.append(f"{ours:.2f} ({plain:.2f})")
        print(f"| {cohort}, {column} under {below} | {' | '.join(cells)} |")


def simulated_term(learners, weeks, rng):
    """Return a log in which learners differ in how often they come, and a tenth stop."""
    stop = np.where(rng.random(learners) < 0.1, rng.random(learners), 1)
    who = np.repeat(np.arange(learners), rng.poisson(4 * weeks * stop * rng.lognormal(0, 0.6, learners)) + 1)
    days = rng.random(len(who)) * 7 * weeks * stop[who]
    events = {
        "learner": who,
        "time": pd.Timestamp("2024-01-08") + pd.to_timedelta((days * 86_400).round(), "s"),
        "action": pd.Categorical.from_codes(rng.integers(3, size=len(who)), ["Read", "Quiz", "Submit"]),
        "item": (days // 2 + rng.integers(3, size=len(who))).astype(int),
    }
    return lm.read_log(pd.DataFrame(events))


def speed():
    for learners, weeks in ((200, 15), (1_400, 15), (30_000, 40)):
        log, cells = simulated_term(learners, weeks, np.random.default_rng(0)), []
        for call in (lm.weeks, lm.attention, lm.course):
            started = time.perf_counter()
            _ = call(log).sentences
            cells.append(f"{time.perf_counter() - started:.2f}")
        print(f"| {learners:,} learners, {weeks} weeks, {len(log.events):,} events | {' | '.join(cells)} |")


if __name__ == "__main__":
    logs = {path.name: read(path) for path in COURSES}
    for name, log in logs.items():
        print(f"\n## {name}\n")
        tell(log)
    print("\n| AUC of the list (of clicks) |", " | ".join(f"Week {week}" for week in WEEKS), "|")
    for name, low in LOW_GRADES.items():
        early_signs(name, logs[f"{name}_log.csv.gz"], *low)
    print("\n| Seconds, simulated | Weekly states | Whom to talk to | The course |")
    speed()
