#!/usr/bin/env python3
"""Open every panel in a real window on a year of history, and then stream answers that nothing was tuned to.

  scripts/isolated bench/panels.py PLENUM_BINARY

A panel is idle if the window's thread sleeps through a second, since it cannot draw without waking. That is tried a few
times, because the result of a health check may be drawn. CPU leaves out the threads that rasterise. Needs xdotool.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from fake_models import SHAPES, Models, Server
from harness import PANELS, arguments, focus_window, report, require_isolation, scaled, wait_for
from history import export
from versus import COLUMNS, App

CONVERSATIONS, TOKENS, STREAMING_SECONDS, IDLE_TRIES = 1000, 3000, 3, 6


def wakes(process: int) -> int:
    status = Path(f"/proc/{process}/task/{process}/status").read_text()
    return sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", status)))


def comes_to_rest(process: int) -> bool:
    for _ in range(IDLE_TRIES):
        before = wakes(process)
        time.sleep(1)
        if wakes(process) == before:
            return True
    return False


def main() -> None:
    args, server = arguments(__doc__, runs=None).parse_args(), Server(Models)
    require_isolation()

    def plenum(*words: str) -> str:
        return subprocess.check_output([args.binary, *words, "--json"], stdin=subprocess.DEVNULL, text=True)

    def show(scene: str, *words: str, answers: int = 0) -> bool:
        cpu, expected = app.cpu_seconds(), server.answered + answers
        plenum("open", *words)
        wait_for(lambda: server.answered >= expected, "the answers", pause=0.1)
        wait_for(lambda: not json.loads(plenum("run", "status"))["running"], "the end", pause=0.5)
        rests = comes_to_rest(app.process.pid)
        report(f"{scene}{'' if rests else ' (NEVER IDLE)'}: CPU, ms", (app.cpu_seconds() - cpu) * 1000)
        return rests

    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"PLENUM_HOME": f"{scratch}/data", "HOME": scratch}
        Path(scratch, "year.json").write_text(json.dumps(export(scaled(CONVERSATIONS))))
        plenum("history", "import", f"{scratch}/year.json")
        plenum("agent", "add", "fake", server.url)
        with App([args.binary]) as app:
            focus_window()
            report("a year of history: memory, MB", app.megabytes())
            rests = [show(f"opening {panel}", panel) for panel in [*PANELS, "terminal", "chat"]]
            report("every panel open: memory, MB", app.megabytes())
            for shape in SHAPES:
                line_up = ["--to", f"fake/{shape}-{scaled(TOKENS)}-{scaled(TOKENS) // STREAMING_SECONDS}"] * COLUMNS
                scene = f"{COLUMNS} columns of {TOKENS:,} tokens of {shape}"
                rests.append(show(scene, "compare", *line_up, "go", answers=COLUMNS))
            report("with those answers too: memory, MB", app.megabytes())
    report("panels that draw when idle", rests.count(False))


if __name__ == "__main__":
    main()
