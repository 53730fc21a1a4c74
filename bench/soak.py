#!/usr/bin/env python3
"""Use a studio, a gateway and commands on one data folder for an hour, and see whether the first two stay flat.

  scripts/isolated bench/soak.py PLENUM_BINARY [--minutes 60] [--pause SECONDS] [--log]

Each round has comparisons, chats, tool calls, workflows, terminals and panels in the window, requests to the gateway,
and commands. It closes what it opens, and is followed by a sample. The first quarter of the rounds warms caches up.
Growth is the median of the last quarter less that of the second. Exits with 1 if something grows. Needs xdotool.
Give it a release build: in a debug one, egui keeps a description of every id that it has made.
"""

import contextlib
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from assistant import PAGE, Caller
from fake_models import Models, Server
from gateway import Target, running
from harness import PANELS, Figures, arguments, focus_window, free_port, report, require_isolation, wait_for

ALLOWED_GROWTH = {"memory, MB": 4.0, "threads": 1.0, "file handles": 2.0, "children": 0.0}
SLOW, QUICK = "fake/essay-300-300", "fake/essay-200-0"
WORKFLOW = {
    "name": "relay",
    "nodes": [
        {"id": "start", "type": "start"},
        {"id": "ask", "type": "agent", "agent": QUICK, "prompt": "Go on"},
        {"id": "end", "type": "end", "output": "{{ ask.text }}"},
    ],
    "edges": [{"from": "start", "to": "ask"}, {"from": "ask", "to": "end"}],
}


def sample(process: int) -> Figures:
    """Memory is what the process has written to. The rest is its own code, which the system maps and drops."""
    folder = Path(f"/proc/{process}")
    status = dict(re.findall(r"(\w+):\s+(\d+)", (folder / "status").read_text()))
    children = 0
    for thread in folder.glob("task/*/children"):
        with contextlib.suppress(OSError):
            children += len(thread.read_text().split())
    memory = (int(status["RssAnon"]) + int(status["VmSwap"])) / 1024
    handles = len(os.listdir(folder / "fd"))
    return {"memory, MB": memory, "threads": int(status["Threads"]), "file handles": handles, "children": children}


class Use:
    def __init__(self, binary: str, scratch: Path) -> None:
        self.binary, self.scratch = binary, scratch
        self.models, self.callers = Server(Models), Server(Caller)
        self.panels = itertools.cycle(PANELS)
        project = scratch / "project"
        project.mkdir()
        for number in range(3):
            (project / f"{number}.txt").write_text(PAGE)
        (scratch / "relay.json").write_text(json.dumps(WORKFLOW))
        self.plenum("agent", "add", "fake", self.models.url)
        self.plenum("agent", "add", "caller", self.callers.url)
        self.plenum("assistant", "add", "reader", "--model", "caller/read-3", "--project", str(project))
        self.plenum("workflow", "save", str(scratch / "relay.json"))
        made = self.plenum("key", "create", "--grant", "reader", "--json")
        self.gateway = Target(free_port(), json.loads(made)["key"])

    def plenum(self, *words: str) -> str:
        done = subprocess.run([self.binary, *words], stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"plenum {' '.join(words)} failed: {done.stderr}")
        return done.stdout

    def press(self, *keys: str) -> None:
        subprocess.run(["xdotool", "key", *keys, "sleep", "0.5"], check=True)

    def open(self, *words: str) -> None:
        self.plenum("open", *words)
        time.sleep(1)

    def answered(self, server: Server, answers: int, asking: Callable[[], object]) -> None:
        """Waiting for the server shows that the window really did as it was told."""
        expected = server.answered + answers
        asking()
        wait_for(lambda: server.answered >= expected, "the window to ask", pause=0.2)
        wait_for(lambda: not json.loads(self.plenum("run", "status", "--json"))["running"], "the end", pause=0.5)
        time.sleep(1)

    def say(self) -> None:
        self.press("g", "o", "Return")

    def in_the_window(self) -> None:
        self.answered(self.models, 3, lambda: self.open("compare", *["--to", SLOW] * 3, "Compare these"))
        self.answered(self.models, 3, self.say)
        self.press("ctrl+w")
        for agent, server, answers in (SLOW, self.models, 1), ("relay", self.models, 1), ("reader", self.callers, 4):
            self.open("chat", "--to", agent)
            self.answered(server, answers, self.say)
            self.press("ctrl+w")
        ended = self.scratch / "ended"
        self.open("terminal", "--", "sh", "-c", 'seq 20000; touch "$0"', str(ended))
        wait_for(ended.exists, "the terminal's program", pause=0.2)
        ended.unlink()
        time.sleep(1)
        self.press("ctrl+shift+w")
        for panel in itertools.islice(self.panels, 4):
            self.open(panel)
            self.press("ctrl+w")

    def through_the_gateway(self) -> None:
        for agent, stream in itertools.product([*[QUICK] * 8, "relay", "reader"], [False, True]):
            with contextlib.closing(self.gateway.connect()) as connection:
                self.gateway.send(connection, self.gateway.body(agent, stream))
                response = connection.getresponse()
                if (text := response.read()) and response.status != 200:
                    sys.exit(f"the gateway refused {agent}: {text.decode()}")
        # A client that leaves in the middle of an answer.
        with contextlib.closing(self.gateway.connect()) as connection:
            self.gateway.send(connection, self.gateway.body("fake/essay-3000-100", stream=True))
            connection.getresponse().readline()

    def by_commands(self) -> None:
        self.plenum("compare", "--to", QUICK, "--to", QUICK, "From a command")
        self.plenum("workflow", "run", "relay")
        self.plenum("ask", "reader", "Read them", "--yes")
        self.plenum("history", "search", "cache")


