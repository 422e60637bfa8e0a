"""Times `verify-memory hook` on the sample project with a warm cache: python benchmarks/hooks.py

Each run is the installed command, from start to exit. Processor time includes its children.
"""

import argparse
import itertools
import json
import os
import resource
import statistics
import subprocess
import sys
import time

from harness import scratch

from verifier.agent.setup.settings_files import own_command
from verifier.cli import sample

_CALLS = itertools.count()


def tool(name, **given):
    return {"hook_event_name": "PostToolUse", "tool_name": name, "tool_input": given}


def cases(root):
    """Each name with its event, and whether the hook has something to say."""
    note = str(root / sample.MEMORY / "project_deploy.md")
    code = str(root / "shop" / "cli.py")
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    edit = tool("Edit", file_path=code, old_string="return None", new_string="return 0")
    return {
        "Read a source file": (tool("Read", file_path=code), False),
        "Run a command": (tool("Bash", command="pytest -q"), False),
        "Read Markdown that is no note": (tool("Read", file_path=str(root / "README.md")), False),
        "Edit code that no note names": (edit, False),
        "Read a note": (tool("Read", file_path=note), True),
        "Write a note": (tool("Write", file_path=note), True),
        "Commit": (tool("Bash", command="git commit -m Tidy"), False),
        "Start a conversation": (start, None),
    }


def timed(command, text, environment):
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, input=text, env=environment, capture_output=True, text=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode or done.stderr:
        sys.exit(done.stderr)
    return wall, sum(after[:2]) - sum(before[:2]), done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    with scratch() as folder:
        root = folder / "shop"
        sample.build(root)
        (root / "README.md").write_text("# Shop\n")
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "VERIFY_MEMORY_DEBUG": "1"}
        environment["VERIFY_MEMORY_HOOK_SECONDS"] = "25"  # for a busy machine
        timed(own_command("now", "--offline", "--fail-on=never", f"--repo={root}"), "", environment)

        def hook(event):
            # A new subagent each time, which has been told nothing yet.
            ids = {"session_id": "one", "agent_id": str(next(_CALLS)), "cwd": str(root)}
            return timed(own_command("hook"), json.dumps(event | ids), environment)

        def show(name, times):
            wall, processor = (statistics.median(t[i] for t in times) * 1000 for i in (0, 1))
            print(f"{name:32}{wall:8.0f}{processor:11.0f}")

        print(f"{f'Median of {runs}, ms':32}{'elapsed':>8}{'processor':>11}")
        python = [sys.executable, "-c", "pass"]
        show("Python's own start", [timed(python, "", environment) for _ in range(runs)])
        for name, (event, speaks) in cases(root).items():
            times = [hook(event) for _ in range(runs + 2)][2:]
            if speaks is not None and any(bool(said) != speaks for *_, said in times):
                sys.exit(f"{name}: the hook should {'speak' if speaks else 'be silent'}")
            show(name, times)


if __name__ == "__main__":
    main()
