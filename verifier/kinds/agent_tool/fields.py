"""What sort of thing an agent is told to use."""

from __future__ import annotations

from enum import StrEnum

import msgspec


class Tooling(StrEnum):
    COMMAND = "command"  # or a skill, which is called in the same way
    SKILL = "skill"
    SUBAGENT = "subagent"
    ANY = "command, skill or subagent"  # only its surroundings suggest that it is one
    SERVER = "MCP server"


class AgentToolFields(msgspec.Struct, frozen=True):
    sort: Tooling
