"""An OpenAI-compatible server on loopback whose model name says what it answers.

`essay-N-R` is N tokens of Markdown, R a second. With R = 0 they come as fast as the socket takes them.
`line`, `table` and `cjk` in place of `essay` give one long line, a table of 40 columns, and Chinese and Japanese.
"""

import functools
import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

SECTION = """## Part {n}

A cache of **size {n}** trades memory for latency. Each `lookup` first checks the hot tier, then
falls back to the store, and the *eviction* policy decides which entry leaves when room runs out.

- Reads stay fast while the working set fits
- Writes go through to the store at once

```rust
fn lookup_{n}(cache: &mut Cache, key: u64) -> Option<Value> {{
    cache.get(&key).cloned().or_else(|| cache.load(key))
}}
```

| Policy | Hit rate |
| --- | --- |
| LRU | {n} % |

"""

ROW = "| " + "`cell` {n} | " * 40 + "\n"
# An opening, and what is then repeated.
SHAPES = {
    "essay": ("", SECTION),
    "line": ("", "word{n},"),
    "table": (ROW + "|-" * 40 + "|\n", ROW),
    "cjk": ("", "缓存{n}用**内存**换取延迟、每次查找都先检查热层。キャッシュは速いです。" * 4 + "\n\n"),
}


def pieces(shape: str, tokens: int) -> list[str]:
    """Markdown in pieces of four characters, about the size of a real token."""
    opening, unit = SHAPES[shape]
    text = opening.format(n="") + "".join(unit.format(n=n) for n in range(tokens * 4 // len(unit.format(n=0)) + 1))
    return [text[i * 4 : i * 4 + 4] for i in range(tokens)]


def event(delta: dict[str, Any], finish: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    chunk = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    return b"data: " + json.dumps(chunk, ensure_ascii=False).encode() + b"\n\n"


@functools.cache
def answer_events(shape: str, tokens: int) -> list[bytes]:
    return [event({"content": piece}) for piece in pieces(shape, tokens)]


class Server(ThreadingHTTPServer):
    """Serves in the background from the moment it is made, and counts the answers that it starts and ends."""

    request_queue_size = 512

    def __init__(self, handler: type[BaseHTTPRequestHandler], delay_seconds: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.delay_seconds = delay_seconds
        self.asked = 0
        self.answered = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def log_message(self, format: str, *args: object) -> None:
        pass

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Access-Control-Allow-Origin": "*", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_body(self, status: int, content_type: str, body: bytes) -> None:
        self.begin(status, {"Content-Type": content_type, "Content-Length": str(len(body))})
        self.wfile.write(body)

    def send_chunk(self, data: bytes) -> None:
        """An empty chunk ends the stream."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def send_not_found(self) -> None:
        self.send_body(404, "application/json", b'{"error": {"message": "not found"}}')


class Models(Handler):
    def do_GET(self) -> None:
        if self.path.split("?")[0] != "/v1/models":
            return self.send_not_found()
        listing = {"object": "list", "data": [{"id": "essay-200-0", "object": "model"}]}
        self.send_body(200, "application/json", json.dumps(listing).encode())

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/chat/completions":
            return self.send_not_found()
        shape, *numbers = json.loads(body)["model"].split("-")
        tokens, rate = map(int, numbers)
        self.server.asked += 1
        time.sleep(self.server.delay_seconds)
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        events = answer_events(shape, tokens)
        started = time.monotonic()
        if rate:
            for index, piece in enumerate(events):
                time.sleep(max(0.0, started + index / rate - time.monotonic()))
                self.send_chunk(piece)
        else:
            # One write, so that the client is timed and not this server.
            self.send_chunk(b"".join(events))
        self.send_chunk(event({}, "stop") + b"data: [DONE]\n\n")
        self.send_chunk(b"")
        self.server.answered += 1
