"""Which of Claude Code's events are worth a check. Most are not, and must cost next to nothing."""

from __future__ import annotations

import os
import re
import time

from verifier.agent.hooks.words import words_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, TypedDict

    from verifier.agent.hooks.conversation import Conversation

    class Request(TypedDict, total=False):
        occasion: Literal["start", "read", "edit", "command"]
        cwd: str
        session: str
        agent: str
        deadline: float  # after which nobody hears the answer
        path: str  # the file that was read or edited
        earlier_text: str  # of an edited file that may be a note
        words: list[str]  # on the lines that an edit took out, or in a command
        commit: str  # one that the command is known to have made
        committed_after: float  # when a command that may have committed began


_COMMITS = r"\bgit\b[^|;&\n]{0,300}\s(?:commit|revert)\b"
_CHANGES_FILES = r"(?<![\w-])(?:mv|rm|rmdir|rename|(?:sed|perl)\s[^|;&\n]{0,300}-\w*i)\b"
_CLOCK_SLACK_SECONDS = 3
_MARKDOWN = (".md", ".mdc", ".markdown", "rules")  # and `.cursorrules`, `.clinerules`


def request_for(event: dict[str, Any]) -> Request | None:
    """None when there is nothing to check, or another copy of the hook is seeing to it."""
    cwd = os.path.realpath(event.get("cwd") or os.getcwd())
    request = _occasion(event, cwd)
    if request is None:
        return None
    from verifier.agent.hooks.conversation import Conversation

    session, agent = event.get("session_id") or "", event.get("agent_id") or ""
    conversation = Conversation(session, agent)
    if not _may_concern_notes(request, cwd, conversation):
        return None
    if event.get("source") in ("clear", "compact"):
        conversation.forget()
    occurrence = event.get("tool_use_id") or event.get("source")
    if occurrence and not conversation.claim(f"event {occurrence}"):
        return None
    return {**request, "cwd": cwd, "session": session, "agent": agent}


def _occasion(event: dict[str, Any], cwd: str) -> Request | None:
    if event.get("hook_event_name") == "SessionStart":
        return {"occasion": "start"}
    tool, given, response = event["tool_name"], event["tool_input"], event.get("tool_response")
    response = response if isinstance(response, dict) else {}
    if tool == "Bash":
        return _command(given["command"], response, event.get("duration_ms") or 0)
    if tool not in ("Read", "Edit", "Write") or "error" in event:
        return None
    path = os.path.normpath(os.path.join(cwd, given["file_path"]))
    is_markdown = path.lower().endswith(_MARKDOWN)
    if tool == "Read":
        return {"occasion": "read", "path": path} if is_markdown else None
    words = sorted(words_in(_taken_out(given, response)))
    if is_markdown:
        earlier = response.get("originalFile") or _before_edit(path, given)
        return {"occasion": "edit", "path": path, "words": words, "earlier_text": earlier}
    return {"occasion": "edit", "path": path, "words": words} if words else None


def _command(command: str, response: dict[str, Any], duration_ms: float) -> Request | None:
    request: Request = {}
    commit = ((response.get("gitOperation") or {}).get("commit") or {}).get("sha")
    if commit:
        request["commit"] = commit
    if commit or re.search(_COMMITS, command):
        request["committed_after"] = time.time() - duration_ms / 1000 - _CLOCK_SLACK_SECONDS
    if re.search(_CHANGES_FILES, command):
        request["words"] = sorted(words_in(command))
    return {**request, "occasion": "command"} if request else None


def _taken_out(given: dict[str, Any], response: dict[str, Any]) -> str:
    lines = [line for hunk in response.get("structuredPatch") or () for line in hunk["lines"]]
    if not lines:
        return str(given.get("old_string") or response.get("originalFile") or "")
    return "\n".join(line[1:] for line in lines if line.startswith("-"))


def _before_edit(path: str, given: dict[str, Any]) -> str:
    """For an event that lacks the earlier text."""
    if "old_string" not in given or not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        text = file.read()
    return text.replace(given["new_string"], given["old_string"]) if given["new_string"] else text


def _may_concern_notes(request: Request, cwd: str, conversation: Conversation) -> bool:
    if request["occasion"] == "start" or "committed_after" in request:
        return True
    path = request.get("path", cwd)
    known, real = conversation.known_notes(), os.path.realpath(path)
    if known is None or not known.covers(real) or real in known.times:
        return True
    if not set(request.get("words", ())).isdisjoint(known.words):
        return True
    if request["occasion"] != "read" and "earlier_text" not in request:
        return False
    from verifier.memory.agents.layouts import could_be_note

    return request.get("earlier_text") == "" or could_be_note(path)  # a new file may be a note
