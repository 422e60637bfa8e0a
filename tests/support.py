"""Real repositories and the real command, for tests."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

COMMAND = [sys.executable, "-m", "verifier"]


def cli(*args, cwd=None, **options):
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **options,
    )


class GitRepo:
    """Commits are a day apart, starting a month ago."""

    def __init__(self, root, *init_options):
        self.root = root
        self.clock = datetime.now(UTC).replace(microsecond=0) - timedelta(days=30)
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main", *init_options)

    def git(self, *args):
        env = dict(os.environ)
        for role in ("AUTHOR", "COMMITTER"):
            env[f"GIT_{role}_NAME"] = "Test"
            env[f"GIT_{role}_EMAIL"] = "test@example.invalid"
            env[f"GIT_{role}_DATE"] = self.clock.isoformat()
        done = subprocess.run(
            ["git", *args], cwd=self.root, env=env, capture_output=True, text=True, check=True
        )
        return done.stdout.strip()

    def write(self, files):
        """Write each file as of the repository's clock; None deletes it."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                for folder in path.parents:
                    if any(folder.iterdir()):
                        break
                    folder.rmdir()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            os.utime(path, (self.clock.timestamp(),) * 2)

    def commit(self, subject, files=None):
        self.clock += timedelta(days=1)
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def now(self, *args):
        """The JSON document of an offline `verify-memory now`."""
        done = cli("now", "--offline", "--format", "json", *args, cwd=self.root)
        assert done.returncode in (0, 1, 3), done.stderr
        return json.loads(done.stdout)
