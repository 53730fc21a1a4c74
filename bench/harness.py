"""What the benchmarks share: their arguments, the way that they print a figure, and looking at a process."""

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT / "scripts/peer"
# The one way to size a benchmark. The cargo benches read it too.
SCALE = float(os.environ.get("BENCH_SCALE", "1"))
# As `plenum open` names them.
PANELS = [
    *["activity", "inbox", "leaderboard", "mcp", "memory", "artifacts", "mesh"],
    *["workflows", "skills", "tasks", "assistants", "eval", "settings"],
]
Figures = dict[str, float]


def scaled(usual: int) -> int:
    return max(1, round(usual * SCALE))


def program(path: str) -> str:
    return path if path == "-" else os.path.abspath(path)


def arguments(description: str | None, runs: int | None = 3) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=program)
    if runs:
        parser.add_argument("--runs", type=int, default=runs)
    return parser


def require_isolation() -> None:
    if "PLENUM_ISOLATED" not in os.environ:
        sys.exit("this scans ports, so run it under scripts/isolated")


def report(name: str, value: float) -> None:
    """Prints a figure as `all.py` reads it. The name ends in the unit."""
    print(f"{name:78}  {value:12.3f}", flush=True)


def report_medians(scene: str, samples: Sequence[Mapping[str, float]]) -> None:
    for figure in samples[0]:
        report(f"{scene}: {figure}", median(sample[figure] for sample in samples))


def wait_for(condition: Callable[[], object], what: str, limit: float = 90, pause: float = 0.01) -> None:
    deadline = time.monotonic() + limit * max(1, SCALE)
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(pause)


def focus_window() -> None:
    """Waits for the studio. No window manager would give it the keyboard."""
    words = ["search", "--sync", "--onlyvisible", "--name", "Plenum", "windowfocus", "sleep", "2"]
    subprocess.run(["xdotool", *words], check=True, timeout=90)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def cpu_ms(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")
