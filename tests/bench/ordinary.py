"""Folders of rule files, each timed beside another program that must give the same answers."""

import importlib
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from timing import HERE, ROOT, Command, Run, output_file, prepare, print_header, print_row, run, solve_command


@dataclass(frozen=True)
class Workload:
    has: str
    rules: Path
    # The name of its input, and of the contestant's solver.
    problem: str


@dataclass(frozen=True)
class Suite:
    """A set of workloads, printed as one table."""

    # Holds `workloads.py` and `contestant.cpp`.
    folder: Path
    workloads: dict[str, Workload]
    # The peer is the folder's own rule file for the problem, and not the contestant.
    is_respelled: bool = False
    # Rule files that are timed on every input too, each in a column of its own.
    others: list[Path] = field(default_factory=list)

    def work(self) -> Path:
        return prepare(self.folder / "workloads.py", self.folder / "contestant.cpp")

    def text(self, name: str) -> Path:
        return self.work() / f"{self.workloads[name].problem}.txt"

    def peer(self, binary: Path, name: str) -> Command:
        problem = self.workloads[name].problem
        if self.is_respelled:
            return solve_command(binary, self.folder / f"{problem}.rules", self.text(name))
        return [self.work() / "peer", problem]


def problems(title: str, *others: Path) -> Suite:
    """An input with no rule file of its name takes `puzzle.rules`. `NAME-WHAT.rules` takes the input of `NAME`."""
    folder, module = HERE / title, importlib.import_module(f"{title}.workloads")
    files = {rules.stem: rules for rules in folder.glob("*.rules")}
    workloads = {}
    for name in sorted({*module.WORKLOADS, *files} - {"puzzle"}):
        problem = name if name in module.WORKLOADS else name.split("-")[0]
        workloads[name] = Workload(module.HAS[name], files.get(name, folder / "puzzle.rules"), problem)
    return Suite(folder, workloads, others=list(others))


def respellings(title: str, originals: str) -> Suite:
    """`NAME.WHAT.rules` means the same as the original `NAME.rules`. Its second line says how it differs."""
    workloads = {}
    for rules in sorted((HERE / title).glob("*.rules")):
        has = rules.read_text().splitlines()[1].removeprefix("# Respelled: ").removesuffix(".")
        workloads[rules.stem] = Workload(has[0].upper() + has[1:], rules, rules.name.split(".")[0])
    return Suite(HERE / originals, workloads, is_respelled=True)


SUITES = {
    "kinds": problems("kinds"),
    "direct": problems("direct"),
    "games": problems("games"),
    "maps": problems("maps", ROOT / "rules" / "movingai.rules"),
    "spellings": respellings("spellings", "kinds"),
    "untuned": problems("untuned"),
}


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


def measure(commands: list[Command], problem: str, text: Path, rounds: int) -> list[list[Run]] | None:
    """The runs of each command, taken in turn, or None if one fails or the answers differ."""
    runs: list[list[Run]] = [[] for _ in commands]
    answers = set()
    for _ in range(rounds):
        for command, side in zip(commands, runs, strict=True):
            side.append(run(command, text))
            answers.add(answer(side[-1], problem, text))
        if None in answers or len(answers) > 1:
            return None
    return runs


def median_ms(runs: list[Run]) -> str:
    return f"{1000 * statistics.median(one.seconds for one in runs):.0f}"


def compare(binary: Path, title: str, names: list[str], pairs: int) -> None:
    suite = SUITES[title]
    short, peer = ("original", "original") if suite.is_respelled else ("C++", "contestant")
    columns = ["Has", "ms", *(f"{rules.stem} ms" for rules in suite.others), f"{short} ms", "MiB", f"{short} MiB"]
    print_header(title, "Workload", *columns, f"vs {peer}")
    ratios = []
    for name in names:
        workload, text = suite.workloads[name], suite.text(name)
        commands = [solve_command(binary, rules, text) for rules in (workload.rules, *suite.others)]
        runs = measure([*commands, suite.peer(binary, name)], workload.problem, text, pairs)
        if runs is None:
            sys.exit(f"the answers to {name} differ")
        ours, theirs = runs[0], runs[-1]
        ratios.append(statistics.median(b.seconds / a.seconds for a, b in zip(ours, theirs, strict=True)))
        memory = f"{ours[0].mib:.0f}", f"{theirs[0].mib:.0f}"
        print_row(name, workload.has, *map(median_ms, runs), *memory, f"{ratios[-1]:.2f}")
    print_row("geometric mean", *[""] * len(columns), f"{statistics.geometric_mean(ratios):.2f}")
