#!/usr/bin/env python3
"""What the assistant's loop adds to a round, and the memory of twelve assistants at once.

  bench/assistant.py PLENUM_BINARY [--rounds N]

A round's overhead is the time from the model's last byte to the next request, so it includes the tool.
`todo` does no work of its own, and so shows the loop alone. Needs GNU time.
"""

import argparse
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

AT_ONCE = 12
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
            arguments = {
                "todo": {"items": [{"text": f"Step {done}", "status": "running"}]},
                "read": {"path": f"{done}.txt"},
                "write": {"path": f"new/{done}.txt", "content": PAGE},
            }[tool]
            call = {"index": 0, "id": f"call{done}", "function": {"name": tool, "arguments": json.dumps(arguments)}}
            reply = event({"tool_calls": [call]}, "tool_calls")
        time.sleep(self.server.delay_seconds)
        reply += b"data: [DONE]\n\n"
        self.begin(200, {"Content-Type": "text/event-stream", "Content-Length": str(len(reply))})
        Caller.answered_at = time.perf_counter()
        self.wfile.write(reply)
        self.server.answered += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--rounds", type=int, default=30)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, server = Path(scratch, "project"), Server(Caller)
        project.mkdir()
        for number in range(args.rounds):
            (project / f"{number}.txt").write_text(PAGE)
        environment = os.environ | {"PLENUM_HOME": f"{scratch}/data", "HOME": scratch}

        def run(*words: str) -> float:
            return measure([args.binary, *words], environment)["memory, MB"]

        run("agent", "add", "fake", server.url)
        for tool in "todo", "read", "write":
            run("assistant", "add", tool, "--model", f"fake/{tool}-{args.rounds}", "--project", str(project))
            run("ask", tool, "Go.", "--yes")
            gaps = [gap * 1000 for gap in Caller.gaps[tool]]
            print(f"a round with {tool}: median {median(gaps):.2f} ms, 95 % {quantiles(gaps, n=20)[-1]:.2f} ms")

        # A model that takes some time keeps all of them at work together.
        server.delay_seconds = 0.05
        alone = run("ask", "fake/read-0", "Go.")
        together = run("compare", *["--to", "read"] * AT_ONCE, "Go.", "--yes")
        print(f"{AT_ONCE} assistants of {args.rounds} rounds: {together - alone:.1f} MB more than one plain answer")


if __name__ == "__main__":
    main()
