import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest
from support import GitRepo, cli

from verifier.cli.main import main
from verifier.model import UsageError
from verifier.service.schedule import Cron, Every
from verifier.service.timers import cron, launchd, schtasks, systemd
from verifier.service.timers.job import Job

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in tools are scripts")
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")

SAMPLES = Path(__file__).parents[2] / "config"
AWKWARD = "my 100% $HOME 'a\" b\\%c\\\\d #é&<"
OTHERS = b"MAILTO=me\n\n# caf\xe9\n5 4 * * * verify-memory now  \n"

TOOLS = {
    "crontab": """
        [ -e "$0.broken" ] && { echo "permission denied" >&2; exit 1; }
        [ "$1" = - ] && exec cat >"$0.table"
        cat "$0.table" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; }""",
    "systemctl": """[ -e "$0.broken" ] && { echo "no bus" >&2; exit 1; }; exit 0""",
    "launchctl": "",
    "schtasks": """
        [ "$1" = /Create ] && cp "$5" "$0.xml" && printf '"%s","N/A"\\n' "$3" >>"$0.tasks"
        [ "$1" = /Query ] && cat "$0.tasks"; exit 0""",
}


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """Stand-ins for the schedulers' tools, so that no test touches the real ones."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name, body in TOOLS.items():
        (folder / name).write_text(f'#!/bin/sh\nprintf "%s\\n" "$*" >>"$0.calls"\n{body}\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(tmp_path)
    return folder


def job(schedule):
    return Job("verify-memory", ("/bin/echo", AWKWARD), {"PLACE": AWKWARD}, schedule)


def as_cron_would(line):
    command = line.split(None, 5)[5]
    assert not re.search(r"(?<!\\)%", command), "cron ends the command at a bare %"
    shell = ["/bin/sh", "-c", command.replace("\\%", "%")]
    bare = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin"}
    return subprocess.run(shell, env=bare, capture_output=True, encoding="utf-8")


def status(capsys):
    capsys.readouterr()
    main(["status", "--all", "--format", "json"])
    [project] = json.loads(capsys.readouterr().out)["projects"]
    return project


def test_the_cron_job_runs_and_prints_only_what_is_new(tools, tmp_path, capsys):
    repo = GitRepo(tmp_path.resolve() / AWKWARD)
    repo.commit("Start", {"src/app.py": "", "CLAUDE.md": "The entry point is `src/app.py`.\n"})
    repo.commit("Drop it", {"src/app.py": None})
    assert main(["install", "cron", "--repo", AWKWARD, "--offline", "--cron", "0 6 15 7 *"]) == 0
    line = (tools / "crontab.table").read_text()
    first, second = as_cron_would(line), as_cron_would(line)
    assert (first.returncode, first.stderr) == (0, "") and "src/app.py" in first.stdout
    assert (second.returncode, second.stdout, second.stderr) == (0, "", "")
    assert "-07-1" in status(capsys)["next_run"]


def test_status_expects_a_timer_from_install_to_uninstall(shop, capsys):
    shop.now()
    main(["install", "cron", "--repo", "shop", "--cron", "@yearly"])
    main(["install", "systemd", "--repo", "shop", "--every", "5m"])
    soon = status(capsys)["next_run"]
    main(["uninstall", "systemd"])
    assert status(capsys)["next_run"] > soon
    main(["uninstall", "cron"])
    assert status(capsys)["next_run"] is None


def test_cron_install_twice_and_uninstall_leave_other_lines_alone(tools, shop):
    table = tools / "crontab.table"
    table.write_bytes(OTHERS)
    main(["install", "cron"])
    main(["install", "cron", "--repo", "shop"])
    main(["install", "cron", "--every", "30m"])
    for_all, for_shop = table.read_bytes().removeprefix(OTHERS).decode().splitlines()
    assert for_all.startswith("*/30 * * * * ") and " --all " in for_all
    assert f"--repo {shop.root} " in for_shop
    main(["uninstall", "cron", "--repo", "shop"])
    assert table.read_bytes() == OTHERS + f"{for_all}\n".encode()
    main(["uninstall", "cron"])
    assert table.read_bytes() == OTHERS


def test_a_crontab_that_cannot_be_read_is_not_written(tools, capsys):
    (tools / "crontab.broken").touch()
    assert main(["install", "cron"]) == 2
    assert "permission denied" in capsys.readouterr().err
    assert (tools / "crontab.calls").read_text() == "-l\n"


@pytest.mark.parametrize("scheduler", ["systemd", "cron", "launchd", "schtasks"])
def test_print_changes_nothing(scheduler, tools, home, capsys):
    assert main(["install", scheduler, "--print", "--state-dir", "my state"]) == 0
    assert str(Path.cwd() / "my state") in capsys.readouterr().out
    assert not [*tools.glob("*.calls"), *home.iterdir(), *Path.cwd().glob("my state")]


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["cron", "--every", "45m"], "cron cannot run every 45m"),
        (["cron", "--state-dir", "a\nb"], "not one line"),
        (["cron", "--state-dir", "/".join(["folder"] * 150)], "too long for cron"),
        (["schtasks", "--every", "90s"], "whole minutes"),
        (["schtasks", "--state-dir", "a%PATH%b"], "would expand %PATH%"),
        (["launchd", "--cron", "0 6 */2 * 1"], "both day fields"),
    ],
)
def test_what_a_scheduler_cannot_do_is_refused(args, named, capsys):
    assert main(["install", *args]) == 2
    assert named in capsys.readouterr().err


def test_a_project_brings_its_own_schedule(shop, configure, capsys):
    configure(f"[[projects]]\nrepo = '{shop.root}'\ncron = '5/20 6 * * 1-5'")
    main(["install", "cron", "--print", "--repo", "shop"])
    main(["install", "cron", "--print", "--repo", "shop", "--every", "6h"])
    own, given = capsys.readouterr().out.splitlines()
    assert own.startswith("5-59/20 6 * * 1-5 ") and given.startswith("0 */6 * * * ")


def test_cron_carries_variables_unchanged():
    printing = Job("x", ("printenv", "PLACE"), {"PLACE": AWKWARD}, Every(60))
    assert as_cron_would(cron.render(printing)).stdout == f"{AWKWARD}\n"


def test_systemd_install_twice_and_uninstall(tools, home):
    units = home / ".config/systemd/user"
    assert main(["install", "systemd"]) == main(["install", "systemd", "--every", "45m"]) == 0
    assert "OnUnitActiveSec=2700s" in (units / "verify-memory.timer").read_text()
    assert "--fail-on never" in (units / "verify-memory.service").read_text()
    assert "--user enable verify-memory.timer" in (tools / "systemctl.calls").read_text()
    shutil.copy(SAMPLES / "verify-memory-daemon.service", units)
    main(["uninstall", "systemd"])
    assert os.listdir(units) == ["verify-memory-daemon.service"]
    assert "--user disable --now verify-memory.timer" in (tools / "systemctl.calls").read_text()


def test_a_unit_of_the_users_own_is_not_overwritten(home, capsys):
    units = home / ".config/systemd/user"
    units.mkdir(parents=True)
    (units / "verify-memory.timer").write_text("mine")
    assert main(["install", "systemd"]) == 2
    assert "move it away" in capsys.readouterr().err
    assert [path.read_text() for path in units.iterdir()] == ["mine"]


def test_nothing_is_written_without_a_systemd_session(tools, home):
    (tools / "systemctl.broken").touch()
    assert main(["install", "systemd"]) == 2
    assert not list(home.iterdir())


def verify_units(paths, tmp_path):
    command = ["systemd-analyze", "--user", "verify", "--man=no", *map(str, paths)]
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.returncode, [line for line in done.stderr.splitlines() if "verify-memory" in line]


@needs_systemd
@pytest.mark.parametrize("folder", ["my 100% tools", AWKWARD])
@pytest.mark.parametrize("schedule", [Every(2700), Cron("*/20 6 1 * 1-5")])
def test_systemd_accepts_the_units(tmp_path, folder, schedule):
    program = tmp_path / folder / "python"
    program.parent.mkdir()
    program.symlink_to(sys.executable)
    units = systemd.units(Job("verify-memory", (str(program), AWKWARD), {"A": AWKWARD}, schedule))
    for name, text in units.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert verify_units([tmp_path / name for name in units], tmp_path) == (0, [])


@needs_systemd
def test_systemd_accepts_the_samples(home, tmp_path):
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/verify-memory").symlink_to(sys.executable)
    assert verify_units(sorted(SAMPLES.glob("verify-memory*")), tmp_path) == (0, [])


@needs_systemd
@pytest.mark.parametrize("text", ["0 6 * * 1-5", "*/20 0 1,15 * 0", "5 4 */2 * 7", "0 0 29 2 *"])
def test_systemd_fires_when_cron_would(text):
    schedule, moment, expected = Cron.parse(text), datetime(2027, 1, 1, 12, tzinfo=UTC), []
    events = re.findall("OnCalendar=(.*)", systemd.render(job(schedule)))
    command = ["systemd-analyze", "calendar", "--base-time=2027-01-01 12:00", "--iterations=12"]
    said = subprocess.run([*command, *events], capture_output=True, text=True).stdout
    for _ in range(12):
        moment = schedule.next_after(moment, UTC)
        expected.append(f"{moment:%F %T}")
    assert sorted(set(re.findall(r"(\S+ \S+) UTC", said)))[:12] == expected


@needs_systemd
@pytest.mark.parametrize(
    ("zone", "text", "start"),
    [
        ("Europe/Berlin", "30 2 * * *", "2031-03-24"),
        ("America/New_York", "15 2 * * 0", "2033-03-01"),
        ("America/Santiago", "0 0 * * *", "2030-09-01"),
    ],
)
def test_systemd_makes_up_for_a_time_that_the_clock_skips(monkeypatch, zone, text, start):
    monkeypatch.setattr(systemd, "local_zone", lambda: ZoneInfo(zone))
    monkeypatch.setenv("TZ", zone)
    schedule, moment, expected = Cron.parse(text), datetime.fromisoformat(f"{start}T12Z"), []
    events = re.findall("OnCalendar=(.*)", systemd.render(job(schedule)))
    command = ["systemd-analyze", "calendar", f"--base-time={start} 12:00 UTC", "--iterations=10"]
    said = subprocess.run([*command, *events], capture_output=True, text=True).stdout
    for _ in range(10):
        moment = schedule.next_after(moment, ZoneInfo(zone))
        expected.append(f"{moment:%F %T}")
    assert sorted(set(re.findall(r"(\S+ \S+) UTC", said)))[:10] == expected


def test_the_launch_agent():
    agent = plistlib.loads(launchd.render(job(Cron("0 6 1 * 7"))).encode())
    assert agent["ProgramArguments"] == ["/bin/echo", AWKWARD]
    assert agent["StartCalendarInterval"] == [
        {"Minute": 0, "Hour": 6, "Day": 1},
        {"Minute": 0, "Hour": 6, "Weekday": 0},
    ]
    assert plistlib.loads(launchd.render(job(Every(2700))).encode())["StartInterval"] == 2700


def test_launchd_install_twice_and_uninstall(tools, home):
    agents = home / "Library/LaunchAgents"
    assert main(["install", "launchd"]) == main(["install", "launchd"]) == 0
    calls = [line.split()[0] for line in (tools / "launchctl.calls").read_text().splitlines()]
    assert calls == ["print", "bootout", "bootstrap"] * 2
    (agents / "verify-memory-mine.plist").write_text("mine")
    main(["uninstall", "launchd"])
    assert os.listdir(agents) == ["verify-memory-mine.plist"]


def test_the_windows_task():
    task = ElementTree.fromstring(schtasks.render(job(Cron("*/15 9-17 * * 1,5"))))
    [trigger] = task.find("{*}Triggers")
    assert trigger.findtext("{*}StartBoundary").endswith("T09:00:00")
    assert [part.text for part in trigger.find("{*}Repetition")] == ["PT15M", "PT525M30S"]
    days = trigger.find(".//{*}DaysOfWeek")
    assert [day.tag.partition("}")[2] for day in days] == ["Monday", "Friday"]
    assert task.findtext(".//{*}Arguments") == subprocess.list2cmdline([AWKWARD])
    with pytest.raises(UsageError, match="too many separate times"):
        schtasks.render(job(Cron("0,1,3,7,15,31 * * * *")))


def test_schtasks_removes_only_our_tasks(tools):
    (tools / "schtasks.tasks").write_text('"\\verify-memory-mine","N/A"\n')
    assert main(["install", "schtasks"]) == main(["uninstall", "schtasks"]) == 0
    assert ElementTree.parse(tools / "schtasks.xml").findtext(".//{*}Command") == sys.executable
    deleted = re.findall("/Delete /TN (.*) /F", (tools / "schtasks.calls").read_text())
    assert deleted == ["\\verify-memory\\verify-memory"]


def test_the_hook_goes_in_and_out(home):
    settings = home / ".claude/settings.json"
    assert main(["install", "hook"]) == 0
    assert json.loads(settings.read_text())["hooks"]["PostToolUse"]
    assert main(["uninstall", "hook"]) == 0
    assert json.loads(settings.read_text()) == {}


def test_a_job_keeps_the_proxy_and_certificates_but_no_login(shop, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:3128")
    monkeypatch.setenv("http_proxy", "http://me:hunter2@127.0.0.1:3128")
    monkeypatch.setenv("SSL_CERT_FILE", "/etc/company.pem")
    printed = cli("install", "systemd", "--print", cwd=shop.root).stdout
    assert "HTTPS_PROXY=http://127.0.0.1:3128" in printed
    assert "SSL_CERT_FILE=/etc/company.pem" in printed and "hunter2" not in printed
