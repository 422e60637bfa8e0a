import json
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import COMMAND


@pytest.fixture
def shop(repo):
    """A project with one note, which holds."""
    files = {
        "scripts/deploy.sh": "echo deploy\n",
        "CLAUDE.md": "Deploy with `scripts/deploy.sh`.\n",
    }
    repo.commit("Start", files)
    repo.break_note = lambda subject="Group the scripts": repo.commit(
        subject, {"scripts/deploy.sh": None, "ops/deploy.sh": "echo deploy\n"}
    )
    return repo


@pytest.fixture
def configure(home):
    def write(text):
        path = home / ".config" / "verify-memory" / "config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    return write


class RunningDaemon:
    def __init__(self, args, cwd, log):
        self._log, self._read = log, 0
        with log.open("wb") as stream:
            command = [*COMMAND, "daemon", "--no-url-checks", *map(str, args)]
            self.process = subprocess.Popen(command, cwd=cwd, stdout=stream, stderr=stream)

    @property
    def lines(self):
        return self._log.read_text(encoding="utf-8").splitlines()

    def wait_for(self, text, seconds=60):
        """The next line that holds `text`."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for number, line in enumerate(self.lines[self._read :], self._read + 1):
                if text in line:
                    self._read = number
                    return line
            assert self.process.poll() is None, self.lines
            time.sleep(0.05)
        raise AssertionError(f"{text!r} was not logged: {self.lines}")

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(10)


@pytest.fixture
def daemon(tmp_path):
    started = []

    def start(*args, cwd=tmp_path):
        started.append(RunningDaemon(args, cwd, tmp_path / f"daemon-{len(started)}.log"))
        return started[-1]

    yield start
    for running in started:
        running.process.kill()
        running.process.wait()


class _Listener(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(None)

    def do_POST(self):
        self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _answer(self, body):
        status = 500 if self.path in self.server.down else self.server.judge(body)
        if status == 200:
            self.server.heard.setdefault(self.path, []).append(body)
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def listener():
    """A loopback server. `heard` has the bodies by path; paths in `down` answer 500."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Listener) as server:
        server.heard, server.down = {}, set()
        server.judge = lambda body: 200
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
