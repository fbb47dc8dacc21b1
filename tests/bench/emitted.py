#!/usr/bin/env python3
"""Time the C++ that `gridrule emit` prints, compiled with `g++ -O2` as a judge would.

It runs `kinds` beside the contestant, and then inputs of contest size on which a plain search is far too slow,
beside `gridrule solve`. Exits 1 if an answer differs.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import ordinary
from timing import HERE, RELEASE, ROOT, Command, print_header, print_row, solve_command

WORK = ROOT / "target" / "bench-emitted"

SHOTS = """
input { read rows, cols; grid rows, cols }
tile floor "."
tile wall "#" solid
move walk orthogonal
move shoot orthogonal { to scan(here, dir, wall) - dir; cost 1000 }
start at (0, 0)
goal farthest
"""

LIVES = """
input { read rows, cols, k; grid rows, cols }
state lives: 0..k = k
tile floor "."
tile flame "#" { set lives = lives - 1 }
move step orthogonal
start at (0, 0)
goal at (rows - 1, cols - 1)
"""

BOAT = """
input { read rows, cols; grid rows, cols }
tile water "."
tile hull "r"
pieces on hull joined
move shift orthogonal
goal at (rows - 100, cols - 100)
"""


def drawn(side: int, symbol: Callable[[int, int], str], ends: str = "") -> str:
    """A square board, with the two `ends` in its first and last cell."""
    text = "\n".join("".join(symbol(row, col) for col in range(side)) for row in range(side))
    return (ends[0] + text[1:-1] + ends[1] if ends else text) + "\n"


def hard_inputs() -> Iterator[tuple[str, str, str]]:
    """What each one needs, its rules and its input."""
    dice = random.Random(1)

    def bundled(name: str) -> str:
        return (ROOT / "rules" / f"{name}.rules").read_text()

    def kind(name: str) -> str:
        return (HERE / "kinds" / f"{name}.rules").read_text()

    yield "Bricks as a surcharge", bundled("tank"), "300 300\n" + drawn(300, lambda r, c: dice.choice("EB"), "YT")
    walled = drawn(1000, lambda r, c: "#" if min(r, c) >= 998 else ".", "SE")
    yield "A rider that stops early", kind("queen"), "1000 1000\n" + walled
    walled = drawn(250, lambda r, c: "#" if min(r, c) >= 248 else "a", "SE")
    yield "Each group of portals once", kind("portals"), "250 250\n" + walled
    yield "Each line scanned once", SHOTS, "1000 1000\n" + drawn(1000, lambda r, c: ".")
    yield "The best budget", LIVES, "500 500 500\n" + drawn(500, lambda r, c: dice.choice(".#"), "..")
    yield "Regions that share labels", bundled("gardens"), drawn(500, lambda r, c: dice.choice("AB"))
    yield "The rim of a large piece", BOAT, "200 200\n" + drawn(200, lambda r, c: "r" if max(r, c) < 100 else ".")


def compiled(binary: Path, rules: Path) -> Command:
    source = subprocess.run([binary, "emit", rules], stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["g++", "-std=c++17", "-O2", "-x", "c++", "-o", WORK / "program", "-"], input=source, check=True)
    return [WORK / "program"]


def compare(name: str, commands: list[Command], text: Path, pairs: int) -> float:
    runs = ordinary.measure(commands, name, text, pairs)
    if runs is None:
        sys.exit(f"the answers differ: {name}")
    ratio: float = statistics.median(b.seconds / a.seconds for a, b in zip(*runs, strict=True))
    print_row(name, *map(ordinary.median_ms, runs), f"{ratio:.2f}")
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=RELEASE / "gridrule", metavar="PATH")
    parser.add_argument("--pairs", type=int, default=3)
    args = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    suite, ratios = ordinary.SUITES["kinds"], []
    print_header("kinds", "Workload", "ms", "C++ ms", "vs contestant")
    for name, workload in suite.workloads.items():
        commands = [compiled(args.binary, workload.rules), suite.peer(args.binary, name)]
        ratios.append(compare(name, commands, suite.text(name), args.pairs))
    print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}")

    print_header("hard inputs", "Needs", "ms", "solve ms", "vs solve")
    rules, text = WORK / "hard.rules", WORK / "hard.txt"
    for name, written, given in hard_inputs():
        rules.write_text(written)
        text.write_text(given)
        compare(name, [compiled(args.binary, rules), solve_command(args.binary, rules, text)], text, args.pairs)


if __name__ == "__main__":
    main()
