"""Problems whose rules are written the direct way."""

from collections.abc import Callable
from random import Random

from boards import Grid, batch, line, maze, write

LETTERS = b"abcdefghijklmnopqrstuvwxyz"


def slider(rng: Random) -> bytes:
    """Four rows of five, with most of the nine black stones at the bottom."""
    top, bottom = list(b"bwwwwwwww_"), list(b"bbbbbbbbww")
    rng.shuffle(top)
    rng.shuffle(bottom)
    stones = bytes(top + bottom)
    return line(4, 5) + b"".join(stones[at : at + 5] + b"\n" for at in range(0, 20, 5))


def wormholes(rng: Random, size: int = 1500, pads: int = 600) -> bytes:
    """The pads keep clear of the goal's third of the board."""
    grid = maze(rng, size, {b"#": 51})
    for _ in range(pads):
        west, east = rng.choices(LETTERS, k=2)
        grid.put(rng.randrange(5, size * 2 // 3), rng.randrange(size - 2), bytes([west, ord("."), east]))
    return grid.case(5)


def flights(rng: Random, size: int = 500, trips: int = 12) -> bytes:
    """About five cities share each number."""
    rows = [line(*rng.choices(range(1, size * size // 5), k=size)) for _ in range(size)]
    return line(size, size) + b"".join(rows) + batch([line(*rng.choices(range(size), k=4)) for _ in range(trips)])


def river(rng: Random, rows: int = 150, cols: int = 1000) -> bytes:
    text = line(rows, cols, rows // 3)
    for _ in range(rows):
        stones = [(col, rng.randrange(1, 1001)) for col in rng.sample(range(cols), rng.randrange(6, 11))]
        text += line(len(stones), *(number for stone in stones for number in stone))
    return text


def drill(rng: Random, size: int = 220) -> bytes:
    grid = Grid(rng, size, size, {b"BR": 104})
    grid.clearing(0, 0, b"S")
    grid.clearing(size - 1, size - 1, b"E")
    return grid.case(size * 50)


def fuel(rng: Random, size: int = 600) -> bytes:
    """The tank is a little too small for any of the shortest ways."""
    grid = Grid(rng, size, size, {b"#": 46, b"0123456789": 21})
    grid.fill(0, 0, 4, 4, b"1")
    grid.fill(size - 4, size - 4, 4, 4, b"1")
    return grid.case(size * 31 // 6)


def labyrinth(rng: Random, size: int = 2500) -> bytes:
    grid = Grid(rng, size, size, {b"#": 77})
    grid.clearing(size // 2, size // 2, b"S")
    return grid.case(size // 2, size * 2 // 5)


def shops(rng: Random, size: int = 600) -> bytes:
    grid = Grid(rng, size, size, {b"#": 64})
    for letter in LETTERS * (size // 6):
        grid.put(rng.randrange(size), rng.randrange(size), bytes([letter]))
    return grid.case()


def earshot(rng: Random, size: int = 160) -> bytes:
    grid = Grid(rng, size, size, {b"#": 90})
    grid.clearing(size // 2, size // 2, b"S")
    return grid.case(15, 25)


def klotski(rng: Random) -> bytes:
    """The large square at the top, and five dominoes and four small squares anywhere."""
    while True:
        cells = bytearray(b".AA.\n.AA.\n....\n....\n....\n")
        for letter, reach in zip(b"BCDEFGHIJ", [*rng.choices((1, 5, 5), k=5), 0, 0, 0, 0]):
            free = [at for at in range(25 - reach) if cells[at] == cells[at + reach] == ord(".")]
            if not free:
                break
            at = rng.choice(free)
            cells[at] = cells[at + reach] = letter
        else:
            return bytes(cells)


def fifteen(rng: Random, slides: int = 46) -> bytes:
    """Played backwards from the solved position, with no slide undone at once."""
    cells, gap, last = [*range(1, 16), 0], 15, 15
    for _ in range(slides):
        beside = [to for to in range(16) if abs(to // 4 - gap // 4) + abs(to % 4 - gap % 4) == 1 and to != last]
        last, gap = gap, rng.choice(beside)
        cells[last], cells[gap] = cells[gap], 0
    return b"".join(line(*cells[at : at + 4]) for at in range(0, 16, 4))


def keyboard(rng: Random, size: int = 50, length: int = 1000) -> bytes:
    """Every fifth row and column has no hole, and the keys lie on them, so that each can be reached."""
    grid = Grid(rng, size, size, {b"#": 100})
    for at in range(0, size, 5):
        grid.fill(at, 0, 1, size, b".")
        grid.fill(0, at, size, 1, b".")
    keys = LETTERS + LETTERS.upper() + b"0123456789"
    lanes = [(row, col) for row in range(size) for col in range(size) if row % 5 == 0 or col % 5 == 0]
    for key, cell in zip(keys, rng.sample(lanes, len(keys))):
        grid.put(*cell, bytes([key]))
    return grid.case() + bytes(rng.choices(keys, k=length)) + b"\n"


def balance(rng: Random, size: int = 40) -> bytes:
    """The target is near the greatest total, so that it is often missed."""
    rows = [line(*rng.choices(range(81), k=size)) for _ in range(size)]
    return line(size, size, rng.randrange(105 * size, 120 * size)) + b"".join(rows)


def shove(rng: Random, size: int = 7) -> bytes:
    """The crates and targets keep off the rim."""
    grid = Grid(rng, size, size, {b"#": 20})
    inner = [(row, col) for row in range(1, size - 1) for col in range(1, size - 1)]
    for cell, char in zip(rng.sample(inner, 9), b"SBBBBBTTT"):
        grid.put(*cell, bytes([char]))
    return grid.case()


WORKLOADS: dict[str, Callable[[Random], bytes]] = {
    "balance": lambda rng: batch([balance(rng) for _ in range(60)]),
    "diameter": lambda rng: Grid(rng, 70, 70, {b"#": 49, b"123456789": 23}).case(),
    "drill": drill,
    "earshot": lambda rng: batch([earshot(rng) for _ in range(8)]),
    "fifteen": lambda rng: batch([fifteen(rng) for _ in range(12)]),
    "flights": flights,
    "fuel": fuel,
    "hopper": lambda rng: maze(rng, 400, {b"#": 51}, thickness=3).case(),
    "keyboard": lambda rng: batch([keyboard(rng) for _ in range(60)]),
    "klotski": lambda rng: batch([klotski(rng) for _ in range(30)]),
    "labyrinth": labyrinth,
    "lasers": lambda rng: maze(rng, 1500, {b"#": 26, b"^>v<": 1}).case(),
    "river": lambda rng: batch([river(rng) for _ in range(100)]),
    "shops": shops,
    "shove": lambda rng: batch([shove(rng) for _ in range(6)]),
    "slider": lambda rng: batch([slider(rng) for _ in range(2)]),
    "wormholes": wormholes,
}

HAS = {
    "balance": "A running total as state",
    "diameter": "A named search from every cell",
    "drill": "A heading, and a budget of thousands",
    "earshot": "A count over a box around each cell",
    "fifteen": "The 15-puzzle",
    "flights": "`to any` cell with the same number",
    "fuel": "A budget that each cell drains",
    "hopper": "Two speeds as state",
    "keyboard": "A place in a text as state",
    "klotski": "Joined `pieces`",
    "labyrinth": "Two budgets, and `{reached}`",
    "lasers": "A guard that scans four ways",
    "river": "`to any` stone of a later row",
    "shops": "26 named searches, summed for each cell",
    "shove": "A push moves a row of crates",
    "slider": "A sliding puzzle as a `set of cell`",
    "wormholes": "`to any` pad with the same name",
}


if __name__ == "__main__":
    write(WORKLOADS)
