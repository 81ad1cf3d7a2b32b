"""Every public name explains itself in `help()`, and the examples there run."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import learnmap as lm

# A sentence opens with a command, or has one of these verbs in its main clause. Add a verb when you need it.
COMMANDS = """
Add Align Ask Build Call Check Choose Climb Cluster
Compare Compile Compute Convert Correlate Count Cross Cut Deal Decode
Describe Draw Drive Estimate Find Fit Follow Give Group Keep Label Learn Let List Load Make Measure Name
Pack Parse Predict Propose Raise Rank Read Rename Reorder Repeat Replace Return Route Run Save Say Score
Select Send Set Show Simulate Sort Space Split Swap Tabulate
Take Tell Test Turn Untangle Use Write
""".split()  # noqa: SIM905
VERBS = """
are become becomes can checks compares counts describes draws ended follows get gets give gives has have
hold holds is keep keeps labels lists makes may means merges names ranks records reports say says sets show
shows takes tells tests turns
""".split()  # noqa: SIM905
WITH_EXAMPLES = (
    "read_log",
    "sequences",
    "Sequences",
    "markov",
    "compare",
    "fit",
    "clusters",
    "hidden_states",
)
MANUAL = (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8")


def documented_members(name):
    """Those in the class's row of the manual, and in the rows that continue it."""
    rows = re.search(rf"^\| `lm\.{name}` \|.*(\n\| \|.*)*", MANUAL, re.MULTILINE)
    return set(re.findall(r"`(\w+)[`(]", rows[0])) if rows else set()


def opens_with_a_sentence(docstring):
    opening = " ".join((docstring or "").split("\n\n")[0].split())
    main_clause = re.split(r"[.:;] | (?:that|which|who|whose|whom|where|when|if) ", opening)[0].split()
    has_verb = bool(main_clause) and (
        main_clause[0].rstrip(",") in COMMANDS or bool(set(main_clause[1:]) & set(VERBS))
    )
    return has_verb and opening.endswith(".") and main_clause[0] not in ("Of", "As", "What", "Whether", "How")


def public():
    """Each name of the library, and each method and property of its classes that the manual lists."""
    for name in dir(lm):
        if callable(found := getattr(lm, name)):
            yield name, found
        for member in documented_members(name) & set(dir(found)) if inspect.isclass(found) else ():
            value = inspect.getattr_static(found, member)
            function = getattr(value, "fget", None) or getattr(value, "func", value)
            if inspect.isfunction(function) and function.__module__.startswith("learnmap"):
                yield f"{name}.{member}", value


@pytest.mark.parametrize(
    "fragment",
    [None, "Of completed settings.", "The learners who are left out.", "Fit(model: Model)", "What it holds."],
)
def test_a_fragment_is_no_sentence(fragment):
    assert not opens_with_a_sentence(fragment)


def test_every_public_docstring_opens_with_a_whole_sentence():
    assert sorted({name for name, found in public() if not opens_with_a_sentence(found.__doc__)}) == []


@pytest.mark.usefixtures("compiled_engine")
def test_the_main_names_have_examples_and_all_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {name: found.__doc__ for name, found in public() if ">>>" in (found.__doc__ or "")}
    assert set(WITH_EXAMPLES) <= set(texts)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    examples = (doctest.DocTestParser().get_doctest(text, {}, name, None, 0) for name, text in texts.items())
    assert [one.name for one in examples if runner.run(one).failed] == []
