"""Shows the real Claude Code, Codex and Gemini CLI reaching the server, and each hook's words
reaching Claude Code's model. No account is needed: the model is a script on the loopback interface.

    npm install --prefix /tmp/agents @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    python scripts/try_agents.py /tmp/agents [claude] [codex] [gemini]

Linux only. Each agent runs in a scratch home, in a network namespace with nothing but loopback.
"""

import argparse
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from scripted_model import ScriptedModel

CHECKOUT = Path(__file__).resolve().parent.parent
ASK = ("check_text", {"text": "Deploy with `scripts/deploy.sh`."})
ANSWER = "moved to ops/deploy.sh"
FILES = {
    "scripts/deploy.sh": "echo deploying\n",
    "scripts/seed.sh": "echo seeding\n",
    "scripts/backup.sh": "echo saving\n",
    "shop/cart.py": "def compute_total(items):\n    return sum(items)\n",
    "CLAUDE.md": "Deploy with `scripts/deploy.sh`.\n",
    ".claude/memory/release.md": "Releases go out through `scripts/deploy.sh`.\n",
    ".claude/memory/cart.md": "Totals come from `compute_total`.\n",
    ".claude/memory/data.md": "Seed with `scripts/seed.sh`.\n\nSave with `scripts/backup.sh`.\n",
}


