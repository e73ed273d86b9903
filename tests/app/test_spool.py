import os
import time

import pytest

from app.spool import ABANDONED_SECONDS, LIFETIME_SECONDS, Spool, Status
from model.errors import BusyError, SizeError

MIB = 2**20


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path / "spool", 3 * MIB)


def add(spool, secret, state="done", age=0):
    spool.claim(entry := spool.entry(secret), MIB)
    entry.write_status(Status(state=state))
    for path in (*entry.folder.iterdir(), entry.folder):
        os.utime(path, (time.time() - age,) * 2)
    return entry


def test_it_is_private_and_its_names_give_no_secret_away(spool, tmp_path):
    entry = add(spool, "../hush")
    assert entry.folder.parent == tmp_path / "spool"
    assert "hush" not in entry.folder.name
    assert {path.stat().st_mode & 0o777 for path in (entry.folder, entry.folder.parent)} == {0o700}


def test_all_workers_share_its_room_and_only_fetched_files_give_way(spool, tmp_path):
    first, second = add(spool, "a"), add(Spool(tmp_path / "spool", 3 * MIB), "b")
    with pytest.raises(BusyError):
        add(spool, "c")
    second.mark_fetched()
    third = add(spool, "c")
    assert [bool(each.read_status()) for each in (first, second, third)] == [True, False, True]
    with pytest.raises(SizeError):
        spool.claim(spool.entry("d"), 3 * MIB)


def test_what_has_expired_is_gone_and_swept_and_nothing_else_is(spool, tmp_path):
    old, recent = add(spool, "a", age=LIFETIME_SECONDS + 1), add(spool, "b", age=600)
    (other := tmp_path / "spool" / "lost+found").mkdir()
    os.utime(other, (0, 0))
    assert old.read_status() is None
    spool.sweep()
    assert {*other.parent.iterdir()} == {recent.folder, other}


def test_a_job_whose_worker_has_died_becomes_an_error(spool):
    assert add(spool, "a", "translating").read_status().state == "translating"
    assert add(spool, "b", "translating", ABANDONED_SECONDS + 1).read_status().state == "error"
