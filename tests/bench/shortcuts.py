#!/usr/bin/env python3
"""Time each shortcut on and off, on every workload that takes it, and print its greatest gain.

A gain is the least time without the shortcut over the least time with it.
"""

import argparse
import os
import subprocess
from pathlib import Path

import ordinary
import small
import tabulated
from timing import RELEASE, prepare, run

# A run without a shortcut is stopped after this many times the run with it, and two seconds more.
PATIENCE = 5


def bundled_workloads() -> list[tuple[Path, Path]]:
    kinds = prepare(ordinary.FOLDER / "workloads.py", ordinary.FOLDER / "contestant.cpp")
    boards = tabulated.workloads()
    return [(ordinary.FOLDER / f"{name}.rules", kinds / f"{name.split('-')[0]}.txt") for name in ordinary.WORKLOADS] + [
        (tabulated.rules_for(name), boards / f"{name}.txt") for name in tabulated.WORKLOADS
    ]


def taken(solve: list[str | Path], text: Path, timeout: float) -> list[str]:
    """The shortcuts of a workload, or none if it has no answer in time."""
    command = [*solve, text, "--stats", "--shortcuts", f"--timeout={timeout}"]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    return done.stderr.rpartition("shortcuts:")[2].split() if done.returncode == 0 else []


def gain(solve: list[str | Path], text: Path, shortcut: str, pairs: int) -> tuple[float, bool]:
    """Also says whether the gain is only a lower bound, since the run without the shortcut met a limit."""
    with_it, without = float("inf"), float("inf")
    for _ in range(pairs):
        with_it = min(with_it, run(solve, text).seconds)
        slow = run([*solve, f"--without={shortcut}", f"--timeout={PATIENCE * with_it + 2}"], text)
        without = min(without, slow.seconds)
        if slow.output is None or without > 3 * with_it:
            return without / with_it, slow.output is None
    return without / with_it, False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="RULES=INPUT", help="default: those of the benchmark")
    parser.add_argument("--gridrule", type=Path, default=RELEASE / "gridrule", help="a release build")
    parser.add_argument("--only", nargs="+", metavar="SHORTCUT", help="default: all")
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--timeout", type=float, default=5, help="leave out a workload that takes longer")
    args = parser.parse_args()
    given = [(Path(rules), Path(text)) for rules, text in (pair.split("=") for pair in args.workloads)]

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    gains: dict[str, list[tuple[float, bool, str]]] = {}
    for rules, text in given or bundled_workloads() + small.workloads():
        solve: list[str | Path] = [args.gridrule, "solve", "--threads=1", rules]
        for shortcut in taken(solve, text, args.timeout):
            if not args.only or shortcut in args.only:
                gains.setdefault(shortcut, []).append((*gain(solve, text, shortcut, args.pairs), text.stem))
    print("| Shortcut | Greatest gains |\n|---|---|")
    for shortcut, found in sorted(gains.items()):
        best = sorted(found, reverse=True)[:3]
        cells = (f"{'over ' * is_bound}{ratio:.2f} on {name}" for ratio, is_bound, name in best)
        print(f"| `{shortcut}` | {', '.join(cells)} |")


if __name__ == "__main__":
    main()
