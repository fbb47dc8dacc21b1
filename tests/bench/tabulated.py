"""The five puzzles whose moves are fully tabulated, beside an expert's C++ and the pathfinding crate."""

import statistics
import sys
from pathlib import Path

from timing import HERE, RELEASE, ROOT, Run, prepare, run, solve

WORKLOADS = [
    "horse-batch",
    "horse-large",
    "horse-maze",
    "horse-sealed",
    "horse-tiny",
    "knight-large",
    "knight-maze",
    "knight-sealed",
    "tank-batch",
    "tank-large",
    "tank-maze",
    "tank-sealed",
    "crucible-large",
    "keys-large",
]

# Other pieces on knight-large's board. Terrain gets a board of the same size with three kinds of ground.
TERRAIN = 'tile grass "g" { cost 2 }; tile wood "w" { cost 3 }'
VARIANTS: dict[str, tuple[str, str]] = {
    "knight": ("knight-large", ""),
    "zebra": ("knight-large", "move jump (3, 2) symmetric"),
    "elephant": ("knight-large", "move jump (3, 2) symmetric { blocker (1, 0), (2, 1) }"),
    "king": ("knight-large", "move jump orthogonal; move slant diagonal { blocker (1, 0), (0, 1) }"),
    "knight-terrain": ("terrain-large", TERRAIN),
    "step-terrain": ("terrain-large", f"{TERRAIN}; move jump orthogonal"),
}

# Each larger workload has ten times the cells, or the cases, of the one beside it.
SCALES: dict[str, str] = {
    "horse-tenth": "horse-large",
    "tank-tenth": "tank-large",
    "tank-maze-tenth": "tank-maze",
    "horse-batch-tenth": "horse-batch",
    "horse-tiny-tenth": "horse-tiny",
}


def workloads() -> Path:
    return prepare(HERE / "generate.py", HERE / "baseline.cpp")


def rules_for(workload: str) -> Path:
    name = workload.split("-")[0] + ".rules"
    return HERE / name if (HERE / name).exists() else ROOT / "rules" / name


def compare(names: list[str], pairs: int) -> None:
    work = workloads()
    print("\n| Workload | ms | MiB | tuned MiB | vs pathfinding | vs plain | vs tuned |\n" + "|---" * 7 + "|")
    for name in names:
        puzzle, text = name.split("-")[0], work / f"{name}.txt"
        plain = run([work / "peer", puzzle, "plain"], text)
        crate = run([RELEASE / "examples" / "pathfinding-peer", puzzle], text)
        runs = [(solve(rules_for(name), text), run([work / "peer", puzzle, "tuned"], text)) for _ in range(pairs)]
        outputs = {crate.output, *(one.output for pair in runs for one in pair)}
        if plain.output is None or outputs != {plain.output}:
            sys.exit(f"the answers to {name} differ")
        seconds = statistics.median(ours.seconds for ours, _ in runs)
        ratio = statistics.median(tuned.seconds / ours.seconds for ours, tuned in runs)
        print(
            f"| {name} | {seconds * 1000:.0f} | {runs[0][0].mib:.0f} | {runs[0][1].mib:.0f} "
            f"| {crate.seconds / seconds:.1f} | {plain.seconds / seconds:.1f} | {ratio:.2f} |",
            flush=True,
        )


def typical(rules: Path, text: Path, times: int) -> Run:
    runs = sorted((solve(rules, text) for _ in range(times)), key=lambda one: one.seconds)
    if runs[0].output is None:
        sys.exit(f"gridrule failed on {text}")
    return runs[times // 2]


def other_pieces(times: int) -> None:
    work = workloads()
    print("\n| Rules | ms | Of the knight's time |\n|---|---|---|")
    seconds: dict[str, float] = {}
    for name, (workload, changes) in VARIANTS.items():
        rules = work / f"{name}-variant.rules"
        rules.write_text(f'extends "knight"\n{changes}\n')
        seconds[name] = typical(rules, work / f"{workload}.txt", times).seconds
        print(f"| {name} | {seconds[name] * 1000:.0f} | {seconds[name] / seconds['knight']:.1f} |", flush=True)


def growth(times: int) -> None:
    work = workloads()
    print("\n| From a tenth to all of | Time grows by | Memory grows by |\n|---|---|---|")
    for pair in SCALES.items():
        small, large = (typical(rules_for(name), work / f"{name}.txt", times) for name in pair)
        print(f"| {pair[1]} | {large.seconds / small.seconds:.1f} | {large.mib / small.mib:.1f} |", flush=True)
