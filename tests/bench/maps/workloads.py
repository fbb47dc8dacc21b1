"""Maps of the Moving AI families, each followed by 500 queries. `puzzle.rules` serves them all."""

from collections.abc import Callable
from random import Random

from boards import write

SIDE = 512
QUERIES = 500
OPEN, WALL = b".", b"@"
Map = list[bytearray]


def filled(symbol: bytes) -> Map:
    return [bytearray(symbol * SIDE) for _ in range(SIDE)]


def paint(rows: Map, top: int, left: int, height: int, width: int, symbol: bytes) -> None:
    for row in rows[top : top + height]:
        row[left : left + width] = symbol * len(row[left : left + width])


def city(rng: Random) -> Map:
    rows = filled(OPEN)
    for _ in range(260):
        paint(rows, rng.randrange(SIDE), rng.randrange(SIDE), rng.randint(6, 36), rng.randint(6, 36), WALL)
    return rows


def caves(rng: Random) -> Map:
    rows = filled(WALL)
    y = x = SIDE // 2
    for _ in range(2500):
        y, x = (min(max(at + rng.randint(-12, 12), 12), SIDE - 13) for at in (y, x))
        for dy in range(-9, 10):
            half = int((90 - dy * dy) ** 0.5)
            paint(rows, y + dy, x - half, 1, 2 * half + 1, OPEN)
    return rows


def rooms(rng: Random) -> Map:
    rows = filled(OPEN)
    for at in range(0, SIDE, 16):
        paint(rows, at, 0, 1, SIDE, WALL)
        paint(rows, 0, at, SIDE, 1, WALL)
    for top in range(0, SIDE, 16):
        for left in range(0, SIDE, 16):
            for y, x in (top, left + rng.randint(1, 15)), (top + rng.randint(1, 15), left):
                if rng.random() < 0.8:
                    paint(rows, y, x, 1, 1, OPEN)
    return rows


def maze(rng: Random, width: int) -> Map:
    rows, pitch = filled(WALL), width + 1
    count, path, seen = SIDE // pitch, [(0, 0)], {(0, 0)}
    while path:
        y, x = path[-1]
        around = [(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)]
        fresh = [cell for cell in around if cell not in seen and 0 <= min(cell) and max(cell) < count]
        if not fresh:
            path.pop()
            continue
        v, u = rng.choice(fresh)
        paint(rows, min(y, v) * pitch, min(x, u) * pitch, width + pitch * abs(y - v), width + pitch * abs(x - u), OPEN)
        seen.add((v, u))
        path.append((v, u))
    return rows


def scatter(rng: Random) -> Map:
    return [bytearray(rng.choices(OPEN + WALL, (9, 1), k=SIDE)) for _ in range(SIDE)]


def with_queries(rng: Random, rows: Map) -> bytes:
    cells = [(x, y) for y in range(SIDE) for x in range(SIDE) if rows[y][x] == OPEN[0]]
    text = b"type octile\nheight %d\nwidth %d\nmap\n%s\nversion 1\n" % (SIDE, SIDE, b"\n".join(rows))
    ends = ((*rng.choice(cells), *rng.choice(cells)) for _ in range(QUERIES))
    return text + b"".join(b"0 m %d %d %d %d %d %d 0\n" % (SIDE, SIDE, *pair) for pair in ends)


WORKLOADS: dict[str, Callable[[Random], bytes]] = {
    "caves": lambda rng: with_queries(rng, caves(rng)),
    "city": lambda rng: with_queries(rng, city(rng)),
    "narrow-maze": lambda rng: with_queries(rng, maze(rng, 1)),
    "rooms": lambda rng: with_queries(rng, rooms(rng)),
    "scatter": lambda rng: with_queries(rng, scatter(rng)),
    "wide-maze": lambda rng: with_queries(rng, maze(rng, 16)),
}

HAS = {
    "caves": "Round, open caves",
    "city": "260 blocks on open ground",
    "narrow-maze": "Corridors 1 cell wide",
    "rooms": "Rooms of 15×15, with doors",
    "scatter": "One cell in ten is a wall",
    "wide-maze": "Corridors 16 cells wide",
}


if __name__ == "__main__":
    write(WORKLOADS)
