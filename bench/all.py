#!/usr/bin/env python3
"""Run every benchmark at its usual size and at ten times that, and hold the figures against the targets.

  bench/all.py PLENUM_BINARY [NAME...] [--size 1] [--runs N]

A NAME is one of those below, or `table` for all that the targets need but the hour of `soak`. Peers are installed
first, and the cargo benches are built during `soak`. Each runs under scripts/isolated, so this needs Linux and root.
Exits with 1 if a benchmark fails, or a target is missed at the usual size.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from harness import PEER, ROOT, Figures, arguments


@dataclass
class Benchmark:
    """A script of this folder, or with a `crate` one of its benches."""

    file: str
    crate: str = ""
    peers: tuple[str, ...] = ()
    takes_runs: bool = True
    scales: bool = True


BENCHMARKS = {
    "versus": Benchmark("versus"),
    "commands": Benchmark("commands"),
    "workflow": Benchmark("workflow", peers=("langgraph",)),
    "gateway": Benchmark("gateway", peers=("litellm",)),
    "panels": Benchmark("panels", takes_runs=False),
    "frames": Benchmark("frames", "studio"),
    "graph": Benchmark("graph", "widgets"),
    "editor": Benchmark("editor", "widgets"),
    "patches": Benchmark("patches", "widgets"),
    "terminal": Benchmark("frames", "terminal"),
    "markdown": Benchmark("markdown", "widgets"),
    "assistant": Benchmark("assistant", takes_runs=False),
    "tasks": Benchmark("tasks"),
    "evaluation": Benchmark("evaluation"),
    "history": Benchmark("history"),
    "mesh": Benchmark("mesh"),
    "watching": Benchmark("watching", takes_runs=False),
    "generation": Benchmark("generation", peers=("llama",), scales=False),
    "temporal": Benchmark("temporal", peers=("temporal",), scales=False),
    "channels": Benchmark("channels", "engine"),
    "chat": Benchmark("chat", "engine"),
    "leaderboard": Benchmark("leaderboard", "engine"),
    "library": Benchmark("skills", "engine"),
    "skills": Benchmark("skills", "skills"),
    "steps": Benchmark("steps", "workflow"),
    "tools": Benchmark("tools", "tools"),
    "soak": Benchmark("soak", takes_runs=False, scales=False),
}
OF_FRAMES = ["frames", "graph", "editor", "patches", "terminal"]
TABLE = ["versus", "commands", "workflow", "gateway", "panels", *OF_FRAMES]
FRAME_MS, COMMAND_MS, HOUR_MINUTES = 4, 15, 60

# The figures of one size, by benchmark.
Results = dict[str, Figures]
# What was measured, and whether the target holds. It raises `KeyError` if a figure is missing.
Judge = Callable[[Results], tuple[str, bool]]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def ahead(times: float, ours: tuple[str, str], theirs: tuple[str, str], unit: str) -> tuple[str, Judge]:
    def judge(results: Results) -> tuple[str, bool]:
        own, peer = (results[benchmark][figure] for benchmark, figure in (ours, theirs))
        more, less = (own, peer) if unit == "a second" else (peer, own)
        ratio = more / less if less else float("inf")
        return f"{ratio:.1f}x: {number(own)} against {number(peer)} {unit}", ratio >= times

    return f"{times}x", judge


def of_baseline(times: float, figure: str) -> tuple[str, Judge]:
    return ahead(times, ("versus", f"Plenum: {figure}"), ("versus", f"baseline: {figure}"), figure.split()[-1])


def rate(times: float, benchmark: str, peer: str, things: str) -> tuple[str, Judge]:
    ours, theirs = ((benchmark, f"{side}: {things} a second") for side in ("Plenum", peer))
    return ahead(times, ours, theirs, "a second")


def frames(results: Results) -> tuple[str, bool]:
    figures = (figure for name in OF_FRAMES for figure in results[name].items())
    medians = sorted((ms, name.partition(":")[0]) for name, ms in figures if name.endswith("median frame, ms"))
    slow = [each for each in medians if each[0] >= FRAME_MS]
    named = "; ".join(f"{number(ms)} ms in {scene}" for ms, scene in reversed(slow or medians[-1:]))
    return f"Slowest of {len(medians)} medians: {named}", not slow


def idle(results: Results) -> tuple[str, bool]:
    restless = results["panels"]["panels that draw when idle"]
    return f"{restless:.0f} panels draw", not restless


def command(results: Results) -> tuple[str, bool]:
    ms = results["commands"]["agent list: wall, ms"]
    return f"{number(ms)} ms", ms < COMMAND_MS


def soak(results: Results) -> tuple[str, bool]:
    figures = results["soak"]
    growth = (f"{name} {value:+.1f}" for name, value in figures.items() if re.search("GROWS|growth.*memory", name))
    holds = not figures["processes that grow"] and figures["minutes"] >= HOUR_MINUTES
    return f"In {figures['minutes']:.0f} minutes: {'; '.join(growth)}", holds


ZOOM = ("graph", "graph of 1,000 nodes, zooming 0.08 to 0.21: median frame, ms")
TARGETS: dict[str, tuple[str, Judge]] = {
    "Start, against the web baseline": of_baseline(3.5, "start, s"),
    "Idle memory": of_baseline(3, "idle memory, MB"),
    "Six streaming columns, CPU": of_baseline(4, "streaming CPU, s"),
    "Six streaming columns, memory": of_baseline(4, "streaming memory, MB"),
    "Terminal output": of_baseline(2, "terminal, s"),
    "1,000-node graph, a frame": ahead(10, ZOOM, ("versus", "baseline: graph, CPU ms a frame"), "ms"),
    "Workflow steps, against LangGraph": rate(20, "workflow", "LangGraph", "turns"),
    "Gateway requests, against LiteLLM": rate(40, "gateway", "LiteLLM", "requests"),
    "Any panel at its large size": (f"Under {FRAME_MS} ms a frame", frames),
    "Any panel when idle": ("No frames", idle),
    "`agent list`": (f"Under {COMMAND_MS} ms", command),
    "An hour of mixed use": ("Flat memory, threads and file handles", soak),
}


def build(cargo: str, wanted: list[Benchmark]) -> dict[Path, str]:
    """Each bench's program, by its source less the ending. One build serves all, so their features are unified."""
    files = sorted({benchmark.file for benchmark in wanted if benchmark.crate})
    if not files:
        return {}
    words = [*shlex.split(cargo), "--workspace", "--no-run", "--message-format=json-render-diagnostics"]
    output = subprocess.check_output([*words, *(f"--bench={file}" for file in files)], cwd=ROOT, text=True)
    made = (message for message in map(json.loads, output.splitlines()) if message.get("executable"))
    benches = (message for message in made if message["target"]["kind"] == ["bench"])
    return {Path(bench["manifest_path"]).parent / bench["target"]["name"]: bench["executable"] for bench in benches}


