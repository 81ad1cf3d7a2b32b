"""Whether a learner is stuck, at work, quiet or finished. The replayed and the live board both ask here."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from learnmap.pipelines.activity.sentences import MOST_NAMED, duration
from learnmap.pipelines.logs.wording import counted

Kind = Literal["stuck", "working", "quiet", "finished"]
ORDER: tuple[Kind, ...] = ("stuck", "working", "quiet", "finished")


class Standing(NamedTuple):
    kind: Kind
    stuck_for: float  # seconds since the trouble began; 0 if the last event showed none
    quiet: float  # seconds since that event

    @property
    def place(self) -> tuple[int, float]:
        """Sorting by this puts the stuck first, and among them the one who has been stuck longest."""
        return ORDER.index(self.kind), -self.stuck_for

    @property
    def call(self) -> str | None:
        """This says why the teacher should look in, if they should."""
        if self.kind != "stuck":
            return None
        return f"Stuck for {duration(self.stuck_for)}" if self.stuck_for else "Needs the teacher"

    @property
    def remark(self) -> str | None:
        """This describes a learner who is no longer at work."""
        if self.kind == "finished":
            return "Finished: the last run passed"
        after = ", after being stuck" if self.stuck_for else ""
        return f"Quiet for {duration(self.quiet)}{after}" if self.kind == "quiet" else None


def standing(*, quiet: float, troubled_for: float | None, solved: bool, quiet_after: float) -> Standing:
    """Judges a learner by their last event, which was `quiet` seconds ago.

    `troubled_for` is how long they had by then been in states that call the teacher, and `solved` is
    whether their last run passed with no work since. Silence calls nobody: most who fall silent have left.
    """
    stuck_for = 0.0 if troubled_for is None else troubled_for + quiet
    if quiet > quiet_after:
        return Standing("finished" if solved else "quiet", stuck_for, quiet)
    return Standing("working" if troubled_for is None else "stuck", stuck_for, quiet)


def about_class(learners: Sequence[str], kinds: Sequence[Kind]) -> str:
    """Returns whom to look in on, and how the rest stand. The learners are in the board's order."""
    count = Counter(kinds)
    names = (f"“{name}”" if name.isdecimal() else name for name in learners)  # or it reads as a count
    needy = [name for name, kind in zip(names, kinds, strict=True) if kind == "stuck"]
    more = f", then {len(needy) - MOST_NAMED} more" if len(needy) > MOST_NAMED else ""
    call = f"Look in on {', '.join(needy[:MOST_NAMED])}{more}." if needy else "Nobody needs the teacher."
    working = count["stuck"] + count["working"]
    parts = [
        f"{counted(working, 'learner') if working else 'Nobody'} {'are' if working > 1 else 'is'} at work",
        *(f"{count[kind]:,} {kind}" for kind in ("quiet", "finished") if count[kind]),
    ]
    return f"{call} {', '.join(parts)}."
