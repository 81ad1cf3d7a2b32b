"""Finding the people of a log in other text, such as the name of an action."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.mentions import PLACEHOLDERS, people_in, profile_owners, texts

HIDDEN = "…"
WORD = re.compile(r"[^\W_]+")
PIECE = re.compile(r"\d+|[A-Z]+(?![a-z])|\D[^\dA-Z]*")  # of “essayAnaSilva2”
ACCENTS = re.compile("[\u0300-\u036f]")
# Thai, Lao, Chinese, Japanese, Korean
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2,}")
LONGEST_UNSPACED_NAME = 12
MAIL = r"(?<!\S)[^\s@]*@\S+"
ADDRESS_OR_ID = re.compile(
    MAIL + r"|\b(?:\d{1,3}\.){3}\d{1,3}\b|\b(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}\b"
    r"|(?<![a-z])(?:user|student|learner|id)s?[\W_]{0,3}\d+",
    re.IGNORECASE,
)
SHORTEST_ID = 4  # a shorter number is more likely a week or a task


class PrivateWords:
    """The words of every name and id that came with a log."""

    def __init__(self, log: EventLog) -> None:
        people = {name for name in _people(log) if not re.fullmatch(PLACEHOLDERS, name)}
        # "Student" in "Student 12" is nobody's name.
        numbered = Counter(re.sub(r"[\W_]*\d+$", "", name) for name in people if name[-1:].isdigit())
        titles = {title for title, count in numbered.items() if count > max(2, len(log.learners) / 2)}
        words = {word for name in people for word in _spellings(name)} - titles
        self._words = {
            _comparable(word) for word in words if len(word) >= (SHORTEST_ID if word.isdigit() else 2)
        }

    def hide(self, text: str) -> str:
        """With names, ids and addresses replaced by an ellipsis."""
        composed = _composed(text)
        hidden = WORD.sub(
            lambda word: HIDDEN if self._is_private(word[0]) else word[0], ADDRESS_OR_ID.sub(HIDDEN, composed)
        )
        return text if hidden == composed else re.sub(f"{HIDDEN}(?:[ ,.-]*{HIDDEN})+", HIDDEN, hidden)

    def found_in(self, texts: Iterable[str]) -> bool:
        return any(self.hide(text) != text for text in texts)

    def surely_in(self, text: str) -> bool:
        """One word may be chance, as when a learner is called Page. Two in a row, or an address, are not."""
        private = map(self._is_private, WORD.findall(_composed(text)))
        return bool(re.search(MAIL, text)) or any(map(all, pairwise(private)))

    def _is_private(self, word: str) -> bool:
        pieces = (piece for piece in PIECE.findall(word) if len(piece) > 2)
        return any(_comparable(one) in self._words for one in (word, *pieces)) or any(
            run[start : start + length] in self._words
            for run in UNSPACED.findall(word)
            for start in range(len(run))
            for length in range(2, LONGEST_UNSPACED_NAME + 1)
        )


def _people(log: EventLog) -> set[str]:
    report, table = log.report, log.report.table
    people = {*log.learners.index, *(member.person for member in report.staff), *report.listed}
    people |= people_in(table, but=report.columns.values()) | people_in(log.learners)
    people.update(*(texts(log.identities[name]) for name in log.identities))
    if (learner := report.columns.get("learner")) in table:
        people.update(texts(table[learner]))
    if "Event context" in table:
        people.update(profile_owners(texts(table["Event context"])))
    # Elsewhere "user: logged in" is an action like any other.
    people.update(name for name in profile_owners(log.actions) if not name.islower())
    return people.union(report.match.only_in_table if report.match else ())


def _spellings(name: str) -> list[str]:
    """Its words, and its two ends run together as in a file's name."""
    words = WORD.findall(_composed(name).partition("@")[0])
    return [*words, words[0] + words[-1], words[-1] + words[0]] if words[1:] else words


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _comparable(word: str) -> str:
    """Letter case and accents alone tell the names An, To and Bé from the words."""
    return (
        _composed(ACCENTS.sub("", unicodedata.normalize("NFD", word))).casefold() if len(word) > 2 else word
    )
