"""Adds the server and the hooks to an agent's own settings, and takes them out again."""

AGENTS = {"claude": "Claude Code", "codex": "Codex", "cursor": "Cursor", "gemini": "Gemini CLI"}
