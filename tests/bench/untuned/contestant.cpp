// What a strong contestant writes for each of these problems: scalar and single-threaded.
//
//   g++ -std=c++17 -O3 -o contestant contestant.cpp
//   contestant NAME < input
//
// Each solver trusts its input, which must be a file.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "../input.h"

using std::vector;

constexpr int kFar = 1000000000;

// A flat board with a border of `wall` on every side.
struct Board {
    int stride, size;
    std::array<int, 4> steps;  // north, east, south, west
    vector<char> cells;

    Board(int rows, int cols, char wall)
        : stride(cols + 2), size((rows + 2) * stride), steps{-stride, 1, stride, -1}, cells(size, wall) {
        for (int row = 0; row < rows; row++, cursor += cols + 1) memcpy(&cells[at(row, 0)], cursor, cols);
    }
    int at(int row, int col) const { return (row + 1) * stride + col + 1; }
    int find(char symbol, int from = 0) const {
        return std::find(cells.begin() + from, cells.end(), symbol) - cells.begin();
    }
    char& operator[](int cell) { return cells[cell]; }
};

void print(long long number) { printf("%lld\n", number); }

void breach() {
    int rows = read_number(), cols = read_number();
    Board board(rows, cols, '1');
    vector<int> room(board.size), sizes{0}, queue;
    for (int cell = 0; cell < board.size; cell++) {
        if (board[cell] != '0' || room[cell]) continue;
        int id = room[cell] = sizes.size();
        queue.assign(1, cell);
        for (size_t i = 0; i < queue.size(); i++)
            for (int step : board.steps)
                if (int to = queue[i] + step; board[to] == '0' && !room[to]) room[to] = id, queue.push_back(to);
        sizes.push_back(queue.size());
    }
    std::string text;
    for (int row = 0; row < rows; row++, text += '\n') {
        for (int col = 0; col < cols; col++) {
            int cell = board.at(row, col), total = 0;
            if (board[cell] == '1') {
                int a = room[cell - 1], b = room[cell + 1];
                int c = room[cell - board.stride], d = room[cell + board.stride];
                total = 1 + sizes[a] + (b != a) * sizes[b] + (c != a && c != b) * sizes[c] +
                        (d != a && d != b && d != c) * sizes[d];
            }
            text += char('0' + total % 10);
        }
    }
    fwrite(text.data(), 1, text.size(), stdout);
}

void causeway() {
    int rows = read_number(), cols = read_number();
    Board board(rows, cols, 'x');
    vector<int> now{board.find('#')}, next;
    board[now[0]] = 'x';
    for (size_t i = 0; i < now.size(); i++)
        for (int step : board.steps)
            if (int to = now[i] + step; board[to] == '#') board[to] = 'x', now.push_back(to);
    for (int cost = 0; !now.empty(); cost++, now.swap(next), next.clear()) {
        for (int cell : now) {
            for (int step : board.steps) {
                int to = cell + step;
                if (board[to] == '#') return print(cost);
                if (board[to] == '.') board[to] = 'x', next.push_back(to);
            }
        }
    }
    print(-1);
}

// Tool t is forbidden in regions of type t, and the torch is 1.
void cave() {
    int deep = read_number(), rows = read_number(), cols = read_number();
    int target_row = read_number(), target_col = read_number(), w = cols + 2;
    vector<char> type((rows + 2) * w, 3);
    vector<int> erosion(cols);
    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col++) {
            int index = row == 0 ? col * 16807 : col == 0 ? row * 48271 : erosion[col] * erosion[col - 1];
            if (row == target_row && col == target_col) index = 0;
            erosion[col] = (index + deep) % 20183;
            type[(row + 1) * w + col + 1] = erosion[col] % 3;
        }
    }
    vector<int> best(type.size() * 3, kFar), buckets[8];
    int goal = ((target_row + 1) * w + target_col + 1) * 3 + 1, waiting = 0;
    auto relax = [&](int position, int cost) {
        if (cost < best[position]) best[position] = cost, buckets[cost & 7].push_back(position), waiting++;
    };
    relax((w + 1) * 3 + 1, 0);
    for (int cost = 0; waiting; cost++) {
        auto& bucket = buckets[cost & 7];
        for (int position : bucket) {
            if (best[position] != cost) continue;
            if (position == goal) return print(cost);
            int cell = position / 3, tool = position % 3;
            relax(cell * 3 + 3 - tool - type[cell], cost + 7);
            for (int to : {cell - w, cell + 1, cell + w, cell - 1})
                if (type[to] != 3 && type[to] != tool) relax(to * 3 + tool, cost + 1);
        }
        waiting -= bucket.size();
        bucket.clear();
    }
    print(-1);
}

