#!/usr/bin/env python3
"""What the assistant's loop adds to a round, and the memory of twelve assistants at once.

  bench/assistant.py PLENUM_BINARY

A round's overhead is the time from the model's last byte to the next request, so it includes the tool.
`todo` does no work of its own, and so shows the loop alone. Needs GNU time.
"""

import json
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from typing import ClassVar

from commands import measure
from fake_models import Models, Server, event
from harness import arguments, report, scaled

AT_ONCE, ROUNDS = 12, 30
# With room for all rounds, since the model counts them by what it is sent.
GO = "Go.", "--yes", "--context-tokens", "10000000"
PAGE = "A line of an ordinary source file, of about the usual length.\n" * 30


class Caller(Models):
    """The model `TOOL-N` calls that tool N times, one a round."""

    gaps: ClassVar[defaultdict[str, list[float]]] = defaultdict(list)
    answered_at = 0.0

    def parse_request(self) -> bool:
        # The first line has come. Reading the rest is this server's own time.
        self.asked_at = time.perf_counter()
        return super().parse_request()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tool, rounds = request["model"].split("-")
        done = sum(message["role"] == "tool" for message in request["messages"])
        if done:
            self.gaps[tool].append(self.asked_at - Caller.answered_at)
        reply = event({"content": "Finished."}, "stop")
        if done < int(rounds):
            given = {
                "todo": {"items": [{"text": f"Step {done}", "status": "running"}]},
                "read": {"path": f"{done}.txt"},
                "write": {"path": f"new/{done}.txt", "content": PAGE},
            }[tool]
            call = {"index": 0, "id": f"call{done}", "function": {"name": tool, "arguments": json.dumps(given)}}
            reply = event({"tool_calls": [call]}, "tool_calls")
        time.sleep(self.server.delay_seconds)
        reply += b"data: [DONE]\n\n"
        self.begin(200, {"Content-Type": "text/event-stream", "Content-Length": str(len(reply))})
        Caller.answered_at = time.perf_counter()
        self.wfile.write(reply)
        self.server.answered += 1


def main() -> None:
    args, rounds = arguments(__doc__, runs=None).parse_args(), max(2, scaled(ROUNDS))
    with tempfile.TemporaryDirectory() as scratch:
        project, server = Path(scratch, "project"), Server(Caller)
        project.mkdir()
        for number in range(rounds):
            (project / f"{number}.txt").write_text(PAGE)
        environment = os.environ | {"PLENUM_HOME": f"{scratch}/data", "HOME": scratch}

        def run(*words: str) -> float:
            return measure([args.binary, *words], environment)["memory, MB"]

        run("agent", "add", "fake", server.url)
        for tool in "todo", "read", "write":
            setup = "--model", f"fake/{tool}-{rounds}", "--project", str(project), "--max-rounds", str(rounds + 1)
            run("assistant", "add", tool, *setup)
            run("ask", tool, *GO)
            gaps = [gap * 1000 for gap in Caller.gaps[tool]]
            report(f"a round with {tool}: median, ms", median(gaps))
            report(f"a round with {tool}: 95 %, ms", quantiles(gaps, n=20)[-1])

        # A model that takes some time keeps all of them at work together.
        server.delay_seconds = 0.05
        alone = run("ask", "fake/read-0", "Go.")
        together = run("compare", *["--to", "read"] * AT_ONCE, *GO)
        report(f"{AT_ONCE} assistants of {ROUNDS} rounds: more than one plain answer, MB", together - alone)


if __name__ == "__main__":
    main()
