#!/usr/bin/env python3
"""Count the steps a second of one and of two workers on Temporal's development server.

  scripts/isolated bench/temporal.py PLENUM_BINARY [--runs 3]

First each step waits on a model, so a worker's concurrency is the limit. Then the model answers at once, which shows
the limit of this machine. Needs a binary with the `temporal` feature, and `scripts/peer install temporal`.
"""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from fake_models import Models, Server
from harness import PEER, arguments, report

PORT = 18233
CONCURRENCY, MODEL_SECONDS = 8, 2
RUNS, ITEMS = 8, 16
# Between these requests every worker is busy.
MARKS = 24, 104
WORKFLOW = {
    "name": "Bench",
    "nodes": [
        {"id": "start", "type": "start"},
        {"id": "all", "type": "for_each", "items": json.dumps(list(range(ITEMS))), "concurrency": 4},
        {"id": "ask", "type": "agent", "agent": "fake/essay-20-0", "prompt": "{{ item }}"},
        {"id": "end", "type": "end", "output": "{{ all | length }}"},
    ],
    "edges": [
        {"from": "start", "to": "all"},
        {"from": "all", "to": "ask", "label": "each"},
        {"from": "all", "to": "end"},
    ],
}


@contextmanager
def running(*words: str | Path) -> Iterator[str]:
    """Gives the program's first line."""
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline() if process.stdout else ""
        finally:
            process.terminate()


def steps_a_second(binary: str, model: Server, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        cluster = ["--temporal", f"127.0.0.1:{PORT}", "--temporal-queue", Path(folder).name]

        def plenum(home: str, *words: str) -> list[str]:
            return ["env", f"PLENUM_HOME={folder}/{home}", binary, *words, "--json"]

        for home in ["gateway", *map(str, range(workers))]:
            subprocess.check_output(plenum(home, "agent", "add", "fake", model.url))
        for home in map(str, range(workers)):
            stack.enter_context(running(*plenum(home, "worker", "--concurrency", str(CONCURRENCY), *cluster)))
        Path(folder, "bench.json").write_text(json.dumps(WORKFLOW))
        subprocess.check_output(plenum("gateway", "workflow", "import", f"{folder}/bench.json"))
        subprocess.check_output(plenum("gateway", "workflow", "trust", "Bench"))
        key = json.loads(subprocess.check_output(plenum("gateway", "key", "create", "--role", "system")))["key"]
        url = json.loads(stack.enter_context(running(*plenum("gateway", "serve", "--listen", "0", *cluster))))["url"]

        words, before = plenum("client", "--remote", url, "workflow", "run", "Bench"), model.asked
        environment = {**os.environ, "PLENUM_KEY": key}
        clients = [subprocess.Popen(words, env=environment, stdout=subprocess.PIPE) for _ in range(RUNS)]
        times = []
        for mark in MARKS:
            while model.asked - before < mark and any(client.poll() is None for client in clients):
                time.sleep(0.005)
            times.append(time.monotonic())
        outcomes = [json.loads(client.communicate()[0]) for client in clients]
        if any(outcome.get("output") != ITEMS for outcome in outcomes):
            raise SystemExit(f"a run went wrong: {outcomes}")
        return (MARKS[1] - MARKS[0]) / (times[1] - times[0])


def main() -> None:
    args = arguments(__doc__).parse_args()
    with running(PEER, "start", "temporal", str(PORT)):
        socket.create_connection(("127.0.0.1", PORT)).close()
        for seconds in MODEL_SECONDS, 0:
            model = Server(Models, seconds)
            one, two = (median(steps_a_second(args.binary, model, count) for _ in range(args.runs)) for count in (1, 2))
            report(f"a model of {seconds} s, one worker: steps a second", one)
            report(f"a model of {seconds} s, two workers: steps a second", two)


if __name__ == "__main__":
    main()
