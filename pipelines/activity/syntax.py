"""Reading a rule's pattern, such as `CR (BU | BR):fast{1,3}`, into a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from learnmap.pipelines.errors import LearnmapError

MOST_CHARACTERS = 500
MOST_STEPS = 64  # one machine word holds a pattern's automaton
MOST_NESTING = 12
RUN_QUALIFIERS = ("passed", "failed", "stayed", "moved")
QUALIFIERS = ("fast", "regular", "long", "slow", "first", "repeat", "switch", *RUN_QUALIFIERS)

_TOKEN = re.compile(r"""'[^']+'|"[^"]+"|\{[^{}]*\}|:\w*|\w[\w-]*|\S""")
_BOUNDS = re.compile(r"\{([0-9]{1,9})(,([0-9]{1,9})?)?\}")
_SHORT_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


@dataclass(frozen=True)
class Name:
    text: str | None  # None is any action


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class Qualified:
    part: "Node"
    qualifier: str


@dataclass(frozen=True)
class Chain:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    part: "Node"
    least: int
    most: int | None

    @property
    def copies(self) -> int:
        return self.most or max(self.least, 1)


Node = Name | Not | Qualified | Chain | Either | Repeat


class PatternError(LearnmapError):
    """A pattern cannot be read. `start` and `length` say which of its characters are at fault."""

    start = length = 0


def parse_pattern(text: str) -> Node:
    if len(text) > MOST_CHARACTERS:
        raise LearnmapError(f"a pattern has at most {MOST_CHARACTERS} characters; split it into two rules")
    found = list(_TOKEN.finditer(text))
    parser = _Parser([token[0] for token in found])
    try:
        tree = parser.either(0)
        if parser.tokens:
            parser.tokens.pop()
            raise PatternError("there is a “)” with no “(” before it")
    except PatternError as error:
        if read := found[: len(found) - len(parser.tokens)]:
            error.start, error.length = read[-1].start(), len(read[-1][0])
        raise
    if steps(tree) > MOST_STEPS:
        raise LearnmapError(
            f"with its repeats written out, the pattern has more than {MOST_STEPS} steps; "
            "repeat less, or use a count"
        )
    return tree


def is_one_event(node: Node) -> bool:
    match node:
        case Name() | Not():
            return True
        case Qualified(part):
            return is_one_event(part)
        case Either(parts):
            return all(map(is_one_event, parts))
    return False


def steps(node: Node) -> int:
    """The states of its automaton. Alternatives between single events share one."""
    if is_one_event(node):
        return 1
    copies = node.copies if isinstance(node, Repeat) else 1
    return copies * sum(map(steps, _parts(node)))


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in _parts(node):
        yield from walk(part)


def _parts(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Name):
        return ()
    return node.parts if isinstance(node, Chain | Either) else (node.part,)


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def either(self, depth: int) -> Node:
        parts = [self.chain(depth)]
        while self.next == "|":
            self.tokens.pop()
            parts.append(self.chain(depth))
        return Either(tuple(parts)) if parts[1:] else parts[0]

    def chain(self, depth: int) -> Node:
        parts = [self.item(depth)]
        while self.next not in ("", "|", ")"):
            parts.append(self.item(depth))
        return Chain(tuple(parts)) if parts[1:] else parts[0]

    def item(self, depth: int) -> Node:
        node, used = self.atom(depth), set()
        while self.next.startswith(":"):
            qualifier = self.tokens.pop()[1:].lower()
            if qualifier not in QUALIFIERS:
                known = ", ".join(":" + one for one in QUALIFIERS)
                raise PatternError(f"there is no “:{qualifier}”; choose from {known}")
            if qualifier not in used:
                node = Qualified(node, qualifier)
            used.add(qualifier)
        if self.next in _SHORT_REPEATS:
            return Repeat(node, *_SHORT_REPEATS[self.tokens.pop()])
        return Repeat(node, *_bounds(self.tokens.pop())) if self.next.startswith("{") else node

    def atom(self, depth: int) -> Node:
        if depth > MOST_NESTING:
            raise PatternError(f"brackets and “!” nest at most {MOST_NESTING} deep")
        if not self.tokens:
            raise PatternError("the pattern ends where an action or a category should come")
        token = self.tokens.pop()
        if token == "(":
            after_bracket = self.tokens.copy()
            inside = self.either(depth + 1)
            if not self.tokens:
                self.tokens = after_bracket  # so that the bracket is what gets marked
                raise PatternError("a “(” is never closed")
            self.tokens.pop()
            return inside
        if token == "!":
            if not is_one_event(part := self.atom(depth + 1)):
                raise PatternError("“!” goes before a single event, such as !CR or !(CR | D)")
            return Not(part)
        if token == ".":
            return Name(None)
        if token[0] in "'\"":
            if len(token) == 1:
                raise PatternError("a quotation mark is never closed")
            return Name(token[1:-1])
        if re.match(r"\w", token):
            return Name(token)
        raise PatternError(
            f"“{token}” stands where an action or a category should; "
            "write a name, then its pace, then its repeat, as in Blocks:fast{3,}"
        )


def _bounds(token: str) -> tuple[int, int | None]:
    if found := _BOUNDS.fullmatch(token.replace(" ", "")):
        least = int(found[1])
        most = int(found[3]) if found[3] else None if found[2] else least
        if most is None or most >= max(least, 1):
            return least, most
    raise PatternError(f"“{token}” is not a repeat; write {{3}}, {{3,}} or {{2,5}}")
