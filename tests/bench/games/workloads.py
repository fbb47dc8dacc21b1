"""Games whose moves change the board, or move an enemy."""

from collections.abc import Callable
from random import Random

from boards import write

# It cannot be solved, so that no order of search is lucky.
PEGS = """
    ##oo.##
    ##ooo##
    ...oooo
    .ooooo.
    oo.o...
    ##.oo##
    ##..o##
"""

BOULDERS = """
    ###########
    #_##$*._L.#
    #_*_.***_$#
    #$._*__$_.#
    ##_$.R#_.*#
    #.___*___$#
    #.$#._*._.#
    ###########
"""

CLIMBER = """
    ################
    #....###.#..##.#
    #........##....#
    ##.............#
    #........#A.P.##
    #.A..##....E##.#
    ##...........#.#
    #.........#..#.#
    #....#..#...#..#
    ##........#C...#
    #..........C...#
    ################
"""


def drawn(board: str) -> bytes:
    return "".join(row + "\n" for row in board.split()).encode()


def theseus(rng: Random, size: int = 120) -> bytes:
    """The exit is walled in, so that every position is met."""
    rows = [rng.choices(b".#", weights=[7, 3], k=size) for _ in range(size)]
    for row in rows[size // 2 - 3 : size // 2 + 4]:
        row[size // 2 - 3 : size // 2 + 4] = b"......."
    rows[size // 2][size // 2], rows[size // 4][size // 4] = b"TM"
    rows[0][0], rows[0][1], rows[1][0] = b"E##"
    return b"".join(bytes(row) + b"\n" for row in rows)


WORKLOADS: dict[str, Callable[[Random], bytes]] = {
    "boulders": lambda _: drawn(BOULDERS),
    "climber": lambda _: drawn(CLIMBER),
    "pegs": lambda _: drawn(PEGS),
    "theseus": theseus,
}

HAS = {
    "boulders": "Rocks that fall and roll `together`",
    "climber": "A trail, and a `while` for gravity",
    "pegs": "`from any`, with no piece",
    "theseus": "A pursuer in `after`",
}


if __name__ == "__main__":
    write(WORKLOADS)
