"""Claude Code's hooks. `events` and `conversation` load on every tool call: keep them light."""
