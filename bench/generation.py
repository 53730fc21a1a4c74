#!/usr/bin/env python3
"""Time the built-in models beside llama.cpp, on the same GGUF files and the same number of threads.

  scripts/peer install llama
  bench/generation.py PLENUM_BINARY [GGUF_FILE...] [--threads N] [--runs N]

The two take turns, so both meet the same load. Prints the median tokens/s of each, and exits with 1 if
Plenum's median for writing is below llama.cpp's divided by 1.5.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from harness import PEER, arguments, report

ALLOWED_RATIO = 1.5
WRITTEN_TOKENS = 128
QUESTION = "Write a long story about a lighthouse keeper, in many chapters."
LONG_PROMPT = "The keeper climbed the stairs and lit the lamp. " * 48 + "What did the keeper do?"


def run(command: list[str], environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command[:3])} failed: {done.stderr or done.stdout}")
    return done.stdout


def peer(name: str) -> Path:
    return Path(run([str(PEER), "path", name]).strip())


def measure(binary: str, model: Path, threads: int, home: str) -> dict[str, tuple[float, float]]:
    """Plenum's and llama.cpp's tokens/s in each scene."""

    def plenum(prompt: str, tokens: int) -> Any:
        words = ["ask", f"local/{model}", prompt, "--json", "--temperature", "0", "--max-tokens", str(tokens)]
        return json.loads(run([binary, *words], os.environ | {"PLENUM_HOME": home, "PLENUM_THREADS": str(threads)}))

    def llama(read: int, written: int, earlier: int) -> float:
        options = {"-m": model, "-t": threads, "-p": read, "-n": written, "-d": earlier, "-r": 1, "-o": "json"}
        words = [str(word) for option in options.items() for word in option]
        return float(json.loads(run([str(peer("llama") / "bin" / "llama-bench"), *words]))[0]["avg_ts"])

    story = plenum(QUESTION, WRITTEN_TOKENS)
    writing = story["tokens_per_second"], llama(0, story["usage"]["output_tokens"], story["usage"]["input_tokens"])
    reply = plenum(LONG_PROMPT, 1)
    read = reply["usage"]["input_tokens"]
    return {"writing": writing, "reading": (read * 1000 / reply["first_token_ms"], llama(read, 0, 0))}


def main() -> None:
    parser = arguments(__doc__, runs=5)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    is_fast_enough = True
    with tempfile.TemporaryDirectory() as home:
        for model in (
            args.models or sorted(peer("models").glob("*.gguf")) or sys.exit("run: scripts/peer install llama")
        ):
            _warm_up, *samples = (
                measure(args.binary, model.absolute(), args.threads, home) for _ in range(args.runs + 1)
            )
            for scene in samples[0]:
                ours, theirs = zip(*(sample[scene] for sample in samples), strict=True)
                report(f"{model.name} {scene}: Plenum, tokens/s", median(ours))
                report(f"{model.name} {scene}: llama.cpp, tokens/s", median(theirs))
                is_fast_enough &= scene != "writing" or median(ours) * ALLOWED_RATIO >= median(theirs)
    sys.exit(0 if is_fast_enough else 1)


if __name__ == "__main__":
    main()
