"""Each documented set-up, in a mount namespace with a read-only root and no temporary folder.

The commands come from the docs and the samples, and the environment from the Dockerfile.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from support import GitRepo

SOURCE = Path(__file__).parents[2]
DOCKERFILE = (SOURCE / "Dockerfile").read_text().replace("\\\n", " ")
ON_HOST = "/home/dev/src/shop"
MODULES = 600
UNSHARE = ["unshare", "--map-root-user", "--mount"]

pytestmark = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode != 0,
    reason="needs user and mount namespaces",
)


class Image:
    """This machine's programs under a root that is laid out as the Dockerfile's."""

    def __init__(self, root):
        self.root = root
        for folder in ("repo", "state", "tmp", "dev", "var/lib", "var/tmp", "home/verifier"):
            (root / folder).mkdir(parents=True)
        (root / "var/lib/verify-memory").symlink_to("/state")
        self._program("opt/verify-memory/bin/verify-memory", 'exec {} -P -m verifier "$@"')
        self._program(
            "image/verify-memory", (SOURCE / "scripts/container-entrypoint.sh").read_text()
        )
        pairs = re.search(r"(?m)^ENV (.*)", DOCKERFILE)[1].split()
        path = f"PATH=/image:{os.environ['PATH']}"
        self.environment = [*pairs, path, f"PYTHONPATH={SOURCE}"]
        folders = ["/usr", "/bin", "/lib", "/lib64", sys.prefix, sys.base_prefix, SOURCE, *sys.path]
        self.mounts = {str(f): (f, "ro") for f in folders if os.path.isabs(f) and os.path.isdir(f)}

    def _program(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True)
        path.write_text("#!/bin/sh\n" + text.replace("{}", shlex.quote(sys.executable)))
        path.chmod(0o755)

    def command(self, *words):
        steps = [["mount", "--bind", self.root, self.root]]
        steps.append(["mount", "--rbind", "/dev", self.root / "dev"])
        for inside, (outside, access) in sorted(self.mounts.items()):
            place = self.root / inside.lstrip("/")
            place.mkdir(parents=True, exist_ok=True)
            steps.append(["mount", "--rbind", outside, place])
            steps.append(["mount", "-o", f"remount,bind,{access}", place])
        steps.append(["mount", "-o", "remount,bind,ro", self.root])
        enter = ["exec", "unshare", "--root", self.root, "--wd", "/repo", "env", "-i"]
        steps.append([*enter, *self.environment, *words])
        return [*UNSHARE, "sh", "-ec", "\n".join(shlex.join(map(str, step)) for step in steps)]

    def run(self, *words):
        return subprocess.run(self.command(*words), capture_output=True, text=True, timeout=600)

    def is_healthy(self):
        check = json.loads(re.search(r"(?m)^HEALTHCHECK .* CMD (.*)", DOCKERFILE)[1])
        return self.run(*check).returncode == 0


@pytest.fixture
def image(tmp_path):
    image = Image(tmp_path / "root")
    (tmp_path / "state").mkdir()
    image.mounts["/state"] = (tmp_path / "state", "rw")
    writes = image.run("sh", "-c", "touch /tmp/a || touch /var/tmp/a || touch ~/a || echo refused")
    assert writes.stdout == "refused\n", writes.stderr
    return image


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A repository in which every module has changed, and two claims have broken."""

    def modules(verb):
        body = "def {0}_order_{1}_{2}(cart):\n    return cart.total_{1}_{2}\n\n\n"
        return {
            f"shop/part{n % 20}/orders{n}.py": "".join(body.format(verb, n, i) for i in range(20))
            for n in range(MODULES)
        }

    repo = GitRepo(tmp_path_factory.mktemp("large") / "shop")
    note = "Deploy with `scripts/deploy.sh`.\n\nOrders go through `place_order_7_3()`.\n"
    repo.commit("Start", modules("place") | {"scripts/deploy.sh": "echo go\n", "CLAUDE.md": note})
    moved = {"scripts/deploy.sh": None, "ops/deploy.sh": "echo go\n"}
    repo.commit("Reorganise", modules("submit") | moved)
    return repo


def documented_commands():
    page = (SOURCE / "docs/container.md").read_text().replace("\\\n", " ")
    page = page.replace("$HOME", "/home/dev")
    start = re.search(r"(?m)^docker run .* verify-memory (daemon .*)", page)[1]
    report = re.search(r"(?m)^docker exec verify-memory (.*)", page)[1]
    return shlex.split(start), shlex.split(report)


def compose_command():
    service = yaml.safe_load((SOURCE / "config/compose.yaml").read_text())["services"]
    return [re.sub(r"\$\{REPO.*\}", ON_HOST, word) for word in service["verify-memory"]["command"]]


@pytest.mark.parametrize(
    "start", [documented_commands()[0], compose_command()], ids=["run", "compose"]
)
def test_the_daemon(image, large, tmp_path, start):
    memory = tmp_path / "projects" / ON_HOST.replace("/", "-") / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text(f"Orders are in `{ON_HOST}/shop/part1/orders1.py`.\n")
    image.mounts |= {"/repo": (large.root, "ro"), "/claude/projects": (tmp_path / "projects", "ro")}
    command = image.command("verify-memory", *start)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            outcome = next(line for line in daemon.stderr if re.search(" (checked|error) ", line))
        finally:
            daemon.terminate()
    assert "2 stale in 1 of 2 notes" in outcome and "1 fresh" in outcome
    assert daemon.returncode == 0 and image.is_healthy()
    assert "moved to ops/deploy.sh" in image.run(*documented_commands()[1]).stdout

    image.mounts["/state"] = (tmp_path / "state", "ro")
    assert not image.is_healthy()


def test_the_cronjob(image, large, tmp_path):
    settings, _, job = yaml.safe_load_all((SOURCE / "config/cronjob.yaml").read_text())
    pod = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    for name in ("settings", "mirrors"):
        (tmp_path / name).mkdir()
    for name, text in settings["data"].items():
        (tmp_path / "settings" / name).write_text(re.sub(r"https://\S+", "file:///origin", text))
    image.mounts |= {
        "/etc/verify-memory": (tmp_path / "settings", "ro"),
        "/mirrors": (tmp_path / "mirrors", "rw"),
        "/origin": (large.root, "ro"),
    }
    for news in (4, 0):
        assert image.run(*pod["initContainers"][0]["command"]).stderr == ""
        done = image.run("verify-memory", *pod["containers"][0]["args"])
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        assert done.stdout.count("  stale ") == news


def test_a_large_record_of_format_1_is_upgraded(image, tmp_path):
    """SQLite wants a temporary folder once its work outgrows 2 MB."""
    folder = shutil.copytree(SOURCE / "tests/record/format-1", tmp_path / "state/shop-e7c7ea0b")
    with closing(sqlite3.connect(folder / "record.sqlite")) as record, record:
        copies = ((f"note{n}.md",) for n in range(10_000))
        record.executemany("INSERT INTO notes SELECT ?, value, checksum FROM notes LIMIT 1", copies)
    assert (folder / "record.sqlite").stat().st_size > 4_000_000
    done = image.run("verify-memory", "log", "--all")
    assert (done.returncode, done.stderr) == (0, "")
    assert "scripts/seed.sh" in done.stdout
