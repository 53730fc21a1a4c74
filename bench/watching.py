#!/usr/bin/env python3
"""Measure what it costs to watch many Hercules agents: heartbeats, health checks and polls for the inbox.

  bench/watching.py PLENUM_BINARY [--seconds 120]

Prints the share of one core that `plenum hercules watch` takes once all are online. Needs Linux.
"""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from typing import cast

from evaluation import serve
from harness import arguments, cpu_ms, report, scaled

AGENTS = 200
REPLIES: dict[str, object] = {
    "/": {"name": "Hercules Web API"},
    "/api/health": {"status": "alive"},
    "/api/skills": [],
    "/api/approvals/pending": {"count": 0, "approvals": []},
    "/api/escalations/pending": {"count": 0, "escalations": []},
    "/api/system/checkin/heartbeat": {"checkedOut": True},
}


class Agent(asyncio.Protocol):
    """Lets everybody check in, so that one port can stand for every agent."""

    requests = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, self.unread = cast(asyncio.Transport, transport), b""

    def data_received(self, data: bytes) -> None:
        self.unread += data
        head, gap, body = self.unread.partition(b"\r\n\r\n")
        if not gap or (head.startswith(b"POST") and not body.endswith(b"}")):
            return
        self.unread, path = b"", head.split()[1].decode().partition("?")[0]
        reply = REPLIES.get(path)
        if path == "/api/system/checkin":
            reply = {"checkedOut": True, "checkedOutBy": json.loads(body)["studioName"]}
        Agent.requests += 1
        status, text = "404 Not Found" if reply is None else "200 OK", json.dumps(reply)
        self.transport.write(f"HTTP/1.1 {status}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode())


def main() -> None:
    parser = arguments(__doc__, runs=None)
    parser.add_argument("--seconds", type=int, default=120)
    args, url = parser.parse_args(), serve(Agent).removesuffix("/v1")
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLENUM_HOME"] = home
        for number in range(scaled(AGENTS)):
            subprocess.check_output([args.binary, "agent", "add", f"agent-{number}", url, "--kind", "hercules"])
        with subprocess.Popen([args.binary, "hercules", "watch"], stdout=subprocess.PIPE, text=True) as watch:
            try:
                assert watch.stdout
                online = (line for line in watch.stdout if "online, checked in" in line)
                for _ in range(scaled(AGENTS)):
                    next(online)
                # The first health checks store what each agent says of itself.
                time.sleep(10)
                cpu, requests = cpu_ms(watch.pid), Agent.requests
                time.sleep(args.seconds)
                used, requests = cpu_ms(watch.pid) - cpu, Agent.requests - requests
            finally:
                watch.terminate()
    report(f"{AGENTS} agents: CPU, %", used / args.seconds / 10)
    report(f"{AGENTS} agents: requests a second", requests / args.seconds)


if __name__ == "__main__":
    main()
