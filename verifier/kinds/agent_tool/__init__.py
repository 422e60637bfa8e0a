"""The slash commands, skills, subagents and MCP servers that a project gives its agents."""
