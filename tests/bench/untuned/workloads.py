"""Problems from outside the sets that the engines were tuned on."""

from collections.abc import Callable, Iterable
from random import Random

from boards import batch, line, write

Rows = list[bytearray]


def scatter(rng: Random, rows: int, cols: int, shares: dict[bytes, int], floor: bytes = b".") -> Rows:
    """Each character of a key of `shares` gets that many cells in 256, and `floor` gets the rest."""
    table = b"".join(chars * share for chars, share in shares.items()).ljust(256, floor)
    return [bytearray(rng.randbytes(cols).translate(table)) for _ in range(rows)]


def clear_corners(grid: Rows, size: int, floor: bytes) -> None:
    for row in range(size):
        grid[row][:size] = floor * size
        grid[-1 - row][-size:] = floor * size


def text(rows: Iterable[bytearray]) -> bytes:
    return b"\n".join(rows) + b"\n"


def open_cell(rng: Random, grid: Rows) -> tuple[int, int]:
    """A random floor cell, counted from 1."""
    while True:
        row, col = rng.randrange(len(grid)), rng.randrange(len(grid[0]))
        if grid[row][col] == ord("."):
            return row + 1, col + 1


def breach(rng: Random) -> bytes:
    size = 1000
    return batch([line(size, size) + text(scatter(rng, size, size, {b"1": walls}, b"0")) for walls in (60, 105, 150)])


def causeway(rng: Random) -> bytes:
    size = 3500
    grid = scatter(rng, size, size, {})
    for middle in (size // 5, size - size // 5):
        west = east = size // 12
        for row in range(middle - size // 6, middle + size // 6):
            west, east = (min(max(reach + rng.randint(-6, 6), 1), size // 6) for reach in (west, east))
            grid[row][middle - west : middle + east] = b"#" * (west + east)
    return line(size, size) + text(grid)


def cave(rng: Random) -> bytes:
    rows, cols = 1600, 1000
    # The mouth and the target must be rocky, so the depth is a multiple of 3.
    return line(3 * rng.randint(1000, 4000), rows, cols, rows - rows // 10, cols - cols // 10)


def dice(rng: Random) -> bytes:
    size = 450
    grid = scatter(rng, size, size, {b"123456789": 25}, b"#")
    clear_corners(grid, 3, b"5")
    return line(size, size) + text(grid)


def ladders(rng: Random) -> bytes:
    cases = []
    for _ in range(20000):
        size = rng.randint(10, 20)
        last = size * size
        leads = ["0"] * last
        for square in rng.sample(range(2, last), rng.randint(1, last // 8)):
            leads[square - 1] = str(rng.randint(1, last))
        rows = [leads[row * size : (row + 1) * size][:: -1 if row % 2 else 1] for row in reversed(range(size))]
        cases.append(line(size) + "".join(" ".join(row) + "\n" for row in rows).encode())
    return batch(cases)


def meteors(rng: Random) -> bytes:
    side = 1800
    field = side - 3
    # One cell in five is enough to ruin the whole field. The strikes on its two near edges close the gaps there.
    cells = [(row, col) for row in range(field) for col in range(2 * row % 5, field, 5)]
    cells += [cell for i in range(0, field, 2) for cell in ((0, i), (i, 0))]
    strikes = [(row, col, 2 * (row + col) + 10 + rng.getrandbits(6)) for row, col in cells]
    for _ in range(side * side // 30):
        row, col = rng.randrange(2, field), rng.randrange(2, field)
        strikes.append((row, col, rng.randint(1, row + col)))
    rng.shuffle(strikes)
    return line(side, len(strikes)) + "".join(f"{row} {col} {time}\n" for row, col, time in strikes).encode()


def museum(rng: Random) -> bytes:
    size, visits = 2000, 100000
    grid = scatter(rng, size, size, {b"*": 120})
    grid[0][:] = grid[-1][:] = b"*" * size
    for row in grid:
        row[0] = row[-1] = ord("*")
    return line(size, size, visits) + text(grid) + b"".join(line(*open_cell(rng, grid)) for _ in range(visits))


def trailheads(rng: Random) -> bytes:
    size = 1500
    ridge = b"012345678987654321"
    across, down = [0], [0]
    for walk in (across, down):
        way = 1
        while len(walk) < size:
            way = -way if rng.random() < 0.1 else way
            walk.append(walk[-1] + way)
    profiles = [bytes(ridge[(shift + step) % 18] for step in across) for shift in range(18)]
    grid = [bytearray(profiles[shift % 18]) for shift in down]
    for row in grid:
        for col in rng.sample(range(size), size // 7):
            row[col] = rng.choice(ridge)
    return line(size, size) + text(grid)


WORKLOADS: dict[str, Callable[[Random], bytes]] = {
    "breach": breach,
    "causeway": causeway,
    "cave": cave,
    "dice": dice,
    "ladders": ladders,
    "meteors": meteors,
    "museum": museum,
    "trailheads": trailheads,
}

HAS = {
    "breach": "The regions around each wall",
    "causeway": "Starts and goals from a named search",
    "cave": "A board that the `input` computes",
    "dice": "Three faces of a die as state",
    "ladders": "A computed `to` on 20,000 small boards",
    "meteors": "Timed `put`s, and `elapsed`",
    "museum": "100,000 sums over `cells`",
    "trailheads": "A named search from each of many cells",
}


if __name__ == "__main__":
    write(WORKLOADS)
