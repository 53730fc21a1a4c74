#!/usr/bin/env python3
"""Time the gateway beside LiteLLM, each in front of a model that answers at once, and weigh it idle and streaming.

  bench/gateway.py PLENUM_BINARY [--runs 3] [--seconds 5] [--no-peer]

Memory is the resident set. It fails if a call is refused or is missing from the journal.
Needs Linux, Debian's `wrk`, and `scripts/peer install litellm`.
"""

import asyncio
import json
import os
import re
import resource
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from evaluation import ANSWER, Instant, serve
from fake_models import event
from harness import PEER, arguments, cpu_ms, free_port, report, report_medians, scaled

ROUTE = "/v1/chat/completions"
PEER_KEY = "sk-benchmark"
# Past 2,048 calls to one connection, the next wait for their turn.
MOST_STREAMS = 2000
TIMED_CALLS, CLIENTS, STREAMS = 300, 16, 1000


def head(content_type: str, framing: str) -> bytes:
    return f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n{framing}\r\n\r\n".encode()


def whole(value: object) -> bytes:
    body = json.dumps(value).encode()
    return head("application/json", f"Content-Length: {len(body)}") + body


class Model(Instant):
    """Streams if it is asked to. The model `endless` writes four tokens a second until its client leaves."""

    MODELS = whole({"object": "list", "data": [{"id": "instant", "object": "model"}]})
    WHOLE = whole({"choices": [{"message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}]})

    def reply_to(self, body: bytes) -> bytes:
        if b'"endless"' in body:
            asyncio.get_running_loop().call_soon(self.trickle)
            return head("text/event-stream", "Connection: close")
        if not body:
            return self.MODELS
        return self.REPLY if re.search(rb'"stream": ?true', body) else self.WHOLE

    def trickle(self) -> None:
        if not self.transport.is_closing():
            self.transport.write(event({"content": "word "}))
            asyncio.get_running_loop().call_later(0.25, self.trickle)


@dataclass
class Target:
    port: int
    key: str
    prefix: str = ""

    def body(self, model: str = "instant", stream: bool = False) -> str:
        messages = [{"role": "user", "content": "hello"}]
        return json.dumps({"model": self.prefix + model, "messages": messages, "stream": stream})

    def send(self, connection: HTTPConnection, body: str) -> None:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        connection.request("POST", ROUTE, body.encode(), headers)

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def wait_until_ready(self, process: subprocess.Popen[bytes], pause: float) -> None:
        """Ready means that it has checked a key and listed its models."""
        while process.poll() is None:
            with closing(self.connect()) as connection:
                try:
                    connection.request("GET", "/v1/models", headers={"Authorization": f"Bearer {self.key}"})
                    if connection.getresponse().status == 200:
                        return
                except ConnectionError:
                    pass
            time.sleep(pause)
        raise SystemExit(f"{process.args!r} ended before it was ready")

    def median_ms(self) -> float:
        times = []
        with closing(self.connect()) as connection:
            for _ in range(TIMED_CALLS):
                began = time.perf_counter()
                self.send(connection, self.body())
                text = connection.getresponse().read().decode()
                times.append((time.perf_counter() - began) * 1000)
                if ANSWER not in text:
                    raise SystemExit(text)
        return median(times)

    def load(self, seconds: int) -> int:
        """How many completions it gives to `CLIENTS` at a time."""
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            print(f"wrk.method, wrk.body = 'POST', '{self.body()}'", file=script, flush=True)
            headers = "-H", f"Authorization: Bearer {self.key}", "-H", "Content-Type: application/json"
            options = "-t1", f"-c{scaled(CLIENTS)}", f"-d{seconds}s", "--timeout", "60s", "-s", script.name
            text = subprocess.check_output(["wrk", *options, *headers, f"http://127.0.0.1:{self.port}{ROUTE}"])
        count = re.search(rb"(\d+) requests in", text)
        if not count or b"Non-2xx" in text or b"Socket errors" in text:
            raise SystemExit(text.decode())
        return int(count[1])


@contextmanager
def running(words: list[str], target: Target, pause: float = 0.001) -> Iterator[int]:
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            target.wait_until_ready(process, pause)
            yield process.pid
        finally:
            process.terminate()


def resident_mb(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def streaming_mb(target: Target, process: int, streams: int) -> float:
    # Only now, so that the gateway has had to raise its own limit.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(target.connect())) for _ in range(streams)]
        for connection in connections:
            target.send(connection, target.body("endless", stream=True))
        for response in [connection.getresponse() for connection in connections]:
            if not any(b"word" in line for line in response):
                raise SystemExit(f"a stream did not begin: {response.status}")
        time.sleep(3)
        return resident_mb(process)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=int, default=5)
    parser.add_argument("--no-peer", action="store_true")
    args, url, streams = parser.parse_args(), serve(Model), min(scaled(STREAMS), MOST_STREAMS)
    direct = Target(int(url.removesuffix("/v1").rpartition(":")[2]), "none")

    def measure(name: str, target: Target, process: int) -> int:
        added = median(target.median_ms() - direct.median_ms() for _ in range(args.runs))
        before, counts = cpu_ms(process), [target.load(args.seconds) for _ in range(args.runs)]
        report(f"{name}: requests a second", median(counts) / args.seconds)
        report(f"{name}: CPU for each, ms", (cpu_ms(process) - before) / max(1, sum(counts)))
        report(f"{name}: added at the median, ms", added)
        return sum(counts) + int(args.runs) * TIMED_CALLS

    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"PLENUM_HOME": home, "PEER_UPSTREAM": url, "PEER_API_KEY": PEER_KEY}
        subprocess.check_output([args.binary, "agent", "add", "up", url, "--kind", "openai"])
        made = subprocess.check_output([args.binary, "key", "create", "--role", "contribute", "--json"])
        plenum = Target(free_port(), json.loads(made)["key"], "up/")
        words, starts = [args.binary, "serve", "--listen", f"127.0.0.1:{plenum.port}"], []
        for _ in range(args.runs):
            began = time.perf_counter()
            with running(words, plenum) as process:
                ready_ms = (time.perf_counter() - began) * 1000
                time.sleep(1)
                starts.append({"until ready, ms": ready_ms, "idle, MB": resident_mb(process)})
        report_medians("Plenum", starts)
        with running(words, plenum) as process:
            calls = measure("Plenum", plenum, process)
            report(f"Plenum: with {streams:,} open streams, MB", streaming_mb(plenum, process, streams))
        with closing(sqlite3.connect(Path(home, "plenum.db"))) as database:
            [journaled] = database.execute("SELECT count(*) FROM gateway_calls").fetchone()
        if journaled < calls + streams:
            raise SystemExit(f"only {journaled:,} of {calls + streams:,} calls were journaled")
        if not args.no_peer:
            peer = Target(free_port(), PEER_KEY)
            with running([str(PEER), "start", "litellm", str(peer.port)], peer, pause=0.5) as process:
                measure("LiteLLM", peer, process)


if __name__ == "__main__":
    main()
