"""What the accuracy benchmarks share."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path


def git(repo, *args):
    done = subprocess.run(["git", "-C", str(repo), *args], capture_output=True)
    return done.stdout.decode(errors="replace")


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder).resolve()


def clone_into(folder, repo):
    """With no files checked out yet."""
    tree = folder / "tree"
    subprocess.run(["git", "clone", "-qsn", repo, tree], check=True, capture_output=True)
    return tree


def check(repo, folder, *options):
    """The JSON of an offline run whose home, state and cache lie in `folder`."""
    command = [sys.executable, "-m", "verifier", "now", "--offline", "--no-host-checks"]
    command += ["--format=json", f"--repo={repo}", f"--state-dir={tempfile.mkdtemp(dir=folder)}"]
    environment = {**os.environ, "HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    done = subprocess.run([*command, *options], capture_output=True, text=True, env=environment)
    if not done.stdout:
        sys.exit(f"{repo}: {done.stderr}")
    return json.loads(done.stdout)
