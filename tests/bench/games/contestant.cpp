// What a strong contestant would write for each game: bitboards, and a BFS over an open-addressing hash table.

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "../input.h"

using namespace std;
using Word = uint64_t;

vector<string> read_rows() {
    vector<string> rows;
    while (char* end = strchr(cursor, '\n')) rows.emplace_back(exchange(cursor, end + 1), end);
    return rows;
}

// A position is some words with no padding. `expand` visits those that follow it, and says whether one is a goal.
template <class Position, class Expand>
void search(Position start, Expand expand) {
    vector<Position> queue;
    vector<uint32_t> slots(1 << 12);
    int shift = 64 - 12;
    auto slot_of = [&](const Position& position) -> uint32_t& {
        Word words[sizeof(Position) / 8], hash = 0;
        memcpy(words, &position, sizeof words);
        for (Word word : words) hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
        size_t at = hash >> shift;
        while (slots[at] && memcmp(&queue[slots[at] - 1], &position, sizeof position)) at = (at + 1) & (slots.size() - 1);
        return slots[at];
    };
    auto visit = [&](const Position& position) {
        uint32_t& slot = slot_of(position);
        if (slot) return;
        queue.push_back(position);
        slot = queue.size();
        if (2 * queue.size() < slots.size()) return;
        slots.assign(4 * slots.size(), 0);
        shift -= 2;
        for (size_t index = 0; index < queue.size(); index++) slot_of(queue[index]) = index + 1;
    };
    visit(start);
    size_t next = 0;
    for (int moves = 1; next < queue.size(); moves++)
        for (size_t end = queue.size(); next < end; next++)
            if (expand(Position(queue[next]), visit)) return void(printf("%d\n", moves));
    puts("-1");
}

// The board is at most 8 by 7.
void pegs() {
    auto rows = read_rows();
    Word start = 0, open = 0, goal = 1ULL << (rows.size() / 2 * 8 + rows[0].size() / 2);
    for (size_t row = 0; row < rows.size(); row++)
        for (size_t col = 0; col < rows[row].size(); col++) {
            start |= Word(rows[row][col] == 'o') << (row * 8 + col);
            open |= Word(rows[row][col] != '#') << (row * 8 + col);
        }
    search(start, [&](Word pegs, auto& visit) {
        Word holes = open & ~pegs;
        for (int step : {1, 8}) {
            Word line = 1 | 1 << step | 1 << 2 * step;
            Word firsts = pegs >> step & ((pegs & holes >> 2 * step) | (holes & pegs >> 2 * step));
            for (; firsts; firsts &= firsts - 1) {
                Word after = pegs ^ line << __builtin_ctzll(firsts);
                if (after == goal) return true;
                visit(after);
            }
        }
        return false;
    });
}

// Inside its walls, and with one column of them, the board fits a word.
void boulders() {
    struct Position {
        Word rocks, dirt, gems, player;
    };
    auto rows = read_rows();
    int down = rows[0].size() - 1;
    Position start{};
    Word inside = 0, lift = 0;
    for (size_t row = 1; row + 1 < rows.size(); row++)
        for (int col = 1; col < down; col++) {
            Word bit = 1ULL << ((row - 1) * down + col - 1);
            char symbol = rows[row][col];
            if (symbol != '#' && symbol != 'L') inside |= bit;
            if (symbol == 'L') lift = bit;
            if (symbol == '*') start.rocks |= bit;
            if (symbol == '.') start.dirt |= bit;
            if (symbol == '$') start.gems |= bit;
            if (symbol == 'R') start.player = bit;
        }
    search(start, [&](Position from, auto& visit) {
        Word at = from.player, empty = inside & ~(from.rocks | from.dirt | from.gems);
        pair<Word, Word> steps[] = {{at << 1, at << 2}, {at >> 1, at >> 2}, {at << down, 0}, {at >> down, 0}, {at, 0}};
        for (auto [there, beyond] : steps) {
            if (there == lift && !from.gems) return true;
            Word rocks = from.rocks;
            if (!(there & inside) || ((there & rocks) && !(beyond & empty))) continue;
            if (there & rocks) rocks ^= there | beyond;
            Word dirt = from.dirt & ~there, gems = from.gems & ~there;
            Word open = inside & ~(rocks | dirt | gems | there), shaft = open & open >> down;
            Word falling = rocks & open >> down;
            Word right = rocks & (rocks | gems) >> down & shaft >> 1;
            Word left = rocks & rocks >> down & shaft << 1 & ~right;
            Word landed = (falling | right << 1 | left >> 1) << down, stay = rocks & ~(falling | right | left);
            if (!(landed << down & there)) visit(Position{stay | landed, dirt, gems, there});
        }
        return false;
    });
}

