import os
import shutil

import pytest
from web_support import mentions

from verifier.engine.readings import ask_world
from verifier.kinds.tool import find as tools
from verifier.model import Claim, Form, Kind, Stance
from verifier.reading.fields import PathFields
from verifier.resolve import host

posix_only = pytest.mark.skipif(os.name == "nt", reason="uses POSIX paths and modes")
SAID = "`frobctl` is installed."


def install(folder):
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "frobctl"
    program.write_text(f"#!/bin/sh\ntouch {folder}/ran\n")
    program.chmod(0o755)
    return program


@pytest.fixture
def check_tool(memory, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/shell-only:/usr/bin:/bin")
    return lambda text=SAID: memory.check(tools, text)[0]


@pytest.fixture
def check_path(memory):
    def check(path, sentence="", stance=Stance.CURRENT):
        memory.write("note.md", sentence)
        claim = Claim(
            Kind.PATH,
            str(memory.folder / "note.md"),
            1,
            1,
            path,
            path,
            PathFields(),
            "host-path",
            Form.MARKED,
            sentence,
            stance,
        )
        return ask_world([claim], memory.context())[0]

    return check


@posix_only
def test_a_tool_is_suspect_then_fresh_then_stale_and_never_run(check_tool, tmp_path):
    assert check_tool().verdict == "suspect"
    program = install(tmp_path / "shell-only")
    assert check_tool().found_at == str(program)
    program.unlink()
    assert check_tool().verdict == check_tool().verdict == "stale"
    assert not (program.parent / "ran").exists()


@posix_only
def test_a_short_path_raises_no_alarm(check_tool, tmp_path, home, monkeypatch):
    install(tmp_path / "shell-only")
    check_tool()
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert check_tool().verdict == "fresh"
    assert check_tool("`quuxctl` is installed.").reason == "short-path"
    shutil.rmtree(tmp_path / "shell-only")
    assert check_tool().reason == "short-path"
    program = install(home / ".cargo/bin")
    assert check_tool().verdict == "fresh"
    program.unlink()
    assert check_tool().verdict == "stale"


@posix_only
def test_a_tool_is_looked_for_where_the_note_puts_it(check_tool, home):
    install(home / "kit")
    assert check_tool("`frobctl` is installed at `~/kit/frobctl`.").verdict == "fresh"


@pytest.mark.parametrize(
    "text",
    [
        "`frobctl` is installed on the build server.",
        "`frobctl` is installed via pip.",
        "FrobStudio is installed.",
    ],
)
def test_what_may_be_no_local_program_is_unknown(check_tool, text):
    assert mentions(tools, text)
    assert check_tool(text).verdict == "unknown"


def test_a_path_is_stale_only_after_it_was_seen(check_path, home):
    assert check_path("~/bin/frobctl").verdict == "unknown"
    assert check_path("~/bin/frobctl", "It is installed at ~/bin/frobctl").verdict == "suspect"
    program = install(home / "bin")
    assert check_path("$HOME/bin/frobctl").verdict == "fresh"
    program.unlink()
    assert check_path("~/bin/frobctl").verdict == "stale"
    assert check_path("~/bin/frobctl", stance=Stance.DOUBTFUL).verdict == "suspect"
    assert check_path("~/bin/frobctl", stance=Stance.HISTORY).verdict == "ignored"
    assert check_path("~/bin/frobctl", "On the staging server").verdict == "unknown"


def test_another_machine_or_an_unmounted_disk_proves_nothing(check_path, home, monkeypatch):
    program = install(home / "bin")
    check_path(str(program))
    program.unlink()
    with monkeypatch.context() as patch:
        patch.setattr("platform.node", lambda: "another")
        assert check_path(str(program)).verdict == "unknown"
    monkeypatch.setattr("os.path.ismount", lambda path: False)
    assert check_path(str(program)).reason == "unmounted"


def test_files_that_come_and_go(check_path, home):
    (home / "app.pid").touch()
    assert check_path("~/app.pid").verdict == "fresh"
    (home / "app.pid").unlink()
    assert check_path("~/app.pid").verdict == "unknown"


def test_without_host_checks_only_mapped_paths_are_looked_at(check_path, check_tool, memory, home):
    install(home / "bin")
    memory.configure(host_checks=False, path_map=(("/Users/ann", home),))
    assert check_path("~/bin/frobctl").reason == check_tool().reason == "no-host-checks"
    assert check_path("/Users/anne/bin/frobctl").reason == "no-host-checks"
    assert check_path("/Users/ann/../x").reason == "no-host-checks"
    assert not memory.recall.observations
    assert check_path("/Users/ann/bin/frobctl").verdict == "fresh"


@posix_only
def test_odd_paths_neither_hang_nor_fail(check_path, home):
    os.mkfifo(home / "pipe")
    (home / "loop").symlink_to(home / "loop")
    assert check_path("~/pipe").verdict == "fresh"
    for path in ("~/loop", "~/a\0b", "~/" + "x" * 5000, "~/*.conf", "C:\\Tools\\a.exe"):
        assert check_path(path).verdict == "unknown"


def test_network_shares_are_recognised():
    assert host.is_on_network("//files/share/a")
    assert host.is_on_network("/usr/../net/files/a")
    assert not host.is_on_network("/network-tools/a")
