"""Runs and times whole processes."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
RELEASE = ROOT / "target" / "release"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    seconds: float
    mib: float
    # A digest of what it printed, or None if it failed.
    output: bytes | None


def prepare(generator: Path, source: Path) -> Path:
    """Write the workloads and build the C++ as `peer`, once for each version of their sources."""
    sources = b"".join(path.read_bytes() for path in (source, generator, HERE / "boards.py", *sorted(HERE.glob("*.h"))))
    version = hashlib.sha256(sources).hexdigest()[:12]
    work = ROOT / "target" / f"bench-{version}"
    if not (work / "peer").exists():
        module = ".".join(generator.relative_to(HERE).with_suffix("").parts)
        subprocess.run([sys.executable, "-m", module, work], cwd=HERE, check=True)
        build: list[str | Path] = ["g++", "-std=c++17", "-O3", "-o", work / "peer", source]
        subprocess.run(build, check=True)
    return work


def output_file(text: Path) -> Path:
    """Where the last run on this input left what it printed."""
    return text.with_suffix(".out")


def run(command: Command, text: Path) -> Run:
    """The output is never held whole, since this script's peak memory is the floor of each child's."""
    with text.open("rb") as source, output_file(text).open("w+b") as sink:
        child = subprocess.Popen(command, stdin=source, stdout=sink)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        sink.seek(0)
        digest = hashlib.file_digest(sink, "sha256").digest()
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, digest if status == 0 else None)


def solve_command(binary: Path, rules: Path, text: Path) -> Command:
    return [binary, "solve", "--threads=1", rules, text]


def print_row(*cells: str) -> None:
    print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells), flush=True)


def print_header(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")