// The board has walls all round, at most 192 cells, and at most four crates and eight apples.
void climber() {
    struct Position {
        Word body[3];
        uint8_t crates[4], head, rise, apples, spare;
    };
    auto rows = read_rows();
    int down = rows[0].size(), crates = 0, apples = 0;
    string board;
    for (auto& row : rows) board += row;
    Position start{};
    uint8_t apple_at[192] = {};
    for (size_t cell = 0; cell < board.size(); cell++) {
        if (board[cell] == 'P') start.head = cell;
        if (board[cell] == 'C') start.crates[crates++] = cell;
        if (board[cell] == 'A') start.apples |= apple_at[cell] = 1 << apples++;
    }
    search(start, [&](Position from, auto& visit) {
        for (int step : {-down, 1, -1}) {
            Position to = from;
            auto crate_at = [&](int cell) { return (uint8_t*)memchr(to.crates, cell, crates); };
            auto is_solid = [&](int cell) { return board[cell] == '#' || (to.body[cell / 64] >> cell % 64 & 1); };
            auto is_free = [&](int cell) { return !is_solid(cell) && !crate_at(cell); };
            auto advance = [&](int by) {
                to.body[to.head / 64] |= 1ULL << to.head % 64;
                to.head += by;
            };
            to.rise = step == -down ? from.rise + 1 : 0;
            if (to.rise > 3 || is_solid(from.head + step)) continue;
            if (uint8_t* crate = crate_at(from.head + step)) {
                if (step == -down || !is_free(*crate + step)) continue;
                *crate += step;
            }
            advance(step);
            if (to.apples & apple_at[to.head]) {
                to.apples ^= apple_at[to.head];
                memset(to.body, 0, sizeof to.body);
            }
            for (bool moves = true; moves;) {
                while (is_free(to.head + down)) advance(down), to.rise = 0;
                moves = false;
                for (int crate = 0; crate < crates && !moves; crate++) {
                    int below = to.crates[crate] + down;
                    if ((moves = is_free(below) && below != to.head)) to.crates[crate] = below;
                }
            }
            for (int crate = 1; crate < crates; crate++)
                for (int at = crate; at && to.crates[at] < to.crates[at - 1]; at--) swap(to.crates[at], to.crates[at - 1]);
            if (board[to.head] == 'E') return true;
            visit(to);
        }
        return false;
    });
}

// With a border, the board is at most 128 by 128.
void theseus() {
    auto rows = read_rows();
    static bool is_open[1 << 14];
    int hero = 0, lair = 0, exit = 0;
    for (size_t row = 0; row < rows.size(); row++)
        for (size_t col = 0; col < rows[row].size(); col++) {
            int cell = (row + 1) * 128 + col + 1;
            is_open[cell] = rows[row][col] != '#';
            if (rows[row][col] == 'T') hero = cell;
            if (rows[row][col] == 'M') lair = cell;
            if (rows[row][col] == 'E') exit = cell;
        }
    static Word seen[1 << 22];
    vector<uint32_t> level{uint32_t(lair << 14 | hero)}, next;
    auto sign = [](int number) { return (number > 0) - (number < 0); };
    for (int moves = 1; !level.empty(); moves++, swap(level, next), next.clear())
        for (uint32_t position : level)
            for (int step : {-128, 1, 128, -1, 0}) {
                int there = (position & 16383) + step, minotaur = position >> 14;
                if (!is_open[there]) continue;
                for (int pace = 0; pace < 2; pace++) {
                    int across = sign(there % 128 - minotaur % 128), along = 128 * sign(there / 128 - minotaur / 128);
                    minotaur += across && is_open[minotaur + across] ? across : is_open[minotaur + along] ? along : 0;
                }
                if (minotaur == there) continue;
                if (there == exit) return void(printf("%d\n", moves));
                uint32_t after = minotaur << 14 | there;
                if (seen[after / 64] >> after % 64 & 1) continue;
                seen[after / 64] |= 1ULL << after % 64;
                next.push_back(after);
            }
    puts("-1");
}

int main(int argc, char** argv) {
    pair<const char*, void (*)()> solvers[] = {
        {"boulders", boulders},
        {"climber", climber},
        {"pegs", pegs},
        {"theseus", theseus},
    };
    for (auto [name, solve] : solvers) {
        if (argc == 2 && strcmp(argv[1], name) == 0) {
            load_input();
            solve();
            return 0;
        }
    }
    fputs("usage: contestant NAME < input\n", stderr);
    return 2;
}
