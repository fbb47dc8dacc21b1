"""One problem for each kind of rule that problems use."""

from collections.abc import Callable
from random import Random

from boards import Grid, batch, line, maze, write


def table(rng: Random, size: int, values: range) -> bytes:
    """A grid of numbers. Its two corners are level, so that neither decides the answer."""
    rows = [rng.choices(values, k=size) for _ in range(size)]
    for step in range(8):
        rows[step][:8] = rows[-1 - step][-8:] = [values[len(values) // 2]] * 8
    return line(size, size) + b"".join(line(*row) for row in rows)


def trips(rng: Random, cells: list[tuple[int, int]], count: int) -> bytes:
    return batch([line(*rng.choice(cells), *rng.choice(cells)) for _ in range(count)])


def fire(rng: Random, size: int = 3000) -> bytes:
    """The one gap in the rim is in the far corner, and the flames start behind and beside the runner."""
    grid = Grid(rng, size, size, {b"#": 51})
    for _ in range(12):
        row = rng.randrange(10, size // 3)
        grid.clearing(row, size // 3 + 10 - row, b"F")
    grid.clearing(size // 4, size // 4, b"S")
    for edge in (0, size - 1):
        grid.fill(edge, 0, 1, size, b"#")
        grid.fill(0, edge, size, 1, b"#")
    grid.clearing(size - 1, size - 1, b".")
    return grid.case()


def jumps(rng: Random, size: int = 2500) -> bytes:
    grid = Grid(rng, size, size, {b"0123456789": 25}, b"1")
    grid.fill(0, 0, 4, 4, b"1")
    grid.fill(size - 4, size - 4, 4, 4, b"1")
    return grid.case()


def climb(rng: Random, size: int = 2500) -> bytes:
    """A rough slope that rises from the first row to the last."""
    letters = b"abcdefghijklmnopqrstuvwxyz"
    slopes = [letters[low : low + 4] * 64 for low in range(23)]
    grid = Grid(rng, size, size, {})
    for row in range(size):
        grid.put(row, 0, rng.randbytes(size).translate(slopes[row * 23 // size]))
    grid.fill(0, 0, 4, 4, b"d")
    grid.fill(size - 4, size - 4, 4, 4, b"w")
    return grid.case()


def currents(rng: Random, size: int = 1000) -> bytes:
    ports = [(rng.randrange(size), rng.randrange(size)) for _ in range(1000)]
    return Grid(rng, size, size, {b"01234567": 32}).case() + trips(rng, ports, 8)


def portals(rng: Random, size: int = 2500) -> bytes:
    """The portals keep clear of the goal's third of the board."""
    grid = maze(rng, size, {b"#": 51})
    for letter in b"abcdefghijklmnopqrstuvwxyz" * 20:
        grid.put(rng.randrange(5, size * 2 // 3), rng.randrange(size), bytes([letter]))
    return grid.case()


def dungeon(rng: Random, size: int = 200) -> bytes:
    grid = Grid(rng, size * size, size, {b"#": 90})
    grid.clearing(0, 0, b"S")
    grid.clearing(size * size - 1, size - 1, b"E")
    return line(size, size, size) + grid.text


def pair(rng: Random, size: int = 60) -> bytes:
    grid = Grid(rng, size, size, {b"#": 51})
    grid.clearing(0, 0, b"P", 2)
    grid.clearing(size - 1, size - 1, b"P", 2)
    return grid.case()


def box(rng: Random, size: int = 50) -> bytes:
    grid = Grid(rng, size, size, {b"#": 38})
    grid.clearing(size - 1, 0, b"S", 2)
    grid.clearing(4, 4, b"B", 2)
    grid.clearing(size - 5, size - 5, b"T", 2)
    return grid.case()


def ricochet(rng: Random, size: int = 14) -> bytes:
    grid = Grid(rng, size, size, {b"#": 26})
    for cell, char in zip(rng.sample(range(size * size), 5), b"RoooE"):
        grid.put(*divmod(cell, size), bytes([char]))
    return grid.case(8)


def sokoban(rng: Random, size: int = 8, count: int = 4) -> bytes:
    """Played backwards from the solved position, so that it can be solved."""
    grid = Grid(rng, size, size, {b"#": 30}, b"-")
    floor = {cell for cell, char in enumerate(grid.text) if char == ord("-")}
    keeper, *targets = rng.sample(sorted(floor), count + 1)
    boxes = set(targets)
    for _ in range(3000):
        step = rng.choice((1, -1, size + 1, -size - 1))
        if keeper + step in floor and keeper + step not in boxes:
            if keeper - step in boxes and rng.random() < 0.5:
                boxes ^= {keeper - step, keeper}
            keeper += step
    for cell in floor:
        chars = b"$*" if cell in boxes else b"@+" if cell == keeper else b"-."
        grid.text[cell] = chars[cell in targets]
    return grid.case()


def queries(rng: Random, size: int = 512, pitch: int = 32) -> bytes:
    """Rooms with pillars. Three walls in four have a door."""
    grid = Grid(rng, size, size, {b"#": 3})
    for at in range(pitch, size, pitch):
        grid.fill(at, 0, 1, size, b"#")
        grid.fill(0, at, size, 1, b"#")
    for at in range(pitch, size, pitch):
        for room in range(0, size, pitch):
            if rng.random() < 0.75:
                grid.fill(at, room + rng.randrange(1, pitch - 3), 1, 3, b".")
            if rng.random() < 0.75:
                grid.fill(room + rng.randrange(1, pitch - 3), at, 3, 1, b".")
    floor = [divmod(cell, size + 1) for cell, char in enumerate(grid.text) if char == ord(".")]
    return grid.case() + trips(rng, floor, 100)


def count(rng: Random, size: int = 40) -> bytes:
    grid = Grid(rng, size, size, {b"#": 64})
    grid.clearing(0, 0, b"S", 2)
    grid.clearing(size - 1, size - 1, b"E", 2)
    return grid.case()


def torus(rng: Random, size: int = 3000) -> bytes:
    grid = Grid(rng, size, size, {b"#": 77})
    grid.clearing(size // 4, size // 4, b"S")
    grid.clearing(size * 3 // 4, size * 3 // 4, b"E")
    return grid.case()


WORKLOADS: dict[str, Callable[[Random], bytes]] = {
    "bottleneck": lambda rng: table(rng, 1200, range(1_000_000)),
    "box": lambda rng: batch([box(rng) for _ in range(2)]),
    "budget": lambda rng: maze(rng, 1500, {b"#": 77}, thickness=12).case(10),
    "climb": climb,
    "clock": lambda rng: maze(rng, 1200, {b"#": 38, b"01234567": 10}).case(),
    "costs": lambda rng: table(rng, 1500, range(1, 1001)),
    "count": lambda rng: batch([count(rng) for _ in range(4000)]),
    "currents": currents,
    "distances": lambda rng: maze(rng, 2000, {b"#": 64}).case(),
    "dungeon": dungeon,
    "fire": fire,
    "ice": lambda rng: maze(rng, 2000, {b"#": 26}).case(),
    "jumps": jumps,
    "pair": lambda rng: batch([pair(rng)]),
    "portals": portals,
    "queen": lambda rng: maze(rng, 1500, {b"#": 26}).case(),
    "queries": queries,
    "ricochet": lambda rng: batch([ricochet(rng) for _ in range(10)]),
    "route": lambda rng: maze(rng, 3000, {b"#": 64}).case(),
    "sokoban": lambda rng: batch([sokoban(rng) for _ in range(4)]),
    "torus": torus,
    "turns": lambda rng: maze(rng, 1200, {b"#": 64}).case(),
}

HAS = {
    "bottleneck": "`minimize max` over 1200×1200 heights",
    "box": "One box to push",
    "budget": "A few walls may be broken",
    "climb": "A guard on two heights",
    "clock": "A clock as state",
    "costs": "Tolls from 1 to 1000",
    "count": "`{routes}` on 4,000 small boards",
    "currents": "Costs of 0 and 1 by direction",
    "distances": "`{distances}` of 2000×2000",
    "dungeon": "Three dimensions",
    "fire": "A `map` and `elapsed`",
    "ice": "Slides",
    "jumps": "A computed `to`",
    "pair": "Two players, one command",
    "portals": "`to any`",
    "queen": "Riders",
    "queries": "100 octile queries on one map",
    "ricochet": "Four robots as a `set of cell`",
    "ricochet-pieces": "The same with `pieces`",
    "route": "`{route}` on 3000×3000",
    "sokoban": "Four boxes",
    "torus": "`board wrap`",
    "turns": "A heading, and dear turns",
}


if __name__ == "__main__":
    write(WORKLOADS)
