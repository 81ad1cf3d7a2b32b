"""What a log of labels was made from, and how to speak of it. Its actions are tactics, states or patterns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from learnmap.pipelines.logs.sequences import Sequences


@dataclass(frozen=True, eq=False, kw_only=True)
class Labelling:
    sessions: "Sequences"  # of actions, which were labelled
    noun: str  # in place of "action"
    step: str = "event"  # what has one label
    is_by_learner: bool = False  # a sequence runs through a learner's whole course, not through a session
    colours: tuple[str, ...]  # one for each label, as in its other figures

    @property
    def sentence(self) -> str:
        """Say how the labels were made into sequences."""
        whole = "learner" if self.is_by_learner else "session"
        return f"Each {whole} is one sequence, with a step for the {self.noun} of each {self.step}."

    def worded(self, text: str, names: Iterable[str] = ()) -> str:
        """Return a text about actions as one about these labels. `names` and all in quotes stay."""
        words = {
            "action": self.noun,
            "event": self.step,
            "session": "sequence" if self.is_by_learner else "session",
        }

        def changed(found: re.Match[str]) -> str:
            if not found["word"]:
                return found[0]
            word = words[found["word"].lower()]
            word += ("es" if word.endswith("ch") else "s") if found["plural"] else ""
            if found["article"]:
                word = f"{'an' if word[0] in 'aeiou' else 'a'} {word}"
            return word.capitalize() if found[0][0].isupper() else word

        kept = "|".join(["“[^”]*”", *map(re.escape, filter(None, names))])
        pattern = rf"{kept}|\b(?i:(?P<article>an? )?(?P<word>{'|'.join(words)})(?P<plural>s)?)\b"
        return re.sub(pattern, changed, text)
