"""What each folder's `workloads.py` builds its inputs from."""

import sys
from collections.abc import Callable
from pathlib import Path
from random import Random


class Grid:
    """Random characters, held as the text that will be written."""

    def __init__(self, rng: Random, rows: int, cols: int, shares: dict[bytes, int], floor: bytes = b".") -> None:
        """Each character of a key of `shares` gets that many cells in 256, and `floor` gets the rest."""
        table = b"".join(chars * share for chars, share in shares.items()).ljust(256, floor)
        self.rows, self.cols = rows, cols
        self.text = bytearray(rng.randbytes(rows * (cols + 1)).translate(table))
        self.text[cols :: cols + 1] = b"\n" * rows

    def put(self, row: int, col: int, chars: bytes) -> None:
        at = row * (self.cols + 1) + col
        self.text[at : at + len(chars)] = chars

    def fill(self, row: int, col: int, height: int, width: int, char: bytes) -> None:
        for r in range(row, row + height):
            self.put(r, col, char * width)

    def clearing(self, row: int, col: int, char: bytes, reach: int = 4) -> None:
        """Put `char` on open floor, so that it is not boxed in."""
        top, left = max(row - reach, 0), max(col - reach, 0)
        self.fill(top, left, min(row + reach + 1, self.rows) - top, min(col + reach + 1, self.cols) - left, b".")
        self.put(row, col, char)

    def case(self, *extra: int) -> bytes:
        return line(self.rows, self.cols, *extra) + self.text


def line(*numbers: int) -> bytes:
    return " ".join(map(str, numbers)).encode() + b"\n"


def batch(cases: list[bytes]) -> bytes:
    return line(len(cases)) + b"".join(cases)


def maze(rng: Random, size: int, shares: dict[bytes, int], thickness: int = 1) -> Grid:
    """Corner to corner, with two long walls across the way, so that heading straight for the goal fails."""
    grid = Grid(rng, size, size, shares)
    grid.fill(size // 3, 0, thickness, size - size // 4, b"#")
    grid.fill(size * 2 // 3, size // 4, thickness, size - size // 4, b"#")
    grid.clearing(0, 0, b"S")
    grid.clearing(size - 1, size - 1, b"E")
    return grid


def write(workloads: dict[str, Callable[[Random], bytes]]) -> None:
    """Each file has its own seed, taken from its name, so adding a workload never changes the others."""
    if len(sys.argv) < 2:
        sys.exit("usage: python3 -m SET.workloads OUTDIR [NAME..]")
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or workloads:
        (out / f"{name}.txt").write_bytes(workloads[name](Random(name)))
