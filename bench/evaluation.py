#!/usr/bin/env python3
"""Time `plenum eval` from outside, process start and storing included, against a server that answers at once.

  bench/evaluation.py PLENUM_BINARY [--runs 3]

Prints the median wall time, CPU time and peak memory, and the server's own CPU time, which is the floor.
Needs GNU time.
"""

import asyncio
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, cast

from commands import measure
from harness import Figures, arguments, report_medians, scaled

PROMPTS, AGENTS = 1000, 4
ANSWER = "The answer is forty-two."


def reply() -> bytes:
    words = re.findall(r"\S+ ?", ANSWER)
    events: list[dict[str, object]] = [{"choices": [{"delta": {"content": word}}]} for word in words]
    usage = {"prompt_tokens": 20, "completion_tokens": len(events)}
    events.append({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage})
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
    return f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


class Instant(asyncio.Protocol):
    """One prepared reply to every request. `http.server` would itself take most of the time allowed."""

    REPLY = reply()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, self.unread = cast(asyncio.Transport, transport), b""

    def data_received(self, data: bytes) -> None:
        self.unread += data
        head, gap, body = self.unread.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", head)
        if gap and len(body) >= (int(length[1]) if length else 0):
            self.unread = b""
            self.transport.write(self.reply_to(body))

    def reply_to(self, body: bytes) -> bytes:
        return self.REPLY


def serve(protocol: type[asyncio.Protocol] = Instant) -> str:
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(protocol, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


def sample(binary: str, url: str, prompts: int, agents: int) -> Figures:
    with tempfile.TemporaryDirectory() as home:
        environment, file = os.environ | {"PLENUM_HOME": home}, Path(home, "prompts.csv")
        rows = (f"Question {number}: what is six times seven?,{ANSWER}\n" for number in range(prompts))
        file.write_text("prompt,expected\n" + "".join(rows))
        measure([binary, "agent", "add", "fake", url, "--kind", "openai"], environment)
        line_up = [word for number in range(agents) for word in ("--to", f"fake/model-{number}")]
        began = time.process_time()
        figures = measure([binary, "eval", str(file), *line_up, "--min-pass", "1", "--json"], environment)
        figures["server CPU, ms"] = (time.process_time() - began) * 1000

        def ask(*words: str) -> Any:
            return json.loads(subprocess.check_output([binary, "eval", *words, "--json"], env=environment))

        stored = ask("show", ask("list")[0]["id"])["rows"]
        assert sum(answer["text"] == ANSWER for row in stored for answer in row["answers"]) == prompts * agents
        return figures


def main() -> None:
    args, url = arguments(__doc__).parse_args(), serve()
    samples = [sample(args.binary, url, scaled(PROMPTS), AGENTS) for _ in range(args.runs)]
    report_medians(f"{PROMPTS:,} prompts x {AGENTS} agents", samples)


if __name__ == "__main__":
    main()
