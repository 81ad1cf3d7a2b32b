"""A set of rules, as its TOML file states it. docs/rules.md describes the language."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from learnmap.pipelines.activity.places import place_of_error
from learnmap.pipelines.activity.settings_files import (
    Length,
    Sentence,
    Title,
    from_text,
    microseconds,
    text_of,
)
from learnmap.pipelines.activity.syntax import Name, Node, Qualified, parse_pattern, steps, walk
from learnmap.pipelines.checking import Written
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.limits import MAX_ACTIONS
from learnmap.pipelines.logs.pace import DEFAULT_PACE
from learnmap.pipelines.text.names import quoted

LIBRARY = Path(__file__).with_name("library")
MOST_RULES = 64
MOST_COUNTS = 64
MOST_COUNTED = 50
MOST_STEPS_IN_ALL = 512
LONGEST_WINDOW = 1_000_000
TIMED_QUALIFIERS = ("fast", "regular", "long", "slow")


def _checked_pattern(text: str) -> str:
    parse_pattern(text)
    return text


def _checked_window(window: Any) -> int | str:
    if isinstance(window, str):
        microseconds(window)
    elif type(window) is not int or not 1 <= window <= LONGEST_WINDOW:
        raise ValueError(f"give a number of events from 1 to {LONGEST_WINDOW:,}, or a time such as “5min”")
    return window


def _usual_pace() -> tuple[str, str]:

    return DEFAULT_PACE


Pattern = Annotated[str, AfterValidator(_checked_pattern)]
Bound = Annotated[int, Field(ge=0, le=MOST_COUNTED, strict=True)]


class Count(Written):
    """How often a pattern has ended lately: in the `last` events or time, or else in the session."""

    of: Pattern = "."
    last: Annotated[int | str, PlainValidator(_checked_window)] | None = None
    distinct: Literal["actions", "categories"] | None = None
    min: Bound = 0
    max: Bound | None = None

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if (self.max is None and not self.min) or (self.max is not None and self.max < self.min):
            raise ValueError("give a min above 0, a max, or both, the max no less than the min")
        return self


class LabelRule(Written):
    """Labels an event at which `pattern` ends, if its other conditions hold."""

    label: Title
    reason: Sentence
    pattern: Pattern = "."
    priority: int = Field(0, strict=True)
    after: Length | None = None
    before: Length | None = None
    within: Length | None = None
    counts: tuple[Count, ...] = ()

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if self.after and self.before and microseconds(self.after) >= microseconds(self.before):
            raise ValueError("“after” must be shorter than “before”, or the rule never matches")
        return self

    @property
    def trees(self) -> list[Node]:
        return [parse_pattern(text) for text in (self.pattern, *(count.of for count in self.counts))]

    @property
    def needs_times(self) -> bool:
        nodes = (node for tree in self.trees for node in walk(tree))
        return (
            any((self.after, self.before, self.within))
            or any(isinstance(count.last, str) for count in self.counts)
            or any(isinstance(node, Qualified) and node.qualifier in TIMED_QUALIFIERS for node in nodes)
        )


class RuleSet(Written):
    """A rule set labels the events of any log. An event that no rule matches gets the `default` label."""

    default: Title = "Other"
    default_reason: Sentence = "No rule matched."
    pace: tuple[Length, Length] = Field(default_factory=_usual_pace)
    categories: dict[Title, tuple[Title, ...]] = Field(default_factory=dict)
    rules: tuple[LabelRule, ...] = Field(alias="rule", min_length=1, max_length=MOST_RULES)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if microseconds(self.pace[0]) > microseconds(self.pace[1]):
            raise ValueError("pace needs two limits, the shorter first")
        if sum(len(rule.counts) for rule in self.rules) > MOST_COUNTS:
            raise ValueError(f"there are more than {MOST_COUNTS} counts in all; remove some")
        if sum(steps(tree) for rule in self.rules for tree in rule.trees) > MOST_STEPS_IN_ALL:
            raise ValueError(f"the patterns have more than {MOST_STEPS_IN_ALL} steps in all; shorten some")
        if max(len(self.actions), len(self.categories)) > MAX_ACTIONS:
            raise ValueError(f"they name more than {MAX_ACTIONS} actions or categories; name fewer")
        owner: dict[str, str] = {}
        for category, actions in self.categories.items():
            for action in map(str.casefold, actions):
                if owner.setdefault(action, category) != category:
                    raise ValueError(f"“{action}” is in two categories; keep it in one")
        for category in self.categories:
            if owner.get(category.casefold(), category) != category:
                raise ValueError(f"“{category}” names both a category and another's action; rename one")
        return self

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Return the labels in the order of the file, with the default last."""
        named = dict.fromkeys(rule.label for rule in self.rules if rule.label != self.default)
        return (*named, self.default)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """Return the actions listed in a category, then those that only a pattern names."""
        listed = [action for actions in self.categories.values() for action in actions]
        return tuple({name.casefold(): name for name in (*listed, *self._loose_names)}.values())

    @cached_property
    def _loose_names(self) -> list[str]:
        declared = {name.casefold() for item in self.categories.items() for name in (item[0], *item[1])}
        nodes = (node for rule in self.rules for tree in rule.trees for node in walk(tree))
        names = dict.fromkeys(node.text for node in nodes if isinstance(node, Name) and node.text)
        return [name for name in names if name.casefold() not in declared]

    def misspelt_member(self, actions: Iterable[str]) -> tuple[str, str] | None:
        """Return the first action of a category that the log lacks, and a sentence on it.

        Rules are often written for several logs, so what the shipped sets list is no slip.
        """
        known = {action.casefold(): action for action in actions}
        for category, members in self.categories.items():
            for name in (one for one in members if one.casefold() not in known):
                if name.casefold() not in _shipped_members():
                    close = get_close_matches(name.casefold(), known, n=1, cutoff=0.5)
                    guess = f" Did you mean “{known[close[0]]}”?" if close else ""
                    return name, f"“{category}” lists “{name}”, which is not an action of this log.{guess}"
        return None

    def check_names(self, actions: Iterable[str]) -> None:
        """A name that neither a category nor the log knows is most likely misspelt."""
        actions = list(actions)
        known = {action.casefold() for action in actions}
        if unknown := [name for name in self._loose_names if name.casefold() not in known]:
            raise LearnmapError(
                f"The rules name {quoted(unknown)}, which is neither a category nor an action of the log. "
                f"Choose from {quoted([*self.categories, *actions])}, and put a name with spaces in 'quotes'."
            )


