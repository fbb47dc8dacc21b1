"""Small workloads for the shortcuts that no workload of the main benchmark takes."""

import random
from pathlib import Path

from timing import ROOT

WALK = 'tile floor "."\ntile wall "#" solid\nmove step orthogonal\n'
CORNERS = "start at (0, 0)\ngoal at (height - 1, width - 1)\n"


def board(side: int, symbols: str) -> str:
    """Random symbols, with the first of them along the edges."""
    choose = random.Random(side).choices
    inner = ("".join([symbols[0], *choose(symbols, k=side - 2), symbols[0]]) for _ in range(side - 2))
    return "\n".join([symbols[0] * side, *inner, symbols[0] * side, ""])


def corridor(side: int) -> str:
    """One way that winds through every other row."""
    walls = ["#" * (side - 1) + ".", "." + "#" * (side - 1)]
    return "".join((walls[row // 2 % 2] if row % 2 else "." * side) + "\n" for row in range(side))


def sources() -> dict[str, tuple[str, str]]:
    """The rules and the input of each."""
    return {
        "corridor": (WALK + CORNERS, corridor(2001)),
        "lives": (
            'state lives: 0..500 = 500\ntile floor "."\ntile trap "^" { set lives = lives - 1 }\n'
            "move step orthogonal\n" + CORNERS,
            board(300, "..^"),
        ),
        "long-jumps": (
            'tile pad "1".."9"\nmove jump east, south { repeat 1..here.value * 20 }\n' + CORNERS,
            board(600, "123456789"),
        ),
        "far-pairs": (
            WALK + 'start at (0, 0)\noutput "{count(a in all(floor): count(b in all(floor): a.row < b.col) > 9)}"',
            board(60, "..#"),
        ),
        "one-source": (
            "input { read n; grid n, n; cases 500 { read r, c } }\n"
            + WALK
            + 'search corner { start at (0, 0) }\noutput "{corner[(r, c)]}"',
            "300\n" + board(300, "...#") + "".join(f"0 {case % 300}\n" for case in range(500)),
        ),
        "edits": (
            "input { read n; grid n, n; cases 2000 { read r, c; put wall at (r, c) } }\n"
            'tile floor "."\ntile wall "#" solid\nmove step orthogonal { when not (there + dir) is wall }\n'
            "start at (0, 0)\ngoal at (0, 9)\n" + 'output "{route}"',
            "500\n" + board(500, "...#") + "".join(f"{2 + case % 400} 9\n" for case in range(2000)),
        ),
        "shared-count": (
            "input { read n; grid n, n; cases 2000 { read r } }\n"
            + WALK
            + 'output "{r + count(c in all(floor): (c + east) is wall)}"',
            "300\n" + board(300, "...#") + "7\n" * 2000,
        ),
        "one-toll": (
            WALK + "move fly { when here == (0, 5); to (9, 0); cost 50 + here.col * here.row }\n" + CORNERS,
            board(2000, "....#"),
        ),
        "near-goal": (
            'state heading: direction = east\ntile floor "."\ntile wall "#" solid\n'
            + "move step orthogonal { cost if dir == heading then 1 else 2; set heading = dir }\n"
            + "start at (500, 500)\ngoal at (0, 500)\nestimate here.row + abs(here.col - 500)",
            board(1000, "........#"),
        ),
        "boat": (
            WALK + 'tile hull "r"\npieces on hull joined\ngoal at (160, 160)',
            "".join(("r" * 40 if row < 40 else "").ljust(200, ".") + "\n" for row in range(200)),
        ),
        "crates": (
            'tile floor "."\ntile crate "a".."z"\nstart with board\n'
            + "move push orthogonal { from any crate; when there is floor; then { swap here, there } }\n"
            + "goal when every(c in now(crate): c.row == 3)",
            "abcde\n.....\n.....\n.....\n",
        ),
    }


def workloads() -> list[tuple[Path, Path]]:
    folder = ROOT / "target" / "bench-small"
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, (rules, text) in sources().items():
        paths.append((folder / f"{name}.rules", folder / f"{name}.txt"))
        paths[-1][0].write_text(rules)
        paths[-1][1].write_text(text)
    return paths
