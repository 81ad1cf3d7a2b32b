import pytest
from flask import g

from learnmap.dashboard.analyses import job_of
from learnmap.dashboard.hosting.memory import host_megabytes
from learnmap.dashboard.scope import Scope
from learnmap.dashboard.settings import read_settings
from learnmap.pipelines.analyses.patterns import PATTERNS


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": "536870912"}),
        (
            "0::/system.slice/a.service",
            {"system.slice/a.service/memory.max": "max", "system.slice/memory.max": "536870912"},
        ),
        ("5:cpu:/other\n4:memory:/docker/abc\n0::/", {"memory/memory.limit_in_bytes": "536870912\n"}),
        (
            "4:memory:/a",
            {"memory/memory.limit_in_bytes": str(2**63), "memory/a/memory.limit_in_bytes": "536870912"},
        ),
    ],
    ids=["container", "systemd", "old container", "old systemd"],
)
def test_the_limit_of_a_container_or_a_unit_is_found(tmp_path, groups, files):
    assert host_megabytes(tmp_path) > 536
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": groups}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert host_megabytes(tmp_path) == 536


def test_a_limit_that_is_set_wins_over_the_one_from_memory():
    small, large = read_settings(host_mb=512, upload_mb=30), read_settings(host_mb=8_000)
    assert (small.web_processes, small.upload_mb, small.is_small) == (1, 30, True)
    assert (large.web_processes, large.upload_mb, large.is_small) == (2, 50, False)
    with pytest.raises(ValueError, match="Check LEARNMAP_HOST_MB"):
        read_settings(host_mb="much")


@pytest.mark.parametrize(
    ("limit", "words"), [({"host_mb": 512}, "more memory"), ({"total_mb": 1e-7}, "is full")]
)
def test_a_job_that_could_not_end_well_is_refused_before_it_runs(restart, limit, words):
    with restart(hosted=True, **limit).server.app_context(), pytest.raises(ValueError, match=words):
        g.visitor = "first"
        job_of(Scope("?project=camp"), PATTERNS).start()
