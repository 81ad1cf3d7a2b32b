"""Whom a teacher should talk to."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.blocks import Block, Finding, ResultTable, Words, flat
from learnmap.pipelines.analyses.core.definition import Definition
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.inference.term.attention import Attention, attention_on
from learnmap.pipelines.inference.term.visits import Visits, visits_in

CAVEAT = "The log shows only what happens online, so ask before you conclude anything."


class AttentionSettings(Settings):
    as_of: date | None = None  # None is the log's last day


class WhomToTalkTo(Definition[AttentionSettings, Attention]):
    name = "attention"
    title = "Whom to talk to"
    called = "the list of whom to talk to"
    settings = AttentionSettings
    result_type = Attention
    needs_order = False

    def run(self, settings: AttentionSettings, analysis: Analysis) -> Attention:
        return attention_on(visits_of(analysis), settings.as_of)

    def findings(self, found: Attention, analysis: Analysis) -> Iterator[Finding]:
        # While the course runs, nothing matters more than the learners who can still be helped.
        share = len(found.listed) / len(found.standing.learners)
        yield Finding(self.title, " ".join(found.sentences[:2]), share if found.is_over or not share else 1.0)

    def sentences(self, found: Attention, analysis: Analysis) -> list[str]:
        return found.sentences

    def learner_tables(self, found: Attention, analysis: Analysis) -> Iterator[ResultTable]:
        table = found.learners.assign(reasons=found.learners["reasons"].str.join("; "))
        yield flat("whom-to-talk-to", f"Everyone on {found.as_of}, the most in need first", table, "learner")

    def section(self, found: Attention, analysis: Analysis) -> Iterator[Block]:
        yield Words(" ".join(found.sentences), role="lead")
        if len(listed := found.listed["reasons"].str.join("; ")):
            yield flat("listed", CAVEAT, listed.to_frame(), "learner")

    def methods(self, found: Attention) -> Iterator[str]:
        yield (
            f"Learners were ranked on {found.as_of} by the sum of four measures of behaviour up to that day: "
            "the square root of their active days over the class's median, the shares that they had opened "
            "and handed in of the items that half the class had, and minus their days of silence over 28. "
            "No outcome or attribute was used."
        )

    def as_json(self, found: Attention, analysis: Analysis) -> dict[str, Any]:
        table = found.learners.reset_index().astype({"last seen": "str"})
        return {
            "sentences": found.sentences,
            "as_of": found.as_of.isoformat(),
            "week": found.week,
            "learners": table.rename(columns=lambda name: name.replace(" ", "_")).to_dict("records"),
        }

    def as_text(self, found: Attention, analysis: Analysis) -> Iterator[str]:
        return iter(repr(found).splitlines())


def visits_of(analysis: Analysis) -> Visits:
    return analysis.cached("visits", lambda: visits_in(analysis.sessions.log))


ATTENTION = WhomToTalkTo()
