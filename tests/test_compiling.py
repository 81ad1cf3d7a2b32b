import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
KERNEL = """
from learnmap.pipelines.compiling import compiled
print(compiled()(lambda number: number + 1)(1))
"""


def test_a_kernel_runs_where_numba_has_no_folder_for_its_cache(tmp_path):
    (script := tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "LEARNMAP_DATA"], os.devnull)
    environment = os.environ | nowhere | {"PYTHONPATH": str(ROOT)}
    assert subprocess.check_output([sys.executable, script], env=environment, text=True) == "2\n"


def test_every_cached_kernel_has_that_fallback():
    folders = ("pipelines", "dashboard", "learnmap/api", "learnmap/cli")
    texts = {file: file.read_text(encoding="utf-8") for one in folders for file in (ROOT / one).rglob("*.py")}
    assert [file for file, text in texts.items() if "cache=True" in text] == [ROOT / "pipelines/compiling.py"]
