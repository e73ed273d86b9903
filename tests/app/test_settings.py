"""The defaults of `luong serve`, and the forms that its settings accept."""

import os
import subprocess
import sys
from types import SimpleNamespace

import proclimits
import pytest

from app.settings import Settings, load_settings
from model.errors import SetupError
from tests.commands import environment


def test_workers_follow_the_cores_that_are_allowed():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        "import app.settings as s; print(s.Settings().workers)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=environment()) == b"1\n"


@pytest.mark.parametrize(
    ("quota", "mebibytes", "workers"),
    [(None, None, 8), (2.5, None, 2), (0.5, None, 1), (None, 1200, 3), (4, 256, 1)],
)
def test_workers_follow_a_containers_limits(monkeypatch, quota, mebibytes, workers):
    memory = mebibytes and SimpleNamespace(limit=mebibytes * 2**20)
    monkeypatch.delenv("LUONG_WORKERS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: quota)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: memory)
    assert Settings().workers == workers


def test_origins_are_written_as_a_browser_sends_them():
    origins = Settings(
        cors_origin="HTTPS://A.org:443/, http://a.org:80, http://a.org:443"
    ).cors_origin
    assert origins == ["https://a.org", "http://a.org", "http://a.org:443"]


@pytest.mark.parametrize(("path", "prefix"), [("/", ""), ("mt/", "/mt"), ("/a/.b", "/a/.b")])
def test_a_root_path_gets_one_leading_slash(path, prefix):
    assert Settings(root_path=path).root_path == prefix


@pytest.mark.parametrize("path", ["/a/../b", "/a//b", "/a b", "/\u00e4", "/."])
def test_a_root_path_that_a_url_would_alter_is_refused(path):
    with pytest.raises(SetupError, match="--root-path"):
        load_settings({"root_path": path})
