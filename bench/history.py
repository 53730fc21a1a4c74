#!/usr/bin/env python3
"""Time import, search, start and deletion with 10,000 conversations and 200,000 messages, process start included.

  scripts/isolated bench/history.py PLENUM_BINARY [--runs N]

The window is timed from its launch until it is mapped. Needs xdotool.
"""

import itertools
import json
import os
import random
import string
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import arguments, report, require_isolation, scaled

CONVERSATIONS, TURNS, VOCABULARY, YEAR_SECONDS = 10_000, 20, 30_000, 365 * 86_400
SEARCHES = {
    "a word in every message": "everywhere",
    "three such words": "everywhere always the",
    "one letter": "e",
    "a prefix of thousands of words": "inter",
    "a prefix of a hundred words": "intera",
    "a word in one message": "needle",
    "that and one in every message": "everywhere needle",
    "two words that never meet": "question reply",
    "one CJK character": "猫",
    "four CJK characters": "黑猫白猫",
    "a word in no message": "absentee",
}


def export(conversations: int) -> list[dict[str, object]]:
    """In ChatGPT's format, over the last year. Prompts have 15 words and answers 100, drawn by Zipf's law."""
    chance, now = random.Random(1), time.time()
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(VOCABULARY)]
    words[9::10] = [f"inter{word}" for word in words[9::10]]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def node(number: int, turn: int) -> dict[str, object]:
        role, word, length = [("user", "question", 15), ("assistant", "reply", 100)][turn % 2]
        text = " ".join(["everywhere always the", word, *chance.choices(words, cum_weights=weights, k=length)])
        text += " 不管黑猫白猫" * (turn % 5 == 0) + " needle" * (number == turn == 0)
        at = now - YEAR_SECONDS * (1 - number / conversations) + turn
        message = {"author": {"role": role}, "create_time": at, "content": {"parts": [text]}}
        return {"parent": str(turn - 1), "message": message}

    return [
        {
            "id": str(number),
            "title": " ".join(chance.choices(words, k=4)),
            "mapping": {str(turn): node(number, turn) for turn in range(TURNS)},
        }
        for number in range(conversations)
    ]


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def main() -> None:
    args = arguments(__doc__, runs=21).parse_args()
    require_isolation()

    with tempfile.TemporaryDirectory() as folder:
        empty, full, source = (Path(folder, name) for name in ("empty", "full", "conversations.json"))

        def plenum(*words: object, home: Path = full) -> bytes:
            command = [args.binary, *map(str, words), "--json"]
            return subprocess.check_output(command, env=os.environ | {"PLENUM_HOME": str(home)})

        def timed(*words: object, home: Path = full) -> float:
            return milliseconds(lambda: plenum(*words, home=home))

        def window(home: Path) -> float:
            started = time.perf_counter()
            with subprocess.Popen([args.binary], env=os.environ | {"PLENUM_HOME": str(home)}) as studio:
                look = ["xdotool", "search", "--onlyvisible", "--pid", str(studio.pid)]
                while studio.poll() is None and subprocess.run(look, stdout=subprocess.DEVNULL).returncode:
                    pass
                elapsed = (time.perf_counter() - started) * 1000
                studio.terminate()
            return elapsed

        def starts(scene: str, start: Callable[[Path], float]) -> None:
            _warm_up, *pairs = ((start(empty), start(full)) for _ in range(args.runs + 1))
            without, with_history = map(median, zip(*pairs, strict=True))
            report(f"{scene}, ms", with_history)
            report(f"{scene} with an empty store, ms", without)

        # Each file stays within what one import may hold.
        everything, importing, again = export(scaled(CONVERSATIONS)), 0.0, 0.0
        for start in range(0, len(everything), CONVERSATIONS):
            source.write_text(json.dumps(everything[start : start + CONVERSATIONS]))
            importing += timed("history", "import", source)
            again += timed("history", "import", source)
        del everything
        report("import, ms", importing)
        report("import again, ms", again)
        report("the store, MB", (full / "plenum.db").stat().st_size / 2**20)
        starts("agent list", lambda home: timed("agent", "list", home=home))
        starts("studio", window)
        for scene, text in SEARCHES.items():
            plenum("history", "search", text)
            report(f"search, {scene}, ms", median(timed("history", "search", text) for _ in range(args.runs)))
        listed = json.loads(plenum("history", "list", "--limit", args.runs))
        report("delete, ms", median(timed("history", "delete", each["id"]) for each in listed))
        report("backup, ms", timed("backup", Path(folder, "backup")))
        report("restore, ms", timed("restore", Path(folder, "backup")))


if __name__ == "__main__":
    main()
