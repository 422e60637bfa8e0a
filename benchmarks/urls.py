"""Times `verify-memory now` on 500 URLs at 50 loopback hosts that answer in 100 ms.

Run it with the Python that has verify-memory installed. It needs all of 127.0.0.0/8, as on Linux.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

HOSTS = [f"127.0.0.{number}" for number in range(1, 51)]
URLS_PER_HOST = 10
LATENCY_SECONDS = 0.1
TARGET_SECONDS = 12


async def run_check(folder: Path) -> tuple[float, Counter[str]]:
    # Keeps the user's own configuration out of the measurement.
    (folder / "config.toml").touch()
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "verifier", "now", "--format=json"),
        *(f"--repo={folder / 'repo'}", f"--memory={folder / 'links.md'}"),
        *(f"--state-dir={folder / 'state'}", f"--config={folder / 'config.toml'}"),
        *(f"--allow-host={host}" for host in HOSTS),
        stdout=asyncio.subprocess.PIPE,
        env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache")},
    )
    output, _ = await process.communicate()
    seconds = time.perf_counter() - started
    claims = json.loads(output)["claims"]
    return seconds, Counter(claim["verdict"] for claim in claims if claim["kind"] == "url")


async def measure(folder: Path) -> bool:
    arrivals: defaultdict[str, list[float]] = defaultdict(list)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        arrivals[writer.get_extra_info("sockname")[0]].append(time.monotonic())
        await asyncio.sleep(LATENCY_SECONDS)
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    servers = [await asyncio.start_server(answer, host, 0) for host in HOSTS]
    lines = [
        f"- [Guide](http://{host}:{server.sockets[0].getsockname()[1]}/docs/{page}.html)\n"
        for host, server in zip(HOSTS, servers, strict=True)
        for page in range(URLS_PER_HOST)
    ]
    (folder / "links.md").write_text("".join(lines))
    (folder / "repo").mkdir()

    seconds, verdicts = await run_check(folder)
    requests = sum(map(len, arrivals.values()))
    if requests < len(lines):
        sys.exit(f"only {requests} of {len(lines)} pages were requested: {dict(verdicts)}")
    gap = min(b - a for times in arrivals.values() for a, b in pairwise(times))
    print(f"first run:  {seconds:.1f} s (target {TARGET_SECONDS} s), {dict(verdicts)}")
    print(f"            {requests} requests, at least {gap:.2f} s apart on each host")
    cached_seconds, _ = await run_check(folder)
    repeated = sum(map(len, arrivals.values())) - requests
    print(f"second run: {cached_seconds:.1f} s, {repeated} requests")
    return seconds < TARGET_SECONDS and verdicts == {"fresh": len(lines)} and not repeated


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if asyncio.run(measure(Path(scratch))) else 1)
