"""Where agents keep what belongs to the user. The hook imports this: keep it light."""

from __future__ import annotations

import os
import sys

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}


def starting_points() -> dict[str, str]:
    """By the names that the layout table uses."""
    home = os.path.expanduser("~")

    def moved(variable: str, usual: str) -> str:
        return os.path.expanduser(os.environ.get(variable) or usual)

    return {
        "$CLAUDE": moved("CLAUDE_CONFIG_DIR", os.path.join(home, ".claude")),
        "$CODEX": moved("CODEX_HOME", os.path.join(home, ".codex")),
        "$GEMINI": os.path.join(moved("GEMINI_CLI_HOME", home), ".gemini"),
        "$MANAGED": _MANAGED.get(sys.platform, "/etc/claude-code"),
        "~": home,
    }
