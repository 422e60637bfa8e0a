import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from verifier.edit import files, in_place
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
    assert full_at >= 3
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
        assert note.read_bytes() in (OLD, NEW)
        assert not any(problems(state))
        assert note.read_bytes() == OLD
        if done.returncode != -signal.SIGKILL:
            break
    assert done.returncode == 0
    assert kill_at >= 3
    assert list(note.parent.iterdir()) == [note]


KILLED_ONCE_THE_WRITER_RUNS = f"""
import os, signal, subprocess, sys
from pathlib import Path
from verifier.edit.backups import Backups

def communicate(writer, request):
    writer.stdin.write(request[: int(len(request) * float(sys.argv[3]))])
    writer.stdin.flush()
    os.killpg(0, signal.SIGKILL)
subprocess.Popen.communicate = communicate
Backups(Path(sys.argv[1]), "1").rewrite(Path(sys.argv[2]), "deploy.md", {OLD!r}, {NEW!r})
"""


@posix
@pytest.mark.parametrize("note", ["hard-linked"], indirect=True)
@pytest.mark.parametrize(("handed_over", "expected"), [("0.5", OLD), ("1", NEW)])
def test_a_write_in_place_outlives_the_command(note, state, handed_over, expected):
    command = [sys.executable, "-c", KILLED_ONCE_THE_WRITER_RUNS, state, note, handed_over]
    # The writer holds the captured pipes, so this returns when it has ended too.
    done = subprocess.run(command, capture_output=True, start_new_session=True)
    assert (done.returncode, note.read_bytes()) == (-signal.SIGKILL, expected)
    assert not any(problems(state))
    assert note.read_bytes() == OLD


@pytest.mark.parametrize("note", ["hard-linked"], indirect=True)
@pytest.mark.parametrize("full_at", [0, 1])
def test_a_full_disk_leaves_a_note_whole_that_is_written_in_place(note, monkeypatch, full_at):
    calls, real_write = itertools.count(), os.write

    def write(descriptor, data):
        if next(calls) == full_at:
            real_write(descriptor, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_write(descriptor, data)

    monkeypatch.setattr(os, "write", write)
    with pytest.raises(OSError, match="No space"):
        in_place.overwrite(str(note), OLD, NEW, None)
    assert (note.read_bytes(), note.stat().st_mtime_ns) == (OLD, LONG_AGO)


@pytest.mark.parametrize("note", ["alone"], indirect=True)
def test_only_old_backups_of_plain_edits_are_pruned(note, state, monkeypatch):
    def batch(days_ago):
        return f"{datetime.now(UTC) - timedelta(days=days_ago):%Y%m%d}T000000.000000Z"

    def edit(days_ago):
        old = note.read_bytes()
        Backups(state, batch(days_ago)).rewrite(note, "deploy.md", old, old + b".")

    retired = note.with_name("retired.md")
    retired.write_bytes(OLD)
    Backups(state, batch(400)).archive(retired, "retired.md", OLD)
    for days_ago in (300, 200, 100, 80, 70):
        edit(days_ago)
    first_format = state / "backups" / batch(300) / "0001.json"
    entry = json.loads(first_format.read_text())
    del entry["expires"]
    first_format.write_text(json.dumps(entry))
    monkeypatch.setattr("verifier.edit.backups._BATCHES_KEPT", 2)
    edit(0)
    kept = sorted(each.name for each in (state / "backups").iterdir())
    assert kept == [batch(days_ago) for days_ago in (400, 300, 80, 70, 0)]