Rules: TypeAlias = RuleSet | str | PathLike[str]


def parse_rules(text: str) -> RuleSet:
    """Parse rules from the text of a TOML file."""
    try:
        return from_text(RuleSet, text, "rules")
    except LearnmapError as error:
        if place := place_of_error(text, error):
            raise LearnmapError(f"Line {place.line}: {error}") from error.__cause__
        raise


def rules_text(name: str | PathLike[str]) -> str:
    """Return the TOML of a set that ships with learnmap, such as "robot", or of a file."""
    shipped = {path.stem: path for path in sorted(LIBRARY.glob("*.toml"))}
    path = shipped.get(str(name), Path(name))
    if not path.suffix and not path.exists():
        raise LearnmapError(f"There are no rules called “{name}”. Give a TOML file, or {quoted(shipped)}.")
    return text_of(path)


@cache
def shipped_rules(name: str) -> RuleSet:
    return parse_rules(rules_text(name))


@cache
def _shipped_members() -> set[str]:
    return {
        action.casefold() for path in LIBRARY.glob("*.toml") for action in shipped_rules(path.stem).actions
    }


def read_rules(rules: Rules) -> RuleSet:
    """Read rules by the name of a shipped set, or from a TOML file."""
    return rules if isinstance(rules, RuleSet) else parse_rules(rules_text(rules))
