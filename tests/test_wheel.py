import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("assets", "dashboard", "pipelines")
USE = """
import sys
sys.path.insert(1, sys.argv[1])
import learnmap as lm, pipelines
from learnmap.dashboard import app
assert pipelines.OWNER == "the user"
assert app.__file__.startswith(sys.argv[1]), app.__file__
lm.markov(lm.demo_course().sessions()).save("map.pdf")
assert app.create_app().server.test_client().get("/assets/host.js").status_code == 200
"""


@pytest.fixture
def clone_without_links(tmp_path):
    """The project as Git on Windows checks it out."""
    clone = tmp_path / "clone"
    for folder in ("learnmap", *FOLDERS):
        shutil.copytree(
            ROOT / folder, clone / folder, symlinks=True, ignore=shutil.ignore_patterns("*.nbc", "*.nbi")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    for folder in FOLDERS:
        (clone / "learnmap" / folder).unlink()
        (clone / "learnmap" / folder).write_text(f"../{folder}")
    return clone


def unpacked_wheel(source, folder):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
        return sorted(name for name in wheel.namelist() if ".dist-info/" not in name)


def use_beside_own_modules(site, tmp_path):
    study = tmp_path / "study"
    study.mkdir()
    for folder in FOLDERS:
        (study / f"{folder}.py").write_text("OWNER = 'the user'")
    subprocess.run([sys.executable, "-c", USE, site], cwd=study, check=True)
    assert (study / "map.pdf").read_bytes().startswith(b"%PDF")


def test_the_wheel_installs_one_name_and_works_outside_the_checkout(tmp_path, clone_without_links):
    shipped = unpacked_wheel(ROOT, tmp_path / "linked")
    assert {name.partition("/")[0] for name in shipped} == {"learnmap"}
    files = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.*")]
    wanted = {f"learnmap/{path.relative_to(ROOT)}" for path in files if "__pycache__" not in path.parts}
    assert wanted <= set(shipped)
    assert unpacked_wheel(clone_without_links, tmp_path / "unlinked") == shipped
    use_beside_own_modules(tmp_path / "linked/site", tmp_path)


def test_a_clone_without_links_runs_in_place(tmp_path, clone_without_links):
    use_beside_own_modules(clone_without_links, tmp_path)
