#!/usr/bin/env python3
"""Time Plenum's commands from outside, process start included, against a model server that answers at once.

  scripts/isolated bench/commands.py PLENUM_BINARY [--runs N] [--only TEXT]

Prints the median wall time, CPU time and peak memory of each. Needs GNU time.
"""

import os
import subprocess
import sys
import tempfile
import time

from fake_models import SHAPES, Models, Server
from harness import Figures, arguments, report_medians, require_isolation, scaled

CONNECTIONS, COLUMNS, QUICK_REPEATS = 10, 6, 21
# Ten times the largest is within the limit on a reply.
ANSWERS = [("essay", 200), ("essay", 100_000), *((shape, 25_000) for shape in SHAPES)]


def scenes() -> dict[str, list[str]]:
    commands = {"agent list": ["agent", "list"], "scan, 110 closed ports": ["scan", "--ports", "8421-8530"]}
    for shape, tokens in ANSWERS:
        agent = f"fake0/{shape}-{scaled(tokens)}-0"
        commands[f"ask, {tokens:,} tokens of {shape}"] = ["ask", agent, "go"]
        commands[f"compare, {COLUMNS} x {tokens:,} tokens of {shape}"] = ["compare", *["--to", agent] * COLUMNS, "go"]
    return commands


def measure(command: list[str], environment: dict[str, str]) -> Figures:
    # A child of this process would inherit its peak memory, which holds the large answers.
    timed = ["time", "--format", "%U %S %M", *command]
    started = time.monotonic()
    done = subprocess.run(timed, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    wall_seconds = time.monotonic() - started
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed: {done.stderr}")
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return {"wall, ms": wall_seconds * 1000, "CPU, ms": (user + system) * 1000, "memory, MB": kilobytes / 1024}


def main() -> None:
    parser = arguments(__doc__, runs=5)
    parser.add_argument("--only", default="", help="the scenes whose names contain this")
    args, url = parser.parse_args(), Server(Models).url
    require_isolation()
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"PLENUM_HOME": home}
        for number in range(scaled(CONNECTIONS)):
            measure([args.binary, "agent", "add", f"fake{number}", url], environment)
        for scene, words in scenes().items():
            if args.only in scene:
                runs = args.runs * (QUICK_REPEATS if scene == "agent list" else 1)
                _warm_up, *samples = (measure([args.binary, *words], environment) for _ in range(runs + 1))
                report_medians(scene, samples)


if __name__ == "__main__":
    main()
