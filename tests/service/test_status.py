"""`status` after a run that its record could not take."""

import subprocess

import pytest
from support import COMMAND, cli

from verifier.audit.lock import locked


def test_a_full_disk_fails_the_status_until_a_run_is_recorded(shop):
    resource = pytest.importorskip("resource")
    shop.now()
    shop.break_note()
    done = subprocess.run(
        [*COMMAND, "now", "--offline"],
        cwd=shop.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert done.returncode == 3
    status = cli("status", cwd=shop.root)
    assert status.returncode == 1 and "was not recorded" in status.stdout
    shop.now()
    assert cli("status", cwd=shop.root).returncode == 0


def test_the_status_names_the_cause(shop, home, configure):
    configure("lock_wait_seconds = 0")
    shop.now()
    [record] = home.glob(".state/verify-memory/*/record.sqlite")
    with locked(record.parent / ".lock", 1):
        shop.now()
    status = cli("status", cwd=shop.root)
    assert status.returncode == 1 and "another run still holds" in status.stdout
