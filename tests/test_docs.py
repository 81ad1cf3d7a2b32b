"""The docs name all that the library and the command line have, and nothing else."""

import inspect
import re
from pathlib import Path

import pytest
from typer.main import get_command

import learnmap as lm
from learnmap.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = get_command(app).commands


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", text(page), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def rows(markdown, header=""):
    """Of the tables whose first heading starts so: the pieces of code in each cell."""
    for table in re.findall(rf"^\| {header}.*\n\|-.*\n((?:\|.*\n)+)", markdown, re.MULTILINE):
        for line in table.splitlines():
            yield [re.findall(r"`(.+?)`", cell) for cell in line.split("|")[1:-1]]


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [(one.name, one.kind, one.default) for one in found if one.name != "self"]


def as_written(arguments):
    return parameters(eval(f"lambda {arguments}: None"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_names_exist(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), file
    assert set(re.findall(r"\blm\.(\w+)", text(page))) <= set(dir(lm))


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text("README.md")] == []


def test_the_code_cites_only_pages_that_exist():
    folders = ("assets", "dashboard", "learnmap/api", "learnmap/cli", "pipelines")
    files = [file for one in folders for file in (ROOT / one).rglob("*") if file.suffix in (".py", ".js")]
    cited = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", text(file))}
    assert [page for page in cited if not (ROOT / page).exists()] == []


def test_every_public_name_is_documented_once_and_none_hides_another():
    page = text("docs/api.md")
    entries = [code for row in rows(page, "(?:Call|Class) ") for code in row[0]]
    assert len(entries) == len(set(entries))
    assert sorted({code.removeprefix("lm.").partition("(")[0] for code in entries}) == dir(lm)
    signed = {code.removeprefix("lm.").partition("(")[0] for code in entries if "(" in code}
    assert {name for name in dir(lm) if not inspect.isclass(getattr(lm, name))} <= signed


def test_documented_signatures_are_right():
    page = text("docs/api.md")
    for call in (code for row in rows(page, "Call ") for code in row[0]):
        name, arguments = re.fullmatch(r"lm\.(\w+)\((.*)\)", call).groups()
        keywords = ", ".join(code for row in rows(page, f"Keyword of `lm.{name}`") for code in row[0])
        written, real = as_written(arguments.replace("…", keywords)), parameters(getattr(lm, name))
        assert (sorted(written) == sorted(real)) if keywords else (written == real), call


def test_documented_members_exist_with_their_signatures():
    kind = None
    for classes, members, _ in rows(text("docs/api.md"), "Class "):
        kind = getattr(lm, classes[0].removeprefix("lm.")) if classes else kind
        fields = {*getattr(kind, "__dataclass_fields__", ()), *getattr(kind, "model_fields", ())}
        for member in members:
            name, is_called, arguments = member.removesuffix(")").partition("(")
            assert name in fields or hasattr(kind, name), (kind, member)
            assert inspect.isfunction(getattr(kind, name, None)) == bool(is_called), (kind, member)
            if is_called:
                assert as_written(arguments) == parameters(getattr(kind, name)), (kind, member)


def test_every_command_is_documented():
    assert re.findall(r"^## `learnmap (\w+)`", text("docs/commands.md"), re.MULTILINE) == list(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_just_the_documented_options(name):
    sections = dict(re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", text("docs/commands.md"), re.M | re.S))
    titles = ["Every command", *["Every analysis"] * (name != "open"), f"`learnmap {name}`"]
    written = [code for title in titles for row in rows(sections[title]) for code in row[0]]
    options = [one for one in COMMANDS[name].params if one.param_type_name == "option"]
    assert sorted(code.split()[0] for code in written) == sorted(
        flag for option in options for flag in (*option.opts, *option.secondary_opts)
    )
