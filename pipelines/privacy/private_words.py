"""Finding the people of a log in other text, such as the name of an action."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii

from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.mentions import PLACEHOLDERS, people_in, profile_owners, texts

HIDDEN = "…"
WORD = re.compile(r"[^\W_]+")
PIECE = re.compile(r"\d+|[A-Z]+(?![a-z])|\D[^\dA-Z]*")  # of “essayAnaSilva2”
# Thai, Lao, Chinese, Japanese, Korean
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2,}")
DECLINED = re.compile(r"[\u0370-\u052f]")  # Greek and Cyrillic, whose names change their endings
MAIL = r"(?<!\S)[^\s@]*@\S+"
ADDRESS_OR_ID = re.compile(
    MAIL + r"|\b(?:\d{1,3}\.){3}\d{1,3}\b|\b(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}\b"
    r"|(?<![a-z])(?:user|student|learner|id)s?[\W_]{0,3}\d+",
    re.IGNORECASE,
)
FILE_NAME = re.compile(
    r"(?i)\.(pdf|docx?|od[tsp]|rtf|txt|md|tex|pptx?|xlsx?|csv|zip|rar|7z|jpe?g|png|gif|heic|svg|mp[34]|m4a|mov"
    r"|wav|html?|php|py|ipynb|java|cpp|js|r|rmd|sb3|pages|key)(?![^\W_])"
)
# How these letters are often typed without their marks, besides the bare letter.
SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})
# Names, or parts of names, that are far more often plain words. Alone they name nobody.
PLAIN_WORDS = frozenset(
    WORD.findall(
        "a al am an as at be by da de di do du el en es go he hi if il in is it la le me my no of on or "
        "se so to un up us we zu and das del den der des dos las los the van von "
        "book chat course file forum home lab page quiz read test unit video week wiki"
    )
)
SHORTEST_ID = 4  # a shorter number is more likely a week or a task
# A short name is part of too many other words, and a file's name is where words run together.
SHORTEST_WITHIN_A_WORD, SHORTEST_WITHIN_A_FILE_NAME, SHORTEST_WITH_AN_ENDING = 7, 5, 5
LONGEST_NAME = 24


class PrivateWords:
    """The words of every name and id that came with a log, or only of its learners' names and ids."""

    def __init__(self, log: EventLog, *, learners_only: bool = False) -> None:
        found = _learners(log) if learners_only else _people(log)
        people = {name for name in found if not re.fullmatch(PLACEHOLDERS, name)}
        # "Student" in "Student 12" is nobody's name.
        numbered = Counter(re.sub(r"[\W_]*\d+$", "", name) for name in people if name[-1:].isdigit())
        titles = {title for title, count in numbered.items() if count > max(2, len(log.learners) / 2)}
        self._as_written = {word for name in people for word in _words_of(name)} - titles
        self._words = {
            word
            for name in people
            for word in _spellings(name)
            if len(word) >= (SHORTEST_ID if word.isdigit() else 2)
        } - set(map(_folded, titles))
        self._stems = {_stem(word) for word in self._as_written if DECLINED.match(word) and len(word) > 3}

    def hide(self, text: str) -> str:
        """The text with its names, ids and addresses replaced by an ellipsis."""
        composed = _composed(text)
        plain = ADDRESS_OR_ID.sub(HIDDEN, composed)
        private = iter(self._which_are_private(plain))
        hidden = WORD.sub(lambda word: HIDDEN if next(private) else word[0], plain)
        if hidden == composed:
            return text
        return re.sub(rf"(?:\b\w['’])?{HIDDEN}(?:[ ,._'’-]*{HIDDEN})*", HIDDEN, hidden)

    def surely_in(self, text: str) -> bool:
        """One word may be chance, as when a learner is called Rose. Two in a row, or an address, are not."""
        private = self._which_are_private(_composed(text))
        return bool(re.search(MAIL, text)) or any(map(all, pairwise(private)))

    def _which_are_private(self, text: str) -> list[bool]:
        """One answer for each word of the text."""
        words = WORD.findall(text)
        shortest = SHORTEST_WITHIN_A_FILE_NAME if FILE_NAME.search(text) else SHORTEST_WITHIN_A_WORD
        private = [self._is_private(word, shortest) for word in words]
        # A plain word counts beside another part of a name: “an_do.pdf”, “van der Berg”.
        for at, (first, second) in enumerate(pairwise(map(_folded, words))):
            if first in self._words and second in self._words:
                is_name = private[at] or private[at + 1] or first + second in self._words
                private[at : at + 2] = is_name, is_name
        return private

    def _is_private(self, word: str, shortest_within: int) -> bool:
        folded = _folded(word)
        if folded in PLAIN_WORDS:
            return not word.isascii() and word in self._as_written  # Lê and Đỗ are not le and do
        pieces = {folded, *map(_folded, PIECE.findall(word))}
        parts = pieces | {one[:-1] for one in pieces if one.endswith("s") and one[SHORTEST_WITH_AN_ENDING:]}
        if not folded.isdigit():
            parts.update(_parts(folded, shortest_within))
        parts.update(part for run in UNSPACED.findall(word) for part in _parts(run, 2))
        if DECLINED.match(word) and not self._stems.isdisjoint(_folded(word[:end]) for end in (-1, -2)):
            return True
        return not self._words.isdisjoint(parts - PLAIN_WORDS)


def _learners(log: EventLog) -> set[str]:
    return set(log.learners.index).union(*(texts(log.identities[name]) for name in log.identities))


def _people(log: EventLog) -> set[str]:
    report, table = log.report, log.report.table
    people = {*_learners(log), *(member.person for member in report.staff), *report.listed}
    people |= people_in(table, but=report.columns.values()) | people_in(log.learners)
    if (learner := report.columns.get("learner")) in table:
        people.update(texts(table[learner]))
    if "Event context" in table:
        people.update(profile_owners(texts(table["Event context"])))
    # Elsewhere "user: logged in" is an action like any other.
    people.update(name for name in profile_owners(log.actions) if not name.islower())
    return people.union(report.match.only_in_table if report.match else ())


def _words_of(name: str) -> list[str]:
    return WORD.findall(_composed(name).partition("@")[0])


def _spellings(name: str) -> Iterator[str]:
    """Each way to type a name's words: alone, run together as in a file's name, and with an initial."""
    for typed in {name, _composed(name).casefold().translate(SPELT_OUT)}:
        words = [_folded(word) for word in _words_of(typed)]
        yield from words
        yield from (anyascii(word).lower() for word in words if UNSPACED.match(word))
        if len(words) > 1:
            first, last = words[0], words[-1]
            yield from ("".join(words), first + last, last + first, *map("".join, pairwise(words)))
            if len(last) > 2 and (first + last).isalpha():
                yield from (first[0] + last, last + first[0])


def _parts(word: str, shortest: int) -> Iterable[str]:
    ends = range(shortest, len(word) + 1)
    return (
        word[start:end] for end in ends for start in range(max(0, end - LONGEST_NAME), end - shortest + 1)
    )


def _stem(name: str) -> str:
    return _folded(re.sub("(?i)([аяоеийь]|ς)$", "", name))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=4096)
def _folded(word: str) -> str:
    """The word in small Latin letters without marks. Scripts that have no spaces stay as they are."""
    if word.isascii() or UNSPACED.match(word):
        return word.casefold()
    return "".join(filter(str.isalnum, anyascii(word))).lower() or word
