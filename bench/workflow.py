#!/usr/bin/env python3
"""Time a counting loop in Plenum and in LangGraph, each keeping its state in SQLite, and then runs that wait.

  bench/workflow.py PLENUM_BINARY [--runs 3]

Plenum is timed from outside, process start included. Needs Linux, and `scripts/peer install langgraph`.
"""

import json
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from harness import PEER, Figures, arguments, cpu_ms, report, report_medians, scaled

TURNS = 20_000
WAITING_RUNS, IDLE_SECONDS = 1000, 10


def command(binary: str, home: str, steps: list[dict[str, str]], **more: object) -> list[str]:
    """Runs `steps` in a row. A condition among them goes back to the first while it holds."""
    nodes = [{"id": "start", "type": "start"}, *steps, {"id": "end", "type": "end", "output": "{{ result }}"}]
    edges = []
    for node, following in pairwise(nodes):
        is_condition = node["type"] == "condition"
        edges.append({"from": node["id"], "to": following["id"], "label": "false" if is_condition else ""})
        if is_condition:
            edges.append({"from": node["id"], "to": steps[0]["id"], "label": "true"})
    file = Path(home, "workflow.json")
    file.write_text(json.dumps({"nodes": nodes, "edges": edges, **more}))
    return ["env", f"PLENUM_HOME={home}/data", binary, "workflow", "run", str(file), "--json"]


def count(binary: str, turns: int) -> Figures:
    steps = [
        {"id": "n", "type": "set", "value": "(n | default(0)) + 1"},
        {"id": "more", "type": "condition", "when": f"n < {turns}"},
    ]
    with tempfile.TemporaryDirectory() as home:
        words, started = command(binary, home, steps, max_steps=3 * turns), time.monotonic()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        rate = turns / (time.monotonic() - started)
        size = sum(file.stat().st_size for file in Path(home, "data").iterdir())
        return {"turns a second": rate, "data folder, kB": size / 1024}


def idle(binary: str) -> float:
    """The CPU time of a process that stays while many runs wait for a person."""
    with tempfile.TemporaryDirectory() as home:
        words = command(binary, home, [{"id": "q", "type": "ask", "question": "Go on?"}])
        for _ in range(scaled(WAITING_RUNS) - 1):
            subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
        with subprocess.Popen([*words, "--wait"], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as staying:
            time.sleep(2)
            before = cpu_ms(staying.pid)
            time.sleep(IDLE_SECONDS)
            used = cpu_ms(staying.pid) - before
            if staying.poll() is not None:
                raise SystemExit("the run did not wait")
            staying.kill()
            return used


def main() -> None:
    args = arguments(__doc__).parse_args()
    peer = median(float(subprocess.check_output([PEER, "start", "langgraph"])) for _ in range(args.runs))
    report("LangGraph: turns a second", peer)
    report_medians("Plenum", [count(args.binary, scaled(TURNS)) for _ in range(args.runs)])
    report(f"{WAITING_RUNS:,} waiting runs: CPU in {IDLE_SECONDS} s, ms", idle(args.binary))


if __name__ == "__main__":
    main()
