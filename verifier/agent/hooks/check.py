"""Checks what an event may have touched, just then, and records nothing."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.agent.findings import stale_claims
from verifier.agent.hooks.briefing import briefing
from verifier.agent.hooks.conversation import Conversation, KnownNotes, times_of
from verifier.agent.hooks.launch import loaded_at_launch
from verifier.agent.hooks.words import words_in, words_of_code
from verifier.masking import mask
from verifier.memory.load import real_path
from verifier.memory.projects import USER_LEVEL
from verifier.model import Note, Project
from verifier.report.document import ClaimEntry
from verifier.run.live import Live, look_at
from verifier.run.whereabouts import find_projects
from verifier.settings import Settings

if TYPE_CHECKING:
    from verifier.agent.hooks.events import Request

_Found = tuple[str, list[ClaimEntry]]  # a briefing's topic, and its claims


def answer(request: Request, settings: Settings) -> str:
    conversation = Conversation(request["session"], request["agent"])
    topic, claims = _Hook(request, replace(settings, all=False), conversation).find()
    is_heard = time.time() < request["deadline"]
    return briefing(topic, claims, conversation) if is_heard else ""


class _Hook:
    def __init__(self, request: Request, settings: Settings, conversation: Conversation) -> None:
        self._request, self._settings, self._conversation = request, settings, conversation
        self._cwd = Path(request["cwd"])

    def find(self) -> _Found:
        request = self._request
        if request["occasion"] == "start":
            self._conversation.sweep()
            return "start", list(self._stale_at_launch())
        if request["occasion"] == "read" or "earlier_text" in request:
            path = real_path(Path(request["path"]))
            for project in self._projects_that_may_hold(path):
                with self._look_at(project) as live:
                    if note := next((note for note in live.notes if note.path == path), None):
                        return _in_note(live, note, request)
        if request["occasion"] == "read":
            return "read", []
        place = Path(request["path"]).parent if "path" in request else self._cwd
        for project in self._around(place):
            with self._look_at(project) as live:
                return "change", _broken(live, request)
        return "change", []

    def _stale_at_launch(self) -> Iterator[ClaimEntry]:
        seen: set[Path] = set()
        for project in (*self._around(self._cwd), USER_LEVEL):
            with self._look_at(project) as live:
                if notes := [n for n in loaded_at_launch(live, self._cwd) if n.path not in seen]:
                    seen.update(note.path for note in notes)
                    yield from stale_claims(live.check(notes), notes)

    @contextmanager
    def _look_at(self, project: Project) -> Iterator[Live]:
        with look_at(project, self._settings) as live:
            if project.root and self._cwd.is_relative_to(project.root):
                self._remember(str(project.root), live.notes)
            yield live

    def _remember(self, root: str, notes: list[Note]) -> None:
        if not self._request["session"]:
            return
        times, known = times_of(str(note.path) for note in notes), self._conversation.known_notes()
        if known is None or (known.root, known.times) != (root, times):
            words = {word for note in notes for word in words_of_code(mask(note.text))}
            self._conversation.remember(KnownNotes(root, times, sorted(words)))

    def _around(self, folder: Path) -> list[Project]:
        projects = find_projects(self._settings, folder)
        return [] if USER_LEVEL in projects else projects

    def _projects_that_may_hold(self, note: Path) -> list[Project]:
        """Memory outside any repository is checked against the work tree that the agent is in."""
        settings, around_agent = self._settings, self._around(self._cwd)
        if settings.repo or settings.memory or not note.exists():
            return around_agent
        [owner] = find_projects(replace(settings, memory=(note,)), Path(note.anchor))
        if owner.root is None:
            return [*around_agent, USER_LEVEL]
        around_note = find_projects(replace(settings, repo=owner.root), self._cwd)
        if note.is_relative_to(owner.root):
            return list(dict.fromkeys(around_note + around_agent))
        return list(dict.fromkeys(around_agent + around_note))


def _in_note(live: Live, note: Note, request: Request) -> _Found:
    if request["occasion"] == "read":
        return "read", stale_claims(live.check([note]), [note])
    lines, earlier = note.text.split("\n"), set(request["earlier_text"].splitlines())
    claims = live.stale_in_draft(note, request["earlier_text"])
    return "written", [claim for claim in claims if lines[claim["line"] - 1] not in earlier]


def _broken(live: Live, request: Request) -> list[ClaimEntry]:
    """By the commits that a command made, or by an uncommitted change that touched their words."""
    commits, words = _commits_made(live, request), set(request.get("words", ()))
    notes = [note for note in live.notes if commits or words & words_of_code(note.text)]

    def is_its_doing(claim: ClaimEntry) -> bool:
        if claim["broke_at"]:
            return claim["broke_at"]["commit"] in commits
        return claim["detail"]["uncommitted"] and bool(words & words_in(claim["text"]))

    return list(filter(is_its_doing, stale_claims(live.check(notes), notes))) if notes else []


def _commits_made(live: Live, request: Request) -> set[str]:
    if "committed_after" not in request or live.repository is None:
        return set()
    named, after = request.get("commit"), request["committed_after"]
    return {
        revision.id
        for revision in live.repository.history.revisions
        if revision.id
        and (after <= revision.time <= time.time() or (named and revision.id.startswith(named)))
    }