class Scratch:
    def __init__(self, folder, packages):
        self.home, self.shop, self.packages = folder / "home", folder / "shop", packages
        self.home.mkdir()
        programs = [Path(sys.executable).parent, packages / ".bin", os.environ["PATH"]]
        self.environment = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, programs)),
            "LANG": "C.UTF-8",
            "XDG_STATE_HOME": str(folder / "state"),
            "VERIFY_MEMORY_HOOK_SECONDS": "25",  # for a busy machine
        }
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        for name, text in FILES.items():
            (self.shop / name).parent.mkdir(parents=True, exist_ok=True)
            (self.shop / name).write_text(text)
        self.run("sh", "-c", "git init -q && git add . && git commit -qm Start --date=2020-01-01")
        self.run("sh", "-c", "mkdir ops && git mv scripts/deploy.sh ops && git commit -qm Move")

    def run(self, *command, **environment):
        done = subprocess.run(
            command,
            cwd=self.shop,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout.strip()


def heard(model, words):
    """How often the words stand in the whole conversation, as the model last saw it."""
    return json.dumps(model.requests[-1:]).count(words)


def claude(scratch):
    [program] = scratch.packages.glob("@anthropic-ai/claude-code-linux-*/claude")
    print(scratch.run(program, "--version"))

    def converse(prompt, calls, *options):
        model = ScriptedModel(calls, wait=("WaitForMcpServers", {}))
        scratch.run(
            *(program, "-p", prompt, *options),
            ANTHROPIC_BASE_URL=model.url,
            ANTHROPIC_API_KEY="none",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            ENABLE_TOOL_SEARCH="false",
        )
        return model

    scratch.run("verify-memory", "install", "mcp", "--agent", "claude")
    model = converse("Go", [ASK], "--allowedTools", "mcp__verify-memory")
    yield "`install mcp`: check_text answers", heard(model, ANSWER) == 1
    scratch.run("verify-memory", "uninstall", "mcp", "--agent", "claude")

    for folder in (CHECKOUT, CHECKOUT / "plugin"):
        scratch.run(program, "plugin", "validate", "--strict", folder)
    scratch.run(program, "plugin", "marketplace", "add", CHECKOUT)
    scratch.run(program, "plugin", "install", "verify-memory@verify-memory")
    scratch.run("verify-memory", "install", "hook")  # so that every hook runs twice
    scratch.run("verify-memory", "now", "--offline", "--fail-on", "never")  # a warm cache

    release, cart = (str(scratch.shop / f) for f in (".claude/memory/release.md", "shop/cart.py"))
    note = {"file_path": str(scratch.shop / "CLAUDE.local.md"), "content": "Use `compute_tax`.\n"}
    calls = [
        ("Read", {"file_path": release}),
        ("Read", {"file_path": release, "limit": 1}),
        ("Write", note),
        ("Read", {"file_path": cart}),
        ("Edit", {"file_path": cart, "old_string": "compute_total", "new_string": "total"}),
        ("Bash", {"command": "git mv scripts/seed.sh ops/seed.sh && false"}),
        ("Bash", {"command": "find . -name 'back*' -delete; git -C . commit -am Tidy"}),
    ]
    model = converse("Go", calls, "--allowedTools", "Read,Write,Edit,Bash")
    for occasion, words in {
        "at the start": f"CLAUDE.md:1: `scripts/deploy.sh` {ANSWER}",
        "on reading a note": f"line 1: `scripts/deploy.sh` {ANSWER}",
        "on writing a note": "line 1: `compute_tax` is not in this repository",
        "after an edit": "cart.md:1: `compute_total`",
        "after a command that failed": "data.md:1: `scripts/seed.sh` moved",
        "after a commit": "data.md:3: `scripts/backup.sh`",
    }.items():
        yield f"plugin and `install hook`: heard once {occasion}", heard(model, words) == 1

    edit = {"file": "CLAUDE.md", "old": "scripts/", "new": "ops/"}
    model = converse("/verify-memory:clean-memory", [("list_findings", {}), ("edit_note", edit)])
    yield "plugin: the skill reaches the model", heard(model, "Make the notes true again") == 1
    yield (
        "plugin: the skill's tools mend a note",
        "ops/" in (scratch.shop / "CLAUDE.md").read_text(),
    )


def codex(scratch):
    print(scratch.run("codex", "--version"))
    wait = ("list_mcp_resources", {"server": "verify-memory"})
    model = ScriptedModel([ASK, ("confirm_note", {"file": "cart.md"})], wait)
    (scratch.home / ".codex").mkdir(exist_ok=True)
    (scratch.home / ".codex/config.toml").write_text(
        'model = "scripted"\nmodel_provider = "scripted"\n\n[model_providers.scripted]\n'
        f'name = "Scripted"\nbase_url = "{model.url}/v1"\nwire_api = "responses"\n'
    )
    scratch.run("verify-memory", "install", "mcp", "--agent", "codex")
    scratch.run("codex", "exec", "Go")
    yield "`install mcp`: check_text answers", heard(model, ANSWER) > 0
    yield "the server uses the user's record", "by the agent" in scratch.run("verify-memory", "log")


def gemini(scratch):
    print("Gemini CLI", scratch.run("gemini", "--version"))
    model = ScriptedModel([ASK])
    folder = scratch.home / ".gemini"
    folder.mkdir(exist_ok=True)
    (folder / "trustedFolders.json").write_text(json.dumps({str(scratch.shop): "TRUST_FOLDER"}))
    (folder / "settings.json").write_text(
        '{\n  // a comment\n  "security": {"auth": {"selectedType": "gemini-api-key"}},\n'
        '  "privacy": {"usageStatisticsEnabled": false}\n}\n'
    )
    scratch.run("verify-memory", "install", "mcp", "--agent", "gemini")
    command = ("gemini", "--model", "scripted", "--approval-mode", "yolo", "--prompt", "Go")
    scratch.run(*command, GOOGLE_GEMINI_BASE_URL=model.url, GEMINI_API_KEY="none")
    yield "`install mcp`: check_text answers", heard(model, ANSWER) > 0


def keep_to_loopback():
    """Starts this script again in a network namespace of its own, and switches loopback on."""
    if "TRY_AGENTS_ISOLATED" not in os.environ:
        command = ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
        os.execvpe("unshare", command, {**os.environ, "TRY_AGENTS_ISOLATED": "1"})
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main():
    agents = {agent.__name__: agent for agent in (claude, codex, gemini)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    parser.add_argument("prefix", type=Path, help="the folder given to `npm install --prefix`")
    parser.add_argument("agents", nargs="*", help=f"of {', '.join(agents)} (default: all)")
    args = parser.parse_args()
    keep_to_loopback()
    failures = 0
    for name in args.agents or agents:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Scratch(Path(folder).resolve(), args.prefix.resolve() / "node_modules")
            for what, holds in agents[name](scratch):
                print(f"  {'ok    ' if holds else 'FAILED'}  {what}", flush=True)
                failures += not holds
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