void dice() {
    int rows = read_number(), cols = read_number();
    Board board(rows, cols, '#');
    vector<std::array<int, 3>> poses{{1, 2, 3}};
    int rolled[24][4];
    for (size_t i = 0; i < poses.size(); i++) {
        auto [top, front, side] = poses[i];
        std::array<int, 3> next[4] = {
            {front, 7 - top, side}, {7 - side, front, top}, {7 - front, top, side}, {side, front, 7 - top}};
        for (int d = 0; d < 4; d++) {
            rolled[i][d] = std::find(poses.begin(), poses.end(), next[d]) - poses.begin();
            if (rolled[i][d] == int(poses.size())) poses.push_back(next[d]);
        }
    }
    vector<int> best(board.size * 24, kFar), buckets[64];
    int goal = board.at(rows - 1, cols - 1), waiting = 1;
    best[board.at(0, 0) * 24] = 0;
    buckets[0].push_back(board.at(0, 0) * 24);
    for (int cost = 0; waiting; cost++) {
        auto& bucket = buckets[cost & 63];
        for (int position : bucket) {
            if (best[position] != cost) continue;
            int cell = position / 24, pose = position % 24;
            if (cell == goal && poses[pose][0] == 1) return print(cost);
            for (int d = 0; d < 4; d++) {
                int to = cell + board.steps[d], turned = rolled[pose][d], next = to * 24 + turned;
                if (board[to] == '#') continue;
                int total = cost + (board[to] - '0') * (7 - poses[turned][0]);
                if (total < best[next]) best[next] = total, buckets[total & 63].push_back(next), waiting++;
            }
        }
        waiting -= bucket.size();
        bucket.clear();
    }
    print(-1);
}

void ladders() {
    int n = read_number(), last = n * n;
    vector<int> leads(last + 1), throws(last + 1, -1), queue{1};
    for (int row = n - 1; row >= 0; row--) {
        for (int col = 0; col < n; col++) {
            int square = row * n + (row % 2 ? n - col : col + 1), to = read_number();
            leads[square] = to ? to : square;
        }
    }
    throws[1] = 0;
    for (size_t i = 0; i < queue.size() && throws[last] < 0; i++) {
        int from = queue[i];
        for (int square = from + 1; square <= std::min(from + 6, last); square++)
            if (int to = leads[square]; throws[to] < 0) throws[to] = throws[from] + 1, queue.push_back(to);
    }
    print(throws[last]);
}

void meteors() {
    int side = read_number(), count = read_number(), w = side + 2;
    vector<int> ruin(w * w, 0);
    for (int row = 1; row <= side; row++) std::fill_n(&ruin[row * w + 1], side, kFar);
    while (count--) {
        int row = read_number(), col = read_number(), time = read_number(), cell = (row + 1) * w + col + 1;
        for (int step : {0, -w, 1, w, -1}) ruin[cell + step] = std::min(ruin[cell + step], time);
    }
    if (ruin[w + 1] == kFar) return print(0);
    vector<int> now{w + 1}, next;
    ruin[w + 1] = 0;
    for (int time = 1; !now.empty(); time++, now.swap(next), next.clear()) {
        for (int cell : now) {
            for (int step : {-w, 1, w, -1}) {
                int to = cell + step;
                if (ruin[to] == kFar) return print(time);
                if (time < ruin[to]) ruin[to] = 0, next.push_back(to);
            }
        }
    }
    print(-1);
}

void museum() {
    int rows = read_number(), cols = read_number(), visits = read_number();
    Board board(rows, cols, '*');
    vector<int> hall(board.size), pictures{0}, queue;
    while (visits--) {
        int row = read_number(), col = read_number(), start = board.at(row - 1, col - 1);
        if (!hall[start]) {
            int id = hall[start] = pictures.size(), total = 0;
            queue.assign(1, start);
            for (size_t i = 0; i < queue.size(); i++) {
                for (int step : board.steps) {
                    int to = queue[i] + step;
                    if (board[to] == '*') total++;
                    else if (!hall[to]) hall[to] = id, queue.push_back(to);
                }
            }
            pictures.push_back(total);
        }
        print(pictures[hall[start]]);
    }
}

void trailheads() {
    int rows = read_number(), cols = read_number();
    Board board(rows, cols, '#');
    vector<int> stamp(board.size), ways(board.size), queue;
    long long score = 0, rating = 0;
    for (int head = 0; head < board.size; head++) {
        if (board[head] != '0') continue;
        queue.assign(1, head);
        ways[head] = 1;
        for (size_t i = 0; i < queue.size(); i++) {
            int cell = queue[i];
            if (board[cell] == '9') {
                score++, rating += ways[cell];
                continue;
            }
            for (int step : board.steps) {
                int to = cell + step;
                if (board[to] != board[cell] + 1) continue;
                if (stamp[to] != head) stamp[to] = head, ways[to] = 0, queue.push_back(to);
                ways[to] += ways[cell];
            }
        }
    }
    printf("%lld %lld\n", score, rating);
}

int main(int argc, char** argv) {
    const std::pair<const char*, void (*)()> solvers[] = {
        {"breach", each_case<breach>},
        {"causeway", causeway},
        {"cave", cave},
        {"dice", dice},
        {"ladders", each_case<ladders>},
        {"meteors", meteors},
        {"museum", museum},
        {"trailheads", trailheads},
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
