"""One rule file for each kind of rule that problems use, beside a strong contestant's C++."""

import statistics
import sys
from pathlib import Path

from timing import HERE, Run, output_file, prepare, run, solve

FOLDER = HERE / "kinds"
WORKLOADS = sorted(rules.stem for rules in FOLDER.glob("*.rules"))


def route_length(text: Path) -> int | None:
    """The length of the route that was printed last, if it is as stated and leads from corner to corner."""
    cost, letters = output_file(text).read_text().split()
    with text.open("rb") as board:
        header = board.readline()
        rows, cols = map(int, header.split())
        row = col = 0
        for letter in letters:
            row += (letter == "D") - (letter == "U")
            col += (letter == "R") - (letter == "L")
            if not (0 <= row < rows and 0 <= col < cols):
                return None
            board.seek(len(header) + row * (cols + 1) + col)
            if board.read(1) == b"#":
                return None
    return len(letters) if (row, col, len(letters)) == (rows - 1, cols - 1, int(cost)) else None


def answer(one: Run, problem: str, text: Path) -> bytes | int | None:
    """What must agree. Any of the shortest routes will do."""
    return route_length(text) if problem == "route" and one.output else one.output


def compare(names: list[str], pairs: int) -> None:
    work = prepare(FOLDER / "workloads.py", FOLDER / "contestant.cpp")
    print("\n| Workload | ms | C++ ms | MiB | C++ MiB | vs contestant |\n" + "|---" * 6 + "|")
    ratios = []
    for name in names:
        # `ricochet-pieces` is another rule file for the problem `ricochet`.
        problem = name.split("-")[0]
        text = work / f"{problem}.txt"
        ours: list[Run] = []
        theirs: list[Run] = []
        for _ in range(pairs):
            ours.append(solve(FOLDER / f"{name}.rules", text))
            found = answer(ours[-1], problem, text)
            theirs.append(run([work / "peer", problem], text))
            if found is None or found != answer(theirs[-1], problem, text):
                sys.exit(f"the answers to {name} differ")
        ratios.append(statistics.median(b.seconds / a.seconds for a, b in zip(ours, theirs, strict=True)))
        own_ms, their_ms = (1000 * statistics.median(one.seconds for one in side) for side in (ours, theirs))
        cells = f"{own_ms:.0f} | {their_ms:.0f} | {ours[0].mib:.0f} | {theirs[0].mib:.0f} | {ratios[-1]:.2f}"
        print(f"| {name} | {cells} |", flush=True)
    print(f"| geometric mean | | | | | {statistics.geometric_mean(ratios):.2f} |")
