#!/usr/bin/env python3
"""Writes app/link-order/PROFILE.txt: the functions of a build that everyday use calls, scene by scene.

    scripts/isolated bench/link_order.py target/release/plenum

Linux x86-64. A copy of the binary gets a breakpoint on every function, and each is taken out when it is hit.
"""

import argparse
import contextlib
import ctypes
import os
import signal
import subprocess
import tempfile
import threading
from pathlib import Path
from urllib.request import urlopen

from fake_models import Models, Server

ORDERS = Path(__file__).resolve().parent.parent / "app/link-order"
PTRACE_TRACEME, PTRACE_PEEKUSER, PTRACE_POKEUSER, PTRACE_CONT, PTRACE_SETOPTIONS = 0, 3, 6, 7, 0x4200
FOLLOW_FORKS_THREADS_AND_EXECS = 0x1E
WAIT_FOR_THREADS = 0x40000000
INSTRUCTION_POINTER = 128
BREAKPOINT = 0xCC
GATEWAY = "127.0.0.1:18421"

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long


class Tracer:
    def __init__(self, binary: Path, copy: Path) -> None:
        rows = [line.split() for line in subprocess.check_output(["nm", binary], text=True).splitlines()]
        self.names = {int(row[0], 16): row[2] for row in rows if len(row) == 3 and row[1] in "tT"}
        sections = subprocess.check_output(["objdump", "-h", "-j", ".text", binary], text=True).split()
        size, address, _, offset = (int(word, 16) for word in sections[sections.index(".text") + 1 :][:4])
        self.shift = offset - address
        self.code = binary.read_bytes()
        marked = bytearray(self.code)
        for start in self.names:
            if address <= start < address + size:
                marked[start + self.shift] = BREAKPOINT
        copy.write_bytes(marked)
        copy.chmod(0o700)
        self.copy = copy
        self.called: dict[str, None] = {}
        self.hits: list[int] = []

    def run(self, *arguments: str, seconds: float = 60) -> None:
        process = subprocess.Popen(
            [self.copy, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: ptrace(PTRACE_TRACEME, 0, 0, 0),
        )
        os.waitpid(process.pid, 0)
        base = int(Path(f"/proc/{process.pid}/maps").read_text().split("-")[0], 16)
        ptrace(PTRACE_SETOPTIONS, process.pid, 0, FOLLOW_FORKS_THREADS_AND_EXECS)
        ptrace(PTRACE_CONT, process.pid, 0, 0)
        end = threading.Timer(seconds, os.kill, [process.pid, signal.SIGKILL])
        end.start()
        while True:
            thread, status = os.waitpid(-1, WAIT_FOR_THREADS)
            if os.WIFSTOPPED(status):
                self.resume(thread, os.WSTOPSIG(status), base)
            elif thread == process.pid:
                # Neighbours stay neighbours, since the program then compresses better.
                self.called |= dict.fromkeys(self.names[start] for start in sorted(self.hits))
                return end.cancel()

    def resume(self, thread: int, stop: int, base: int) -> None:
        address = ptrace(PTRACE_PEEKUSER, thread, INSTRUCTION_POINTER, 0) - 1
        start = address - base
        if stop == signal.SIGTRAP and start in self.names:
            self.hits.append(start)
            with contextlib.suppress(OSError), open(f"/proc/{thread}/mem", "r+b", buffering=0) as memory:
                os.pwrite(memory.fileno(), bytes([self.code[start + self.shift]]), address)
            ptrace(PTRACE_POKEUSER, thread, INSTRUCTION_POINTER, address)
        ptrace(PTRACE_CONT, thread, 0, 0 if stop in (signal.SIGTRAP, signal.SIGSTOP) else stop)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary
    if "PLENUM_ISOLATED" not in os.environ:
        parser.error("the studio scans ports, so run this under scripts/isolated")
    server = Server(Models)
    with tempfile.TemporaryDirectory() as scratch:
        tracer = Tracer(binary, Path(scratch) / "plenum")
        # First, so that an idle gateway maps none of the studio.
        home, os.environ["PLENUM_HOME"] = os.environ["PLENUM_HOME"], f"{scratch}/gateway"
        subprocess.check_output([binary, "agent", "add", "a", server.url, "--kind", "openai"])
        subprocess.check_output([binary, "key", "create"])
        threading.Timer(2, urlopen, [f"http://{GATEWAY}/readyz"]).start()
        tracer.run("serve", "--listen", GATEWAY, seconds=4)
        os.environ["PLENUM_HOME"] = home
        tracer.run(seconds=8)
        for name in "abcd":
            tracer.run("agent", "add", name, server.url)
        targets = [word for name in "abcd" for word in ("--to", f"{name}/essay-1000-200")]
        tracer.run("open", "compare", *targets, "Write an essay", seconds=15)
        tracer.run(seconds=6)
        tracer.run("agent", "list")
        tracer.run("compare", *targets, "Write another")
        for panel in ["chat", "settings", "activity", "mesh", "workflows", "skills", "terminal"]:
            tracer.run("open", panel, seconds=4)
    (ORDERS / f"{binary.resolve().parent.name}.txt").write_text("".join(f"{name}\n" for name in tracer.called))
    print(f"{len(tracer.called)} functions")


if __name__ == "__main__":
    main()