def is_flat(name: str, samples: list[Figures]) -> bool:
    quarter, flat = max(1, len(samples) // 4), True
    for figure, allowed in ALLOWED_GROWTH.items():
        values = [each[figure] for each in samples]
        early, late = median(values[quarter : 2 * quarter]), median(values[-quarter:])
        report(f"{name}, at the end: {figure}", late)
        report(f"{name}, growth ({'flat' if late - early <= allowed else 'GROWS'}): {figure}", late - early)
        flat &= late - early <= allowed
    return flat


def main() -> None:
    parser = arguments(__doc__, runs=None)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--pause", type=float, default=10, help="seconds between rounds")
    parser.add_argument("--log", action="store_true", help="print each sample")
    args = parser.parse_args()
    require_isolation()
    samples: dict[str, list[Figures]] = {"studio": [], "gateway": []}
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        os.environ |= {"PLENUM_HOME": f"{scratch}/data", "HOME": scratch}
        use = Use(args.binary, Path(scratch))
        serve = [args.binary, "serve", "--listen", f"127.0.0.1:{use.gateway.port}"]
        gateway = stack.enter_context(running(serve, use.gateway, pause=0.1))
        studio = stack.enter_context(subprocess.Popen([args.binary], stdin=subprocess.DEVNULL))
        stack.callback(studio.terminate)
        focus_window()
        began = time.monotonic()
        while time.monotonic() - began < args.minutes * 60 or len(samples["studio"]) < 2:
            use.in_the_window()
            use.through_the_gateway()
            use.by_commands()
            time.sleep(args.pause)
            for name, process in ("studio", studio.pid), ("gateway", gateway):
                samples[name].append(sample(process))
                if args.log:
                    figures = (f"{figure} {value:g};" for figure, value in samples[name][-1].items())
                    print(f"{(time.monotonic() - began) / 60:.1f} min, {name}:", *figures, flush=True)
    report("minutes", (time.monotonic() - began) / 60)
    report("rounds", len(samples["studio"]))
    growing = sum(not is_flat(name, each) for name, each in samples.items())
    report("processes that grow", growing)
    sys.exit(bool(growing))


if __name__ == "__main__":
    main()
