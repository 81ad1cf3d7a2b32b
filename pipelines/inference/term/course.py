"""A course as its teacher built it: the items in order, who reached them, and what that says."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.final_grades import final_grades
from learnmap.pipelines.inference.term.moves import GOING_BACK, moves_along, reopened_with
from learnmap.pipelines.inference.term.reach import Reach, reach_in
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.items import titles
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.result import Result

NEGLECTED = 0.1  # of the class
CLEAR_FALL = 0.15  # of the class
FELT_FALL = 0.2  # of those who were there before
MOSTLY_THERE = 0.5  # of the class; a line that fewer follow is not the course
RUSHED = 0.4  # of the hand-ins, within a day
FEWEST_TO_TELL = 5  # learners
MOST_NAMED = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Course(Result):
    """A course holds its pages, files and quizzes, in the order in which the class reached them.

    A log holds only the items that somebody opened. Cohorts are lined up by the week of their own course.
    """

    reach: Reach

    @cached_property
    def titles(self) -> list[str]:
        """The items' names without their kind, such as “File: ”."""
        return titles(self.reach.names)

    @property
    def items(self) -> pd.DataFrame:
        """List each item with who opened it, in which week half of them had, and who came back to it."""
        reach = self.reach
        handed_in = reach.count(reach.hand_ins["item"])
        table = pd.DataFrame(
            {
                "learners": reach.learners,
                "share": reach.share,
                "week": np.maximum(reach.quartiles[:, 1] // 7 + 1, 0).astype(np.int64),
                "came back": reach.came_back,
                "handed in": pd.arrays.IntegerArray(handed_in, handed_in == 0),
                "in the busiest day": reach.rush,
                "for one group": reach.for_one_group,
            },
            pd.Index(reach.names, name="name"),
        )
        return table.dropna(axis="columns", how="all")

    @cached_property
    def move_counts(self) -> pd.DataFrame:
        """The same as `moves`, with positions in place of names."""
        return moves_along(self.reach)

    @property
    def moves(self) -> pd.DataFrame:
        """Count the learners who went on, skipped or went back from one item to another, across sessions."""
        names, moves = np.array(self.reach.names, object), self.move_counts
        return moves.assign(**{end: names[moves[end]] for end in ("from", "to")})

    @cached_property
    def grades(self) -> pd.Series | None:
        """These are the final grades as numbers, if the learners have any."""
        return final_grades(self.reach.log.learners)

    @property
    def grade(self) -> str | None:
        """This is the name of `grades`."""
        return None if self.grades is None else str(self.grades.name)

    @property
    def by_grade(self) -> pd.DataFrame | None:
        """Return the share of the upper and lower half by grade who opened each item, or None."""
        if self.grades is None:
            return None
        reach, grades = self.reach, self.grades.where(self.reach.cohort >= 0)
        middle = grades.median()
        halves = {
            f"{self.grade} {middle:g} or more": grades >= middle,
            f"{self.grade} below {middle:g}": grades < middle,
        }
        if min(half.sum() for half in halves.values()) < FEWEST_TO_TELL:
            halves = {
                f"{self.grade} above {middle:g}": grades > middle,
                f"{self.grade} {middle:g} or less": grades <= middle,
            }
        if min(half.sum() for half in halves.values()) < FEWEST_TO_TELL:
            return None
        shares = {name: self._share_of(half.to_numpy(bool, na_value=False)) for name, half in halves.items()}
        return pd.DataFrame(shares, pd.Index(reach.names, name="name"))

    def about(self, item: str) -> str:
        """Say how many opened an item, when, and how many came back to it or handed it in."""
        row, position = self.items.iloc[self._position(item)], self._position(item)
        sentence = (
            f"{counted(row['learners'], 'learner')} opened it, half of them by week {self._week(position)}, "
            f"and {row['came back']:,} came back to it on another day."
        )
        if pd.notna(row.get("handed in")):
            rush = row.get("in the busiest day")
            bunched = f", {rush:.0%} of them within one day" if pd.notna(rush) else ""
            sentence += f" {row['handed in']:,} handed it in{bunched}."
        return sentence

    def not_opened(self, item: str) -> list[str]:
        """Return the learners who have not opened an item, among the cohorts that had it."""
        reach, position = self.reach, self._position(item)
        missing = np.append(reach.offered[position], False)[reach.cohort]
        missing[reach.firsts["learner"][reach.firsts["item"] == position]] = False
        return reach.visits.names[missing].tolist()

    def reopened_with(self, item: str) -> pd.Series:
        """Return how many learners reopened each earlier item on the days when they worked on this one."""
        counts = reopened_with(self.reach, self._position(item))
        return counts.set_axis(pd.Index([self.reach.names[one] for one in counts.index])).rename("learners")

    @property
    def sentences(self) -> list[str]:
        """Say what the items show, in plain words, with the most telling first."""
        found = (self.thinning[0], self._about_rush(), self.going_back, self._about_neglect())
        return [sentence for sentence in found if sentence] or [
            f"The class opened {counted(len(self.titles), 'item')}, and no part of the course lost it."
        ]

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, self.items.round(2).to_string(max_rows=60)])

    def _position(self, item: str) -> int:
        for names in (self.reach.names, self.titles):
            if item in names:
                return names.index(item)
        raise LearnmapError(f"The course has no item “{item}”. Its `items` lists their names.")

    def _share_of(self, chosen: np.ndarray) -> np.ndarray:
        reach, firsts = self.reach, self.reach.firsts
        counts = reach.offered[firsts["item"], reach.cohort[firsts["learner"]]] & chosen[firsts["learner"]]
        sizes = reach.offered @ np.bincount(reach.cohort[chosen], minlength=reach.offered.shape[1])
        return reach.count(firsts["item"][counts]) / np.where(sizes > 0, sizes, np.nan)

    @cached_property
    def thinning(self) -> tuple[str | None, float]:
        """This says where the class thins out, if it does, and what share of it is lost there.

        It compares like with like: hand-ins, then a series such as the labs, then the main items.
        """
        reach = self.reach
        handed_in = reach.count(reach.hand_ins["item"]) * reach.share / reach.learners
        for_all = reach.is_settled & ~reach.for_one_group
        series = [items[for_all[items]] for items in reach.series]
        with_hand_ins = [items for items in series if handed_in[items].all()]
        for lines, shares, subject in (
            (with_hand_ins, handed_in, "such work is handed in"),
            (series, reach.share, "items like it are opened"),
            ([np.flatnonzero(for_all & reach.on_main_line)], reach.share, "the main items are opened"),
        ):
            falls = [(*_fall(shares[items]), items) for items in lines]
            falls = [(fall, cut, items) for fall, cut, items in falls if _thins(shares[items[:cut]], fall)]
            fall, cut, items = max(falls, key=lambda one: one[0], default=(0, 0, np.arange(0)))
            if fall:
                before, after = shares[items[:cut]].mean(), shares[items[cut:]].mean()
                return (
                    f"The class thins out at “{self.titles[items[cut]]}”, in week {self._week(items[cut])}: "
                    f"from there on {subject} by {after:.0%}, against {before:.0%} before."
                ), float(fall)
        return None, 0.0

    def _about_rush(self) -> str | None:
        rush = np.where(self.reach.for_one_group, np.nan, self.reach.rush)
        items = np.flatnonzero(rush >= RUSHED)
        if not len(items):
            return None
        hand_ins = self.reach.count(self.reach.hand_ins["item"])
        worst = items[np.argmax(rush[items] * hand_ins[items])]
        others = (
            f", and at least {RUSHED:.0%} for {counted(len(items) - 1, 'other')}" if items[1:].size else ""
        )
        return (
            f"Work bunches: {rush[worst]:.0%} of the hand-ins for “{self.titles[worst]}” "
            f"came within one day{others}."
        )

    @cached_property
    def most_reopened(self) -> tuple[int, int, int] | None:
        """This is an item being worked on, the earlier one that most reopened meanwhile, and how many did."""
        back = self.move_counts[self.move_counts["kind"] == GOING_BACK]
        # From a piece of work to something to read says the most.
        work = self.reach.hand_ins["item"].unique()
        to_reading = back[back["from"].isin(work) & ~back["to"].isin(work)]
        moves = to_reading if (to_reading["learners"] >= FEWEST_TO_TELL).any() else back
        pairs = [(one, reopened_with(self.reach, one)) for one in moves["from"].unique()[:MOST_NAMED]]
        pairs = [
            (one, found.drop(work, errors="ignore") if moves is to_reading else found) for one, found in pairs
        ]
        source, reopened = max(pairs, key=lambda pair: pair[1].iloc[0], default=(0, pd.Series([0])))
        if reopened.iloc[0] < FEWEST_TO_TELL:
            return None
        return int(source), int(reopened.index[0]), int(reopened.iloc[0])

    @property
    def going_back(self) -> str | None:
        """This sentence names what most learners reopened, and during which piece of work."""
        if self.most_reopened is None:
            return None
        work, earlier, learners = self.most_reopened
        return (
            f"While they worked on “{self.titles[work]}”, {learners:,} learners went back to "
            f"“{self.titles[earlier]}”."
        )

    def _about_neglect(self) -> str | None:
        reach = self.reach
        items = np.flatnonzero((reach.share < NEGLECTED) & reach.is_settled & ~reach.for_one_group)
        if not len(items):
            return None
        named = items[np.argsort(reach.share[items], kind="stable")][:MOST_NAMED]
        return (
            f"Under a tenth of the class opened {len(items):,} of the {len(reach.names):,} items"
            f"{', such as' if len(items) > len(named) else ':'} "
            f"{', '.join(f'“{self.titles[one]}” ({reach.learners[one]:,})' for one in named)}."
        )

    def _week(self, item: int) -> int:
        return max(int(self.reach.quartiles[item, 1] // 7) + 1, 1)


def course_of(log: EventLog) -> Course:
    """Return the items of a log that has dates and a column of items."""
    return Course(reach=reach_in(log))


def _thins(before: np.ndarray, fall: float) -> bool:
    return bool(fall >= CLEAR_FALL and before.mean() >= MOSTLY_THERE and fall >= FELT_FALL * before.mean())


def _fall(shares: np.ndarray) -> tuple[float, int]:
    """Return the fall in the mean at the place that best parts the shares into two levels, and that place."""
    if len(shares) < 3:
        return 0, 0
    before = np.arange(1, len(shares))
    sums = np.cumsum(shares)[:-1]
    falls = sums / before - (shares.sum() - sums) / before[::-1]
    cut = int(np.argmax(falls * np.sqrt(before * before[::-1])))
    return falls[cut], cut + 1
