"""Whatever is typed as rules gets labels or a refusal, and a refusal says where."""

import re
from random import Random

import pytest

import learnmap as lm
from learnmap.pipelines.activity.places import place_of_error
from learnmap.pipelines.activity.syntax import QUALIFIERS
from tests.activity.logs import written

SHIPPED = lm.rules_text("robot")
SESSION = written("SA BA +70 BU BR CR D VS VE +400 SR CR")
PIECES = [
    *"()|!.?*+{}[]\"',:=#\n\\ ",
    *(f":{one}" for one in QUALIFIERS),
    *[
        "CR",
        "Blocks",
        "{0}",
        "{0,}",
        "{64}",
        "{2,1}",
        "[[rule]]",
        '"""',
        "\0",
        "é",
        "٣",
        "\ud800",
        "9" * 5_000,
    ],
    *[
        '"99999999999999h"',
        '"1ns"',
        '"nan"',
        '"none"',
        '"-1s"',
        "inf",
        "-1",
        "1e400",
        "true",
        "1979-05-27",
        "[]",
    ],
]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ('pattern = "CR:passed"', 'pattern = "CR:past"', ":past"),
        ('pattern = "CR Dialogue+"', 'pattern = "CR (Dialogue+"', "("),
        ('pattern = "CR Dialogue+"', 'pattern = "CR Dialog+"', "Dialog"),
        ("(SA (CR | D)*)?", "(SA (CR | D)*){3,1}", "{3,1}"),
        ('within = "15s"', 'within = "soon"', "within"),
        ('within = "15s"', 'withn = "15s"', "withn"),
        ('within = "15s"', "within = 15s", "s"),
        ("max = 8", "max = 80", "max"),
    ],
)
def test_the_place_of_an_error(old, new, marked):
    text = SHIPPED.replace(old, new)
    with pytest.raises(lm.LearnmapError) as refused:
        lm.label(SESSION, lm.parse_rules(text))
    line, column, length = place_of_error(text, refused.value)
    assert line == SHIPPED[: SHIPPED.index(old)].count("\n") + 1
    assert text.split("\n")[line - 1][column : column + length] == marked


def test_half_a_character_is_refused():
    with pytest.raises(lm.LearnmapError, match="Line"):
        lm.parse_rules(SHIPPED.replace('"CR:passed"', '"\ud800"'))


def mutated(random):
    rules = SHIPPED.split("[[rule]]")
    parts = re.split(r'("[^"\n]*"|\W)', "[[rule]]".join([rules[0], *random.sample(rules[1:], 2)]))
    for _ in range(random.randint(1, 3)):
        at, pieces = random.randrange(len(parts)), random.choices(PIECES, k=random.randint(0, 6))
        is_text = parts[at].startswith('"') and random.random() < 0.7
        parts[at] = f'"{"".join(pieces)}"' if is_text else "".join(pieces[:1])
    return "".join(parts)


def test_damaged_rules_get_labels_or_a_refusal():
    random, refusals, rounds = Random(0), 0, 500
    for text in (mutated(random) for _ in range(rounds)):
        try:
            assert len(lm.label(SESSION, lm.parse_rules(text)).codes) == 10
        except lm.LearnmapError as error:
            refusals += 1
            place = place_of_error(text, error)
            assert place is None or 1 <= place.line <= text.count("\n") + 1
    assert 0 < refusals < rounds
