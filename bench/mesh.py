#!/usr/bin/env python3
"""Measure the studio's CPU while its mesh watches many connections. Run it under scripts/isolated.

  bench/mesh.py PLENUM_BINARY [--seconds 120] [--runs 1]

One connection in four is a Hercules agent that lists five of the others, and the rest are model servers.
Prints the median share of one core, and how many requests the servers got meanwhile.
"""

import json
import os
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median

from harness import arguments, report, scaled
from versus import App

CONNECTIONS, PEERS = 200, 5
SETTLING_SECONDS = 15


class Fleet(ThreadingHTTPServer):
    """Each connection has its own first path segment on the one port."""

    request_queue_size = 4096
    connections = 0
    requests = 0


class Member(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Fleet

    def do_GET(self) -> None:
        self.server.requests += 1
        _, number, route = (self.path.split("?")[0] + "/").split("/", 2)
        others = ((int(number) + 4 * step) % self.server.connections for step in range(1, PEERS + 1))
        replies: dict[str, object] = {
            "": {"name": "Hercules Web API", "version": "1.0"},
            "v1/models": {"data": [{"id": "small"}, {"id": "large"}]},
            "agent-card.json": {"name": f"agent-{number}", "skills": []},
            "api/health": {"status": "alive"},
            "api/skills": [],
            "api/mesh/agents": {"agents": [{"agentId": f"agent-{other}"} for other in others]},
            "api/mesh/circuits": {},
            "api/mesh/capabilities": [{"name": "review"}],
        }
        reply = replies.get(route.strip("/"))
        body = b"" if reply is None else json.dumps(reply).encode()
        self.send_response(404 if reply is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        pass


def connect(binary: str, fleet: Fleet) -> None:
    for number in range(fleet.connections):
        url = f"http://127.0.0.1:{fleet.server_port}/{number}"
        place = [url, "--kind", "hercules"] if number % 4 == 0 else [f"{url}/v1", "--kind", "openai"]
        subprocess.run([binary, "agent", "add", f"c{number}", *place], check=True, capture_output=True)
    mesh = json.loads(subprocess.check_output([binary, "mesh", "--json"]))
    # One server stands for all, so it may be slow when they are checked together.
    assert all(node["health"] in ("healthy", "slow") for node in mesh["nodes"]), "every connection should be online"


def sample(binary: str, fleet: Fleet, seconds: int) -> tuple[float, int]:
    with App([binary, "open", "mesh"]) as app:
        time.sleep(SETTLING_SECONDS)
        cpu, requests = app.cpu_seconds(), fleet.requests
        time.sleep(seconds)
        return 100 * (app.cpu_seconds() - cpu) / seconds, fleet.requests - requests


def main() -> None:
    parser = arguments(__doc__, runs=1)
    parser.add_argument("--seconds", type=int, default=120)
    args, fleet = parser.parse_args(), Fleet(("127.0.0.1", 0), Member)
    fleet.connections = scaled(CONNECTIONS)
    threading.Thread(target=fleet.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLENUM_HOME"] = home
        connect(args.binary, fleet)
        shares, counts = zip(*(sample(args.binary, fleet, args.seconds) for _ in range(args.runs)), strict=True)
    report(f"{CONNECTIONS} connections watched: CPU, %", median(shares))
    report(f"{CONNECTIONS} connections watched: requests", median(counts))


if __name__ == "__main__":
    main()
