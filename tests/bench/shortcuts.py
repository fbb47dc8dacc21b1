#!/usr/bin/env python3
"""Time each shortcut on and off, on every workload that takes it, and print its greatest gain.

A gain is the least time without the shortcut over the least time with it.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import ordinary
import small
import tabulated
from sets import SETS, choose
from timing import RELEASE, ROOT, Command, run, solve_command

# A run without a shortcut is stopped after this many times the run with it, and two seconds more.
PATIENCE = 5


def all_shortcuts() -> list[str]:
    return re.findall(r"const (\w+) = 1 <<", (ROOT / "src" / "base" / "shortcut.rs").read_text())


def bundled(title: str, name: str) -> tuple[Path, Path]:
    """The rules and the input of a workload."""
    if title == "tabulated":
        return tabulated.rules_for(name), tabulated.workloads() / f"{name}.txt"
    suite = ordinary.SUITES[title]
    return suite.workloads[name].rules, suite.text(name)


def workloads(parser: argparse.ArgumentParser, wanted: list[str]) -> list[tuple[str, Path, Path]]:
    """The name, the rules and the input of each."""
    wanted = wanted or [*(title for title in SETS if title != "spellings"), "small"]
    chosen = choose(parser, [word for word in wanted if "=" not in word and word != "small"])
    given = [(Path(rules), Path(text)) for rules, text in (word.split("=") for word in wanted if "=" in word)]
    if "small" in wanted:
        given += small.workloads()
    named = [(name, *bundled(title, name)) for title, names in chosen.items() for name in names]
    return named + [(text.stem, rules, text) for rules, text in given]


def taken(solve: Command, timeout: float) -> list[str] | None:
    """The shortcuts of a workload, or None if it has no answer in time."""
    command = [*solve, "--stats", "--shortcuts", f"--timeout={timeout}"]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    return done.stderr.rpartition("shortcuts:")[2].split() if done.returncode == 0 else None


def gain(solve: Command, text: Path, shortcut: str, pairs: int) -> tuple[float, bool]:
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
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a set, a workload, `small`, or RULES=INPUT; default: `small`, and every set but `spellings`",
    )
    parser.add_argument("--binary", type=Path, metavar="PATH", default=RELEASE / "gridrule", help="a release build")
    parser.add_argument("--only", metavar="SHORTCUT,...", help="default: all")
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--timeout", type=float, default=5, help="leave out a workload that takes longer")
    args = parser.parse_args()
    known = all_shortcuts()
    shortcuts = args.only.split(",") if args.only else known
    if unknown := set(shortcuts) - set(known):
        parser.error(f"no shortcut named {min(unknown)}")
    if not args.binary.is_file():
        parser.error(f"no binary at {args.binary}")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    gains: dict[str, list[tuple[float, bool, str]]] = {shortcut: [] for shortcut in shortcuts}
    for name, rules, text in workloads(parser, args.names):
        solve = solve_command(args.binary.resolve(), rules, text)
        took = taken(solve, args.timeout)
        if took is None:
            print(f"{name} is left out, since it failed or ran out of time", file=sys.stderr)
        for shortcut in gains.keys() & (took or []):
            gains[shortcut].append((*gain(solve, text, shortcut, args.pairs), name))
    print("| Shortcut | Greatest gains |\n|---|---|")
    for shortcut, found in sorted(gains.items()):
        best = sorted(found, reverse=True)[:3]
        cells = (f"{'over ' * is_bound}{ratio:.2f} on {name}" for ratio, is_bound, name in best)
        print(f"| `{shortcut}` | {', '.join(cells) or 'not taken'} |")


if __name__ == "__main__":
    main()