def run(words: list[str], folder: Path, size: float) -> tuple[Figures, bool]:
    """Passes on what it prints. Gives its figures, and whether it ended well."""
    own = {name: value for name, value in os.environ.items() if name not in ("PLENUM_HOME", "PLENUM_ISOLATED")}
    environment, figures = own | {"BENCH_SCALE": f"{size:g}"}, {}
    isolated = [str(ROOT / "scripts/isolated"), *words]
    with subprocess.Popen(isolated, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            if figure := re.fullmatch(r"(.*?) {2,}(-?\d+\.\d+)\n", line):
                figures[figure[1]] = float(figure[2])
    return figures, process.returncode == 0


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_sizes(by_size: dict[float, Results]) -> None:
    print_head("Benchmark", "Figure", *(f"At {size:g}x" for size in by_size), "Last to first")
    first, *_, last = by_size.values()
    for name, figures in first.items():
        for figure, value in figures.items():
            if all(figure in results.get(name, {}) for results in by_size.values()):
                values = (number(results[name][figure]) for results in by_size.values())
                print_row(name, figure, *values, f"{last[name][figure] / value:.1f}" if value else "")


def print_targets(size: float, results: Results) -> bool:
    """Whether none is missed."""
    print_head(f"Measure, at {size:g}x", "Target", "Measured", "Result")
    all_hold = True
    for measure, (target, judge) in TARGETS.items():
        try:
            measured, holds = judge(results)
        except KeyError:
            print_row(measure, target, "", "not measured")
        else:
            print_row(measure, target, measured, "held" if holds else "MISSED")
            all_hold &= holds
    return all_hold


def main() -> None:
    parser = arguments(f"{__doc__}\n{' '.join(BENCHMARKS)}", runs=None)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(BENCHMARKS))
    parser.add_argument("--size", type=float, action="append", help="times the usual size; by default 1 and 10")
    parser.add_argument("--runs", type=int, help="of each scene; by default what each script chooses")
    parser.add_argument("--cargo", default="cargo bench", help="builds the benches: 'cargo bench --features temporal'")
    args = parser.parse_intermixed_args()
    names = list(dict.fromkeys(each for name in args.names for each in (TABLE if name == "table" else [name])))
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {', '.join(unknown)}")
    if not os.access(args.binary, os.X_OK):
        parser.error(f"{args.binary} is not a program")
    if "temporal" in names and b"temporalio_sdk" not in Path(args.binary).read_bytes():
        print("Leaving out temporal: the binary was built without that feature")
        names.remove("temporal")

    if peers := [peer for name in names for peer in BENCHMARKS[name].peers]:
        subprocess.run([PEER, "install", *peers], check=True)
    if "versus" in names:
        subprocess.run([ROOT / "bench/versus.py", "-", "--install"], check=True, stdout=subprocess.DEVNULL)
    # The hour times nothing, so it alone may share the machine with the build.
    names.sort(key=lambda name: name != "soak")
    building = ThreadPoolExecutor().submit(build, args.cargo, [BENCHMARKS[name] for name in names])

    by_size: dict[float, Results] = {size: {} for size in args.size or [1, 10]}
    failed = []
    for size, results in by_size.items():
        for name in (name for name in names if BENCHMARKS[name].scales or size == min(by_size)):
            if name != "soak":
                wait([building])
            benchmark, began = BENCHMARKS[name], time.monotonic()
            print(f"\n== {name}, at {size:g}x", flush=True)
            if benchmark.crate and building.exception():
                failed.append(f"building {name}")
                continue
            if benchmark.crate:
                folder = ROOT / "crates" / benchmark.crate
                words = [building.result()[folder / benchmark.file]]
            else:
                folder, words = ROOT, [sys.executable, f"bench/{benchmark.file}.py", args.binary]
                words += ["--runs", str(args.runs)] if args.runs and benchmark.takes_runs else []
            results[name], ended_well = run(words, folder, size)
            print(f"{'Took' if ended_well else 'FAILED after'} {time.monotonic() - began:.0f} s")
            failed += [] if ended_well else [f"{name} at {size:g}x"]

    if len(by_size) > 1:
        print_sizes(by_size)
    missed = [size for size, results in by_size.items() if not print_targets(size, results)]
    sys.exit(f"\nFailed: {', '.join(failed)}" if failed else int(1 in missed))


if __name__ == "__main__":
    main()
