"""Loopback servers, and a way to put one kind of claim through its finder, observer and verdict."""

import os
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from verifier.engine.readings import ask_world
from verifier.memory.load import load_note
from verifier.memory.markdown import passages
from verifier.model import Claim, Note, Project, Recall, Stance, Written
from verifier.resolve.context import Context
from verifier.settings import Settings

NOW = datetime(2026, 9, 15, 12, tzinfo=UTC)


def mentions(finder, text):
    """Pairs of a mention and its text as it stands in the note."""
    note = Note(None, "note.md", text, "", NOW)
    return [
        (mention, text[passage.offset + mention.start : passage.offset + mention.end])
        for passage in passages(note)
        for mention in finder.find(passage)
    ]


def found(finder, text):
    return [written for _, written in mentions(finder, text)]


class Memory:
    """A memory folder whose observations last from one run to the next."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.settings = Settings(url_interval_seconds=0, url_timeout_seconds=5)
        self.recall = Recall()
        self.now = self.written = NOW
        self.repository = None

    def configure(self, **options):
        self.settings = replace(self.settings, **options)

    def wait(self, **duration):
        self.now += timedelta(**duration)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def context(self):
        root = self.repository.root if self.repository else None
        project = Project(root, "key", "label", memory=(self.folder,))
        notes = [load_note(path, project) for path in sorted(self.folder.rglob("*.md"))]
        return Context(
            project,
            self.settings,
            {note.file: replace(note, folder=self.folder) for note in notes},
            self.repository,
            self.recall,
            self.now,
        )

    def check(self, finder, text, stance=Stance.CURRENT):
        self.write("note.md", text)
        context = self.context()
        file = next(file for file in context.notes if os.path.basename(file) == "note.md")
        claims = [
            Claim(m.kind, file, 1, 1, written, m.target, m.fields, m.kind, m.form, text, stance)
            for m, written in mentions(finder, text)
        ]
        assert claims, "the finder found nothing"
        context.note_written(claims[0], Written(self.written, "mtime"))
        return ask_world(claims, context)


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    time: float


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a status, (status, headers[, body]) or a function giving one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.routes = {}
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # the base class looks its own name up
        self.server_address = self.socket.getsockname()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def stop(self):
        self.shutdown()
        self.server_close()

    @property
    def asked(self):
        return [f"{request.method} {request.path}" for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.command, self.path, headers, time.monotonic()))
        route = self.server.routes.get(self.path, 404)
        route = route(self) if callable(route) else route
        if route is None:
            return
        status, headers, *body = (route, {}) if isinstance(route, int) else route
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"".join(body))

    do_HEAD = do_GET = do_CONNECT = answer

    def log_message(self, *args):
        pass
