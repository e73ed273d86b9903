import shutil
import sys

import pytest

from app.server import scratch


@pytest.mark.skipif(sys.platform == "win32", reason="only where folders can be locked")
def test_what_a_killed_service_left_is_removed_and_a_living_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with scratch.scratch_folder() as living:
        shutil.copytree(living, f"{living}-killed")  # The same files, and no lock.
        with scratch.scratch_folder() as new:
            assert {*tmp_path.iterdir()} == {living, new}
    assert not [*tmp_path.iterdir()]
