import errno
import os

import pytest

import learnmap as lm
from learnmap.cli import main
from learnmap.pipelines.disk import write_file, write_folder

LOG = "student,step,action\n" + "".join(f"s{at % 3},{at},{'ab'[at % 2]}\n" for at in range(12))


def test_no_output_replaces_a_file_that_was_read(tmp_path):
    (log := tmp_path / "actions.csv").write_text(LOG)
    (tmp_path / "soft.xes").symlink_to(log)
    (tmp_path / "hard.svg").hardlink_to(log)
    sessions = lm.read_log(log).sessions()
    for save in (
        lambda: lm.save_xes(sessions, tmp_path / "soft.xes"),
        lambda: lm.markov(sessions).save(tmp_path / "hard.svg"),
        lambda: write_folder(tmp_path, {"first.csv": b"", "actions.csv": b""}),
    ):
        with pytest.raises(lm.LearnmapError, match="would replace"):
            save()
    assert log.read_text() == LOG
    assert not (tmp_path / "first.csv").exists()


def test_a_command_keeps_its_coding_file(tmp_path, capsys):
    (log := tmp_path / "log.csv").write_text(LOG)
    (coding := tmp_path / "coding.toml").write_text("collapse_repeats = true")
    with pytest.raises(SystemExit):
        main(["fit", str(log), "--coding", str(coding), "-o", str(coding)])
    assert "would replace" in capsys.readouterr().err
    assert coding.read_text() == "collapse_repeats = true"


def test_a_program_may_write_again_what_it_wrote_and_read_back(tmp_path):
    for _ in range(2):
        write_file(tmp_path / "made.csv", LOG.encode())
        assert len(lm.read_log(tmp_path / "made.csv").events) == 12


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "report.html").write_text("old")
    path.chmod(0o600)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(lm.LearnmapError, match="No space left"):
            write_file(path, b"new")
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]
    write_file(path, b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
