#!/usr/bin/env python3
"""What Plenum adds to a task, and twelve tasks at once against one.

  bench/tasks.py PLENUM_BINARY [--runs N] [--wait SECONDS]

A task is the whole pipeline: a spec, its approval, a plan of two subtasks, a check and a review. Its overhead is the
time of all its commands, the merge included, with a model that answers at once. For twelve against one, calls wait.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from fake_models import Models, Server, event
from harness import arguments, report, scaled

AT_ONCE, FILES, WAITS_FOR_PERSON = 12, 200, 3
REPLIES = {
    "gather": json.dumps({"size": "standard", "notes": "Two files"}),
    "write": "## Acceptance criteria\n- Both files exist",
    "plan": json.dumps({"phases": [{"subtasks": [{"description": "First"}, {"description": "Second"}]}]}),
    "review": json.dumps({"approved": True}),
    "code": "Written.",
}


class Team(Models):
    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        stage = next(message["content"] for message in messages if message["role"] == "user").split()[1]
        reply = event({"content": REPLIES[stage]}, "stop")
        if stage == "code" and messages[-1]["role"] == "user":
            given = json.dumps({"path": f"new/{time.time_ns()}.txt", "content": "hello\n"})
            call = {"index": 0, "id": "call", "function": {"name": "write", "arguments": given}}
            reply = event({"tool_calls": [call]}, "tool_calls")
        time.sleep(self.server.delay_seconds)
        self.send_body(200, "text/event-stream", reply + b"data: [DONE]\n\n")


class Board:
    def __init__(self, binary: str, scratch: str, url: str, files: int) -> None:
        self.binary, self.project = binary, Path(scratch, "project")
        self.environment = os.environ | {"PLENUM_HOME": f"{scratch}/data", "HOME": scratch}
        self.project.mkdir()
        Path(scratch, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.org\n")
        for number in range(files):
            (self.project / f"{number}.txt").write_text(f"Line of file {number}\n" * 100)
        for words in "init -b main", "add .", "commit -m Start":
            self.run("git", *words.split())
        self.run(self.binary, "agent", "add", "fake", url)
        self.task("queue", "--at-once", str(AT_ONCE))

    def run(self, *command: str) -> str:
        done = subprocess.run(command, env=self.environment, cwd=self.project, capture_output=True, text=True)
        if done.returncode not in (0, WAITS_FOR_PERSON):
            sys.exit(f"{' '.join(command)} failed: {done.stderr}")
        return done.stdout

    def task(self, *words: str) -> str:
        return self.run(self.binary, "task", *words, "--json")

    def seconds_for(self, count: int, merges: bool) -> float:
        started = time.monotonic()
        add = "add", "Add two files", "--agent", "fake/team", "--check", "test -d new"
        ids = [json.loads(self.task(*add))["id"] for _ in range(count)]
        self.task("run", *ids, "--yes")
        for task in ids:
            self.task("approve", task)
        if (rested := self.task("run", *ids, "--yes")).count('"ready-for-review"') != count:
            sys.exit(f"not all are ready for review: {rested}")
        if merges:
            self.task("merge", *ids)
        return time.monotonic() - started


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--wait", type=float, default=2, help="seconds for each of a task's 8 calls")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(Team)
        board = Board(args.binary, scratch, server.url, scaled(FILES))
        overhead = median(board.seconds_for(1, merges=True) for _ in range(args.runs))
        report(f"overhead of a task among {FILES} files, s", overhead)
        server.delay_seconds = args.wait
        one, all_at_once = (median(board.seconds_for(n, merges=False) for _ in range(args.runs)) for n in (1, AT_ONCE))
        report("one task that waits, s", one)
        report(f"{AT_ONCE} at once, s", all_at_once)


if __name__ == "__main__":
    main()
