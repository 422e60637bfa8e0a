"""Adds the server to each agent's own settings, and takes it out again."""

AGENTS = {"claude": "Claude Code", "codex": "Codex", "cursor": "Cursor", "gemini": "Gemini CLI"}
