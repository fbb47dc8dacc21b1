"""The five puzzles whose moves are fully tabulated, beside an expert's C++ and the pathfinding crate."""

import statistics
import sys
from pathlib import Path

from timing import HERE, RELEASE, ROOT, Run, prepare, print_header, print_row, run, solve_command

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


def compare(binary: Path, names: list[str], pairs: int) -> None:
    work = workloads()
    # Only cargo builds the crate's program, so with `--binary` it may be missing.
    crate = RELEASE / "examples" / "pathfinding-peer"
    peers = ["pathfinding", "plain", "tuned"] if crate.exists() else ["plain", "tuned"]
    print_header("tabulated", "Workload", "ms", "MiB", "tuned MiB", *(f"vs {peer}" for peer in peers))
    table = []
    for name in names:
        puzzle, text = name.split("-")[0], work / f"{name}.txt"
        once = [run([crate, puzzle], text)] if "pathfinding" in peers else []
        once.append(run([work / "peer", puzzle, "plain"], text))
        solve = solve_command(binary, rules_for(name), text)
        runs = [(run(solve, text), run([work / "peer", puzzle, "tuned"], text)) for _ in range(pairs)]
        outputs = {one.output for group in (once, *runs) for one in group}
        if None in outputs or len(outputs) > 1:
            sys.exit(f"the answers to {name} differ")
        seconds = statistics.median(ours.seconds for ours, _ in runs)
        ratio = statistics.median(tuned.seconds / ours.seconds for ours, tuned in runs)
        table.append([*(one.seconds / seconds for one in once), ratio])
        print_row(name, f"{seconds * 1000:.0f}", *(f"{one.mib:.0f}" for one in runs[0]), *ratio_cells(table[-1]))
    means = [statistics.geometric_mean(column) for column in zip(*table, strict=True)]
    print_row("geometric mean", "", "", "", *ratio_cells(means))


def ratio_cells(ratios: list[float]) -> list[str]:
    """Only the last peer runs often enough to earn two decimals."""
    return [*(f"{ratio:.1f}" for ratio in ratios[:-1]), f"{ratios[-1]:.2f}"]


def typical(binary: Path, rules: Path, text: Path, times: int) -> Run:
    runs = sorted((run(solve_command(binary, rules, text), text) for _ in range(times)), key=lambda one: one.seconds)
    if runs[0].output is None:
        sys.exit(f"gridrule failed on {text}")
    return runs[times // 2]


def other_pieces(binary: Path, times: int) -> None:
    work = workloads()
    print_header("Other pieces", "Rules", "ms", "Of the knight's time")
    seconds: dict[str, float] = {}
    for name, (workload, changes) in VARIANTS.items():
        rules = work / f"{name}-variant.rules"
        rules.write_text(f'extends "knight"\n{changes}\n')
        seconds[name] = typical(binary, rules, work / f"{workload}.txt", times).seconds
        print(f"| {name} | {seconds[name] * 1000:.0f} | {seconds[name] / seconds['knight']:.1f} |", flush=True)


def growth(binary: Path, times: int) -> None:
    work = workloads()
    print_header("Growth", "From a tenth to all of", "Time grows by", "Memory grows by")
    for pair in SCALES.items():
        small, large = (typical(binary, rules_for(name), work / f"{name}.txt", times) for name in pair)
        print(f"| {pair[1]} | {large.seconds / small.seconds:.1f} | {large.mib / small.mib:.1f} |", flush=True)
