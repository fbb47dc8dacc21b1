// A padded board and a breadth-first search, as a contestant would have them ready.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "input.h"

using std::vector;

constexpr char kWall = '#';

// A flat board with `pad` walls on every side.
struct Board {
    int rows, cols, pad, stride;
    vector<char> cells;

    Board(int rows, int cols, int pad) : rows(rows), cols(cols), pad(pad), stride(cols + 2 * pad) {
        cells.assign((rows + 2 * pad) * stride, kWall);
        for (int row = 0; row < rows; row++, cursor += cols + 1) memcpy(&cells[at(row, 0)], cursor, cols);
    }

    int size() const { return cells.size(); }
    int at(int row, int col) const { return (row + pad) * stride + col + pad; }
    std::array<int, 4> steps() const { return {-stride, 1, stride, -1}; }

    int find(char wanted, int from = 0) const {
        auto* found = static_cast<const char*>(memchr(&cells[from], wanted, size() - from));
        return found ? found - cells.data() : -1;
    }
};

Board read_board(int pad = 1) {
    int rows = read_number(), cols = read_number();
    return Board(rows, cols, pad);
}

// Breadth-first search, a layer at a time. Gives the depth at which `expand(node, depth, next)` first says true.
template <class Node, class Expand>
int search(vector<Node> layer, Expand expand) {
    vector<Node> next;
    for (int depth = 0; !layer.empty(); depth++) {
        for (Node node : layer) {
            if (expand(node, depth, next)) return depth;
        }
        layer.swap(next);
        next.clear();
    }
    return -1;
}

// Walls a cell up, and says whether it was open.
inline bool claim(char& cell) {
    if (cell == kWall) return false;
    cell = kWall;
    return true;
}

struct Bits {
    vector<uint64_t> words;

    explicit Bits(size_t count) : words(count / 64 + 1) {}

    bool has(uint32_t index) const { return words[index / 64] >> index % 64 & 1; }

    bool insert(uint32_t index) {
        if (has(index)) return false;
        words[index / 64] |= 1ull << index % 64;
        return true;
    }
};
