import errno
import itertools
import os
import signal
import subprocess
import sys

import pytest

from verifier.edit import files
from verifier.edit.backups import Backups, undo_last
from verifier.edit.files import EditRefusedError

OLD = b"Run `scripts/deploy.sh`.\r\nThen wait.\r\n"
NEW = b"Run `tools/ops/deploy.sh`.\r\nThen wait.\r\n"
LONG_AGO = 1_700_000_000_123_456_700
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and signals")


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state" / "shop"


@pytest.fixture(params=["alone", "hard-linked"])
def note(request, tmp_path):
    path = tmp_path / "memory" / "deploy.md"
    path.parent.mkdir()
    path.write_bytes(OLD)
    path.chmod(0o640)
    os.utime(path, ns=(LONG_AGO, LONG_AGO))
    if request.param == "hard-linked":
        os.link(path, tmp_path / "twin.md")
    return path


def facts(path):
    status = path.stat()
    return status.st_mode, status.st_mtime_ns, status.st_nlink, status.st_uid


def problems(state):
    return [undone.problem for undone in undo_last([state])]


@pytest.mark.parametrize("new", [NEW, b"Run `a.sh`.\r\nThen wait.\r\n"])
def test_only_the_bytes_change_and_undo_restores_them(note, state, new):
    before = facts(note)
    Backups(state, "1").rewrite(note, "deploy.md", OLD, new)
    assert (note.read_bytes(), facts(note)) == (new, before)
    assert problems(state) == [None]
    assert (note.read_bytes(), facts(note)) == (OLD, before)
    assert list(note.parent.iterdir()) == [note]
    assert problems(state) == []


@posix
def test_another_users_note_keeps_its_owner(note, state):
    if os.geteuid() != 0:
        pytest.skip("only root can hand a file to someone else")
    os.chown(note, 1234, 1234)
    Backups(state, "1").rewrite(note, "deploy.md", OLD, NEW)
    assert (note.stat().st_uid, note.stat().st_gid, note.read_bytes()) == (1234, 1234, NEW)


def test_a_read_only_note_is_refused(note, state):
    note.chmod(0o444)
    with pytest.raises(EditRefusedError, match="read-only"):
        Backups(state, "1").rewrite(note, "deploy.md", OLD, NEW)
    assert note.read_bytes() == OLD


def test_a_note_edited_at_the_last_moment_is_refused(note, state):
    note.write_bytes(b"Just typed")
    with pytest.raises(EditRefusedError, match="changed since"):
        Backups(state, "1").rewrite(note, "deploy.md", OLD, NEW)
    assert note.read_bytes() == b"Just typed"
    assert problems(state) == []


def test_undo_leaves_a_later_edit_and_tries_again_once_it_is_gone(note, state):
    Backups(state, "1").rewrite(note, "deploy.md", OLD, NEW)
    note.write_bytes(NEW + b"More.")
    [problem] = problems(state)
    assert "edited since" in problem
    assert note.read_bytes() == NEW + b"More."
    assert problems(state) == []
    note.write_bytes(NEW)
    assert problems(state) == [None]
    assert note.read_bytes() == OLD


def test_each_undo_takes_back_one_batch(note, state):
    Backups(state, "1").rewrite(note, "deploy.md", OLD, NEW)
    Backups(state, "2").archive(note, "deploy.md", NEW)
    assert not note.exists()
    assert problems(state) == [None]
    assert (note.read_bytes(), note.stat().st_mtime_ns) == (NEW, LONG_AGO)
    assert problems(state) == [None]
    assert note.read_bytes() == OLD


def test_a_disk_that_fills_at_any_write_leaves_a_whole_note(note, state, monkeypatch):
    real_write = os.write
    for full_at in itertools.count():
        calls = itertools.count()

        def write(descriptor, data, calls=calls, full_at=full_at):
            if next(calls) == full_at:
                real_write(descriptor, data[: len(data) // 2])
                raise OSError(errno.ENOSPC, "No space left on device")
            return real_write(descriptor, data)

        monkeypatch.setattr(files.os, "write", write)
        try:
            Backups(state, "1").rewrite(note, "deploy.md", OLD, NEW)
        except OSError:
            assert (note.read_bytes(), note.stat().st_mtime_ns) == (OLD, LONG_AGO)
            assert list(note.parent.iterdir()) == [note]
        else:
            break
    assert full_at >= 4
    assert problems(state) == [None]
    assert note.read_bytes() == OLD


KILLED_AT_A_WRITE = f"""
import itertools, os, signal, sys
from pathlib import Path
from verifier.edit.backups import Backups

calls, real_write = itertools.count(), os.write
def write(descriptor, data):
    if next(calls) == int(sys.argv[3]):
        real_write(descriptor, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    return real_write(descriptor, data)
os.write = write
Backups(Path(sys.argv[1]), "1").rewrite(Path(sys.argv[2]), "deploy.md", {OLD!r}, {NEW!r})
"""


@posix
def test_a_kill_at_any_write_can_be_undone(note, state):
    for kill_at in itertools.count():
        done = subprocess.run([sys.executable, "-c", KILLED_AT_A_WRITE, state, note, str(kill_at)])
        if note.stat().st_nlink == 1:
            assert note.read_bytes() in (OLD, NEW)
        assert not any(problems(state))
        assert note.read_bytes() == OLD
        if done.returncode != -signal.SIGKILL:
            break
    assert done.returncode == 0
    assert kill_at >= 4
    assert list(note.parent.iterdir()) == [note]
