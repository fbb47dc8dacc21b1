// What any emitted program may use. `library.rs` explains the marks, and keeps only the sections that are named.
//: remove
#include <algorithm>
//: array
#include <array>
//: bitset
#include <bitset>
//: isalpha isdigit tolower
#include <cctype>
//: to_chars from_chars
#include <charconv>
//: fread
#include <cstdio>
//: exit abs calloc strtoll
#include <cstdlib>
//: strstr
#include <cstring>
//: cout cerr
#include <iostream>
//: numeric_limits
#include <limits>
//: map
#include <map>
//: shared_ptr unique_ptr
#include <memory>
//: optional
#include <optional>
//: set
#include <set>
//: string to_string
#include <string>
//: string_view
#include <string_view>
//: tuple tie
#include <tuple>
//: exchange
#include <utility>
//: vector
#include <vector>
//: ll

#pragma GCC diagnostic ignored "-Wtautological-compare" //if tautologies
using namespace std;
using ll = long long;
//: ull
using ull = unsigned long long;
//: NEVER
constexpr ll NEVER = numeric_limits<ll>::max();
//: NOTHING
constexpr ll NOTHING = numeric_limits<ll>::min();
//: die
[[noreturn]] void die(const char* reason) {
    cerr << "error: " << reason << '\n';
    exit(1);
}
//: len
template <class T> ll len(const T& items) { return items.size(); }
//: is_any
template <class T, class... Rest> bool is_any(T value, Rest... options) { return ((value == options) || ...); }

// Numbers

//: floor_div
inline ll floor_div(ll a, ll b) {
    if (b == 0) die("division by zero");
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
//: floor_mod
inline ll floor_mod(ll a, ll b) {
    if (b == 0) die("division by zero");
    return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}
//: add
ll add(ll a, ll b) { return a == NEVER || b == NEVER ? NEVER : a + b; }
//: subtract
ll subtract(ll a, ll b) { return a == NEVER || b == NEVER ? NEVER : a - b; }
//: multiply
ll multiply(ll a, ll b) { return a == NEVER || b == NEVER ? NEVER : a * b; }
//: divide
ll divide(ll a, ll b) { return a == NEVER || b == NEVER ? NEVER : floor_div(a, b); }
//: modulo
ll modulo(ll a, ll b) { return a == NEVER || b == NEVER ? NEVER : floor_mod(a, b); }
//: finite_number
ll finite_number(ll number) {
    if (number == NEVER) die("a value is never, where a number is needed");
    return number;
}
//: payable
bool payable(ll cost) {
    if (cost < 0) die("a cost is negative");
    return cost != NEVER;
}
//: Range
// The numbers from `first` to `last`.
struct Range {
    ll first, last;
    Range begin() const { return *this; }
    ll end() const { return last; }
    bool operator!=(ll end) const { return first <= end; }
    ll operator*() const { return first; }
    void operator++() { first++; }
};

// Cells

//: Cell
//if levels
// A cell or an offset: its row, column and level.
struct Cell { ll r, c, l = 0; };
constexpr bool operator==(Cell a, Cell b) { return a.r == b.r && a.c == b.c && a.l == b.l; }
constexpr bool operator<(Cell a, Cell b) { return a.l != b.l ? a.l < b.l : a.r != b.r ? a.r < b.r : a.c < b.c; }
constexpr Cell operator+(Cell a, Cell b) { return {a.r + b.r, a.c + b.c, a.l + b.l}; }
constexpr Cell operator*(Cell a, ll n) { return {a.r * n, a.c * n, a.l * n}; }
//else
// A cell or an offset: its row and column.
struct Cell { ll r, c; };
constexpr bool operator==(Cell a, Cell b) { return a.r == b.r && a.c == b.c; }
constexpr bool operator<(Cell a, Cell b) { return a.r != b.r ? a.r < b.r : a.c < b.c; }
constexpr Cell operator+(Cell a, Cell b) { return {a.r + b.r, a.c + b.c}; }
constexpr Cell operator*(Cell a, ll n) { return {a.r * n, a.c * n}; }
//end
constexpr bool operator!=(Cell a, Cell b) { return !(a == b); }
constexpr Cell operator-(Cell a) { return a * -1; }
constexpr Cell operator-(Cell a, Cell b) { return a + b * -1; }
//: NORTH
constexpr Cell NORTH{-1, 0};
//: EAST
constexpr Cell EAST{0, 1};
//: SOUTH
constexpr Cell SOUTH{1, 0};
//: WEST
constexpr Cell WEST{0, -1};
//: STAY
constexpr Cell STAY{0, 0};
//: ABOVE
constexpr Cell ABOVE{0, 0, -1};
//: BELOW
constexpr Cell BELOW{0, 0, 1};
//: UNITS
constexpr array<Cell, 6> UNITS{NORTH, EAST, SOUTH, WEST, ABOVE, BELOW}; //if levels
constexpr array<Cell, 4> UNITS{NORTH, EAST, SOUTH, WEST}; //if !levels
//: left
constexpr Cell left(Cell d) { return {-d.c, d.r$LEVEL_OF_D}; }
//: right
constexpr Cell right(Cell d) { return {d.c, -d.r$LEVEL_OF_D}; }
//: turned
// Turns 0 to 3 are so many quarter turns to the right, and 4 to 7 the same of the mirror image.
constexpr Cell turned(Cell d, int turn) {
    if (turn >= 4) d.c = -d.c;
    return turn % 4 == 0 ? d : turn % 4 == 1 ? right(d) : turn % 4 == 2 ? right(right(d)) : left(d);
}
//: Way
// One copy of a move. `index` counts its distinct offsets, clockwise from north.
struct Way { Cell dir; int turn, index; };
//: square_around
vector<pair<Cell, int>> square_around(ll reach) {
    vector<pair<Cell, int>> all;
    for (ll r = -reach; r <= reach; r++) {
        for (ll c = -reach; c <= reach; c++) {
            if (r != 0 || c != 0) all.push_back({{r, c}, 1});
        }
    }
    return all;
}
//: ways_of
// Takes offsets, each with its number of turns. Copies that share an offset are kept only if `are_distinct`.
vector<Way> ways_of(const vector<vector<pair<Cell, int>>>& offsets, bool are_distinct) {
    auto clockwise = [](Cell d) {
        ll reach = max(abs(d.r), abs(d.c));
        double along = reach ? double(d.c - d.r) / reach : 0;
        return tuple(!reach ? 9 : d.c + d.r > 0 ? 4 - along : d.c >= 0 ? along : 8 + along, reach, d);
    };
    map<tuple<double, ll, Cell>, set<int>> turns;
    for (auto& some : offsets) {
        for (auto [dir, count] : some) {
            for (int turn = 0; turn < count; turn++) turns[clockwise(turned(dir, turn))].insert(are_distinct ? turn : 0);
        }
    }
    vector<Way> ways;
    int index = 0;
    for (auto& [order, own] : turns) {
        for (int turn : own) ways.push_back({get<2>(order), turn, index});
        index++;
    }
    return ways;
}
//: compass
// 0 to 3 clockwise from north, 4 for no step, and 5 for any other offset.
inline int compass(Cell d) {
    bool is_near = abs(d.r) <= 1 && abs(d.c) <= 1 && d.l == 0; //if levels
    bool is_near = abs(d.r) <= 1 && abs(d.c) <= 1; //if !levels
    return is_near ? "505341525"[3 * d.r + d.c + 4] - '0' : 5;
}
//: compass_label
const char* compass_label(Cell d, const char* other) { return compass(d) < 4 ? array{"U", "R", "D", "L"}[compass(d)] : other; }

// The board

//: height width
ll height, width;
//: depth
ll depth;
//: margin_rows margin_cols
ll margin_rows, margin_cols;
//: on_board
bool on_board(Cell p) { return ull(p.r) < ull(height) && ull(p.c) < ull(width)$ON_A_LEVEL; }
//: frame_height frame_width
ll frame_height() { return height + 2 * margin_rows; }
ll frame_width() { return width + 2 * margin_cols; }
//: inside
//if margin
bool inside(Cell p) { return ull(p.r + margin_rows) < ull(frame_height()) && ull(p.c + margin_cols) < ull(frame_width())$ON_A_LEVEL; }
//else
bool inside(Cell p) { return ull(p.r) < ull(height) && ull(p.c) < ull(width)$ON_A_LEVEL; }
//end
//: area
ll area() { return $ROWS * $COLS; } //if !levels
ll area() { return depth * $ROWS * $COLS; } //if levels
//: id
ll id(Cell p) { return $ROW * $COLS + $COL; } //if !levels
ll id(Cell p) { return (p.l * $ROWS + $ROW) * $COLS + $COL; } //if levels
//: cell_of
Cell cell_of(int id) {
    int line = id / int($COLS), col = id % int($COLS);
    return {line % $ROWS$LESS_ROWS, col$LESS_COLS, line / $ROWS}; //if levels
    return {line$LESS_ROWS, col$LESS_COLS}; //if !levels
}
//: is_edge
bool is_edge(Cell p) { return $ON_BOARD(p) && (p.r == 0 || p.c == 0 || p.r == height - 1 || p.c == width - 1); }
//: wrap
inline Cell wrap(Cell p) {
    if (ull(p.r) >= ull(height) && height > 0) p.r = floor_mod(p.r, height); //if wrap_rows
    if (ull(p.c) >= ull(width) && width > 0) p.c = floor_mod(p.c, width); //if wrap_cols
    return p;
}
//: Box
// The cells of a rectangle, in reading order.
struct Box {
    Cell corner;
    ll rows, cols, r = 0, c = 0;
    Box begin() const { return *this; }
    ll end() const { return cols > 0 ? rows : 0; }
    bool operator!=(ll end) const { return r < end; }
    Cell operator*() const { return $WRAP(corner + Cell{r, c}); }
    void operator++() { if (++c == cols) c = 0, r++; }
};
//: Tile Outside Unknown $TILE_NAMES
enum Tile : unsigned char { $TILES, Outside, Unknown };
//: SYMBOLS
// By symbol, its tile and its value. A cell that has no symbol holds 128 more than its tile.
struct Symbols {
    Tile tile[256];
    unsigned char value[256] = {}, first[128] = {};
    Symbols(const vector<pair<Tile, string>>& all, Tile other) {
        for (int code = 0; code < 256; code++) tile[code] = code >= 128 ? Tile(code - 128) : code > ' ' && code < 127 ? other : Unknown;
        for (auto& [owner, symbols] : all) {
            for (int place = len(symbols); place--;) tile[first[owner] = symbols[place]] = owner, value[first[owner]] = place;
        }
        for (int digit = 0; digit < 10; digit++) value['0' + digit] = digit;
    }
};
const Symbols SYMBOLS($SYMBOLS, $OTHER);
//: tile_of_symbol
//if numbers
inline Tile tile_of_symbol(ll number) { //if claims
inline Tile tile_of_symbol(ll) { //if !claims
    $NUMBER_TILES
}
//else
inline Tile tile_of_symbol(ll symbol) { return ull(symbol) < 128 ? SYMBOLS.tile[symbol] : Unknown; }
//end
//: Square Board
//if records
struct Square { ll tile, symbol, value; };
bool operator==(const Square& a, const Square& b) { return a.tile == b.tile && a.symbol == b.symbol && a.value == b.value; }
//end
using Square = ll; //if !records numbers
using Square = unsigned char; //if !records !numbers
using Board = vector<Square>;
//: tile_of
Tile tile_of(const Square& square) { return Tile(square.tile); } //if records
Tile tile_of(Square square) { return tile_of_symbol(square); } //if !records numbers
Tile tile_of(Square square) { return SYMBOLS.tile[square]; } //if !records !numbers
//: symbol_of
ll symbol_of(const Square& square) { return square.symbol == NOTHING ? 0 : square.symbol; } //if records
ll symbol_of(Square square) { return square; } //if !records numbers
ll symbol_of(Square square) { return square < 128 ? square : 0; } //if !records !numbers
//: value_of
ll value_of(const Square& square) { return square.value != NOTHING ? square.value : symbol_of(square); } //if records numbers
ll value_of(const Square& square) { return square.value != NOTHING ? square.value : SYMBOLS.value[symbol_of(square)]; } //if records !numbers
ll value_of(Square square) { return square; } //if !records numbers
ll value_of(Square square) { return SYMBOLS.value[square]; } //if !records !numbers
//: plain
// A cell of this tile, with its first symbol.
//if records|numbers
constexpr ll FIRST_SYMBOLS[] = {$FIRST_SYMBOLS};
Square plain(Tile tile) { return {tile, FIRST_SYMBOLS[tile], NOTHING}; } //if records
Square plain(Tile tile) { return FIRST_SYMBOLS[tile]; } //if !records
//else
Square plain(Tile tile) { return SYMBOLS.first[tile] ? SYMBOLS.first[tile] : 128 + tile; }
//end
//: square_of
inline Square square_of(ll symbol) {
    if (tile_of_symbol(symbol) == Unknown) die("no tile has this symbol");
    return {tile_of_symbol(symbol), symbol, NOTHING}; //if records
    return symbol; //if !records
}
//: with_value
Square with_value(Square square, ll value) { return {square.tile, square.symbol, value}; }
//: cells_of
// In reading order.
template <class... Tiles> vector<Cell> cells_of(const Board& board, Tiles... tiles) {
    vector<Cell> cells;
    for (ll index = 0, count = area(); index < count; index++) {
        if (is_any(tile_of(board[index]), tiles...)) cells.push_back(cell_of(index)); //if !margin
        if (is_any(tile_of(board[index]), tiles...) && on_board(cell_of(index))) cells.push_back(cell_of(index)); //if margin
    }
    return cells;
}
//: edge_cells
vector<Cell> edge_cells() {
    vector<Cell> cells;
    for (ll index = 0; index < area(); index++) {
        if (is_edge(cell_of(index))) cells.push_back(cell_of(index));
    }
    return cells;
}
//: only
Cell only(const vector<Cell>& cells) {
    if (len(cells) != 1) die("a board must have exactly one start, and one goal");
    return cells[0];
}
//: checked
Cell checked(Cell p) {
    if (!inside(p)) die("a cell is off the board");
    return p;
}
//: add_margin
void add_margin(Board& board, ll size, Square square) {
    if (size < 0 || size > 1 << 14) die("the margin has no valid width");
    Board unpadded = board;
    ll cols = width, rows = height;
    margin_rows = size; //if !wrap_rows
    margin_cols = size; //if !wrap_cols
    board.assign(area(), square);
    for (ll line = 0; line * cols < len(unpadded); line++) {
        copy_n(&unpadded[line * cols], cols, &board[id({line % rows, 0, line / rows})]); //if levels
        copy_n(&unpadded[line * cols], cols, &board[id({line % rows, 0})]); //if !levels
    }
}
//: look_up
template <class T> ll look_up(const vector<T>& by_id, Cell p) { return inside(p) && by_id[id(p)] >= 0 ? by_id[id(p)] : NEVER; }
//: steps_from
// A breadth-first search from all the cells of `later` at once. A cell that it does not reach has -1.
template <class Ways, class F> vector<int> steps_from(vector<Cell> later, const Ways& dirs, F is_open) {
    vector<int> steps(area(), -1);
    for (Cell p : later) steps[id(p)] = 0;
    for (int count = 1; !later.empty(); count++) {
        for (Cell p : exchange(later, {})) {
            for (Cell dir : dirs) {
                Cell next = $WRAP(p + dir);
                if (inside(next) && steps[id(next)] < 0 && is_open(next)) steps[id(next)] = count, later.push_back(next);
            }
        }
    }
    return steps;
}
//: dirs_of
vector<Cell> dirs_of(const vector<Way>& ways) {
    vector<Cell> dirs;
    for (Way way : ways) dirs.push_back(way.dir);
    return dirs;
}
//: scan
// The next cell on a line that `stops` it, or the first one outside.
template <class F> Cell scan(Cell from, Cell dir, F stops) {
    if (dir == STAY) die("scan needs a direction");
    //if wrap_rows|wrap_cols
    optional<Cell> past_edge;
    Cell p = from = wrap(from);
    for (ll count = 0; count <= area(); count++) {
        Cell next = p + dir;
        p = wrap(next);
        if (!inside(p) || stops(p)) return p;
        if (next != p && !past_edge) past_edge = next;
        if (p == from) break;
    }
    return past_edge.value_or(p);
    //else
    do from = from + dir; while (inside(from) && !stops(from));
    return from;
    //end
}
//: Lines
// A number for each cell and each step to a neighbour, which is 0 until it is set.
struct Lines {
    vector<int> by_dir[9];
    ll stamp = -1;
    int& at(ll now, Cell p, Cell dir) {
        if (stamp != now) for (auto& line : by_dir) line.clear();
        stamp = now;
        vector<int>& line = by_dir[3 * dir.r + dir.c + 4];
        if (line.empty()) line.resize(area());
        return line[id(p)];
    }
};
//: scan_once
// As `scan`, but it walks each line only once for each value of `now`.
template <class F> Cell scan_once(ll now, Cell from, Cell dir, F stops) {
    static Lines lengths;
    if (!inside(from) || max(abs(dir.r), abs(dir.c)) != 1) return scan(from, dir, stops);
    if (!lengths.at(now, from, dir)) {
        int steps = 1, known = 0;
        for (Cell p = from + dir; inside(p) && !stops(p) && !(known = lengths.at(now, p, dir)); p = p + dir) steps++;
        for (int step = 0; step < steps; step++) lengths.at(now, from + dir * step, dir) = steps + known - step;
    }
    return from + dir * lengths.at(now, from, dir);
}

// Sets, which are sorted, and lists

//: Mask
using Mask = unsigned long long;
//: has_bit
bool has_bit(Mask mask, ll item) { return item >= 0 && item < 64 && (mask >> item & 1); }
//: with_bit
Mask with_bit(Mask mask, ll item) { return mask | Mask(1) << item; }
//: without_bit
Mask without_bit(Mask mask, ll item) { return has_bit(mask, item) ? mask ^ Mask(1) << item : mask; }
//: count_bits
ll count_bits(Mask mask) { return bitset<64>(mask).count(); }
//: members
vector<ll> members(Mask mask) {
    vector<ll> items;
    for (ll item = 0; mask; item++, mask >>= 1) {
        if (mask & 1) items.push_back(item);
    }
    return items;
}
//: mask_of
Mask mask_of(const vector<ll>& items) {
    Mask mask = 0;
    for (ll item : items) mask = with_bit(mask, item);
    return mask;
}
//: all_within
bool all_within(const vector<ll>& items, ll low, ll high) {
    return all_of(items.begin(), items.end(), [&](ll item) { return item >= low && item <= high; });
}
//: all_inside
bool all_inside(const vector<Cell>& cells) { return all_of(cells.begin(), cells.end(), inside); }
//: item
template <class List> typename List::const_reference item(const List& list, ll index) {
    if (index < 0 || index >= len(list)) die("an index is out of range");
    return list[index];
}
//: index_of
// The size of the list if it is not there.
template <class List, class T> ll index_of(const List& list, const T& item) { return find(list.begin(), list.end(), item) - list.begin(); }
//: contains
template <class List, class T> bool contains(const List& list, const T& item) { return index_of(list, item) < len(list); }
//: has
template <class T, class Item> bool has(const vector<T>& items, Item item) {
    return len(items) <= 16 ? count(items.begin(), items.end(), item) > 0 : binary_search(items.begin(), items.end(), item);
}
//: with
template <class T, class Item> vector<T> with(vector<T> items, Item item) {
    auto place = lower_bound(items.begin(), items.end(), item);
    if (place == items.end() || *place != item) items.insert(place, item);
    return items;
}
//: without
template <class T, class Item> vector<T> without(vector<T> items, Item item) {
    items.erase(remove(items.begin(), items.end(), item), items.end());
    return items;
}
//: sorted
template <class T> vector<T> sorted(vector<T> items) {
    sort(items.begin(), items.end());
    return items;
}
//: set_of
template <class T> vector<T> set_of(vector<T> items) {
    sort(items.begin(), items.end());
    items.erase(unique(items.begin(), items.end()), items.end());
    return items;
}
//: united
template <class T> vector<T> united(const vector<T>& a, const vector<T>& b) {
    vector<T> items(a.size() + b.size());
    items.erase(set_union(a.begin(), a.end(), b.begin(), b.end(), items.begin()), items.end());
    return items;
}
//: difference
template <class T> vector<T> difference(const vector<T>& a, const vector<T>& b) {
    vector<T> items(a.size());
    items.erase(set_difference(a.begin(), a.end(), b.begin(), b.end(), items.begin()), items.end());
    return items;
}
//: appended
template <class List> List appended(List list, const List& more) {
    list.insert(list.end(), more.begin(), more.end());
    return list;
}
//: take
template <class List> List take(const List& list, ll count) { return List(list.begin(), list.begin() + clamp<ll>(count, 0, len(list))); }
//: replaced
template <class List, class T> List replaced(List list, ll index, const T& value) {
    if (index < 0 || index >= len(list)) die("an index is out of range");
    list[index] = value;
    return list;
}
//: farthest_first
template <class Cells> vector<Cell> farthest_first(const Cells& all, Cell dir) {
    vector<Cell> cells;
    for (Cell p : all) cells.push_back(p);
    auto along = [&](Cell p) { return p.r * dir.r + p.c * dir.c + p.l * dir.l; }; //if levels
    auto along = [&](Cell p) { return p.r * dir.r + p.c * dir.c; }; //if !levels
    sort(cells.begin(), cells.end(), [&](Cell a, Cell b) { return along(a) != along(b) ? along(a) > along(b) : a < b; });
    return cells;
}
//: group_of
// The part of a set that unit steps join to `first`.
vector<Cell> group_of(Cell first, const vector<Cell>& cells) {
    vector<Cell> group;
    vector<bool> is_taken(cells.size());
    auto reach = [&](Cell p) {
        ll place = lower_bound(cells.begin(), cells.end(), p) - cells.begin();
        if (place < len(cells) && cells[place] == p && !is_taken[place]) is_taken[place] = true, group.push_back(p);
    };
    reach(first);
    for (ll done = 0; done < len(group); done++) {
        for (Cell dir : UNITS) reach($WRAP(group[done] + dir));
    }
    return sorted(group);
}

// What is worked out only once

//: case_number
ll case_number;
//: answer_number
ll answer_number;
//: board_number
ll board_number;
//: once
// What `work` gives. It is called again only when `now` has changed.
template <class F> const auto& once(ll now, F work) {
    static decltype(work()) value;
    static ll stamp = -1;
    if (stamp != now) value = work(), stamp = now;
    return value;
}
//: Found
// What a named search has found. `costs` and `region` go by the id of a cell.
struct Found {
    ll cost = NEVER, routes = 0;
    vector<ll> costs, region;
    vector<Cell> cells, cheapest;
    vector<vector<Cell>> regions;
};
//: Findings
template <size_t N> struct Findings {
    map<array<ll, N>, shared_ptr<Found>> by_arguments;
    ll stamp = -1, words = 0;
    template <class F> shared_ptr<Found> get(ll now, const array<ll, N>& arguments, F search) {
        if (stamp != now || words > 1 << 24) by_arguments.clear(), stamp = now, words = 0;
        shared_ptr<Found>& found = by_arguments[arguments];
        if (!found) {
            found = make_shared<Found>(search());
            words += 32 + len(found->costs) + 3 * (len(found->region) + len(found->cells) + len(found->cheapest));
        }
        return found;
    }
};

// Tables and queues

//: Table
// Values by key, which begin as 0. The low keys index an array, which is cleared by blocks. The others are hashed.
template <class T> struct Table {
    static constexpr size_t BLOCK = 512;
    unique_ptr<T[], void (*)(void*)> dense{nullptr, free};
    vector<char> is_touched;
    vector<size_t> touched;
    vector<pair<ull, T>> slots;
    size_t dense_keys = 0, used = 0;
    void reset(double keys) {
        for (size_t block : touched) fill_n(&dense[block * BLOCK], BLOCK, 0), is_touched[block] = false;
        dense_keys = keys * sizeof(T) <= 1 << 28 ? size_t(max(keys, 0.0)) : (1 << 24) / sizeof(T);
        if (size_t blocks = dense_keys / BLOCK + 1; blocks > is_touched.size()) {
            dense.reset(static_cast<T*>(calloc(blocks * BLOCK, sizeof(T)))), is_touched.resize(blocks);
        }
        touched.clear(), slots.assign(16, {}), used = 0;
    }
    T& operator[](ull key) {
        if (key > dense_keys) return hashed(key);
        if (!is_touched[key / BLOCK]) is_touched[key / BLOCK] = true, touched.push_back(key / BLOCK);
        return dense[key];
    }
    T& hashed(ull key) {
        if (2 * used >= slots.size()) {
            vector<pair<ull, T>> old(2 * slots.size());
            old.swap(slots), used = 0;
            for (auto& slot : old) if (slot.first) hashed(slot.first) = slot.second;
        }
        for (size_t place = ((key ^ key >> 32) * 0x9E3779B97F4A7C15) >> 32;; place++) {
            auto& slot = slots[place & (slots.size() - 1)];
            if (!slot.first) slot.first = key, used++;
            if (slot.first == key) return slot.second;
        }
    }
};
//: Pool POOLED
// Gives each distinct list a number below POOLED, in the order in which they are met.
constexpr ll POOLED = 1 << 27;
template <class List> struct Pool {
    vector<unique_ptr<List>> lists;
    Table<int> by_hash;
    const List& operator[](int number) const { return *lists[number]; }
    void reset(const List& first = {}) { lists.clear(), by_hash.reset(0), number(first); }
    int number(const List& list) {
        string_view bytes(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(list[0]));
        for (ull key = hash<string_view>()(bytes) / 2;; key++) {
            int& known = by_hash[key];
            if (!known) lists.push_back(make_unique<List>(list)), known = len(lists);
            if (known >= POOLED) die("there are too many positions");
            if (*lists[known - 1] == list) return known - 1;
        }
    }
};
//: Keys
// Makes one number of several digits, each with a radix of its own. If that could overflow, it numbers them as they come.
template <size_t N> struct Keys {
    array<ll, N> radices;
    double count;
    Pool<array<ll, N>> pool;
    void reset(const array<ll, N>& each) {
        radices = each, count = 1, pool.reset();
        for (ll radix : radices) count *= max<ll>(radix, 1);
    }
    ull of(const array<ll, N>& digits) {
        if (count > 9e18) return pool.number(digits);
        ull key = 0;
        for (size_t place = N; place--;) key = key * radices[place] + digits[place];
        return key;
    }
};
//: RadixHeap
// A queue by least key, which must never fall. A key that differs from the least only in its low byte has a bucket of
// its own. The others go by the highest bit in which they differ.
template <class T> struct RadixHeap {
    vector<T> close[256], layer;
    vector<pair<ll, T>> distant[64];
    ll least = 0, close_count = 0, taken = 0;
    void clear() {
        for (; close_count > 0; least++) close_count -= len(close[least & 255]), close[least & 255].clear();
        for (auto& bucket : distant) bucket.clear();
        layer.clear(), least = taken = 0;
    }
    void push(ll key, const T& item) {
        if ((key ^ least) < 256) return close[key & 255].push_back(item), void(close_count++);
#ifdef __GNUC__
        int bit = 63 - __builtin_clzll(key ^ least);
#else
        int bit = 8;
        while ((key ^ least) >> bit > 1) bit++;
#endif
        distant[bit].push_back({key, item});
    }
    // Of equal keys, the oldest comes first, unless the `newest` is wanted.
    optional<T> pop(bool newest = false) {
        if (taken < len(layer)) return layer[taken++];
        if (close_count == 0) {
            auto full = find_if(distant + 8, distant + 64, [](auto& bucket) { return !bucket.empty(); });
            if (full == distant + 64) return nullopt;
            least = NEVER;
            for (auto& entry : *full) least = min(least, entry.first);
            for (auto& entry : *full) push(entry.first, entry.second);
            full->clear();
        }
        while (close[least & 255].empty()) least++;
        vector<T>& cheapest = close[least & 255];
        layer.assign(newest ? cheapest.end() - 1 : cheapest.begin(), cheapest.end());
        cheapest.resize(cheapest.size() - layer.size());
        if (cheapest.empty() && cheapest.capacity() > 4096) cheapest.shrink_to_fit();
        close_count -= len(layer), taken = 1;
        return layer[0];
    }
};

// Text

//: number_text
string number_text(ll number) { return number == NEVER ? "never" : to_string(number); }
//: letter
string letter(ll code) {
    if (code > 127 && code != NEVER) die("a character is beyond ASCII");
    return code == NEVER ? "never" : string(code > 0, char(code));
}
//: cell_text
//if levels
string cell_text(Cell p, bool with_level) {
    return "(" + (with_level || p.l ? to_string(p.l) + ", " : "") + to_string(p.r) + ", " + to_string(p.c) + ")";
}
//else
string cell_text(Cell p) { return "(" + to_string(p.r) + ", " + to_string(p.c) + ")"; }
//end
//: list_text
template <class List, class F> string list_text(const char* brackets, const List& list, F text_of) {
    string text(1, brackets[0]);
    for (ll index = 0; index < len(list); index++) text += (index ? ", " : "") + text_of(list[index]);
    return text + brackets[1];
}
//: pad
string pad(const string& text, ll size) {
    ll letters = count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
    string spaces(max<ll>(abs(size) - letters, 0), ' ');
    return size < 0 ? text + spaces : spaces + text;
}
//: decimal_text
string decimal_text(ll number, ll places) {
    if (number == NEVER) return "never";
    if (places < 0) die("a number has fewer than 0 places");
    string digits = to_string(abs(number));
    digits.insert(0, max<ll>(places + 1 - len(digits), 0), '0');
    if (places > 0) digits.insert(len(digits) - places, ".");
    return (number < 0 ? "-" : "") + digits;
}
//: board_text
// `write` adds what stands for a cell.
template <class F> string board_text(bool is_spaced, F write) {
    string text;
    for (ll l = 0; l < depth; l++) { //if levels
    if (l > 0) text += "\n\n"; //if levels
    for (ll r = 0; r < height; r++) {
        if (r > 0) text += '\n';
        for (ll c = 0; c < width; c++) {
            if (c > 0 && is_spaced) text += ' ';
            write(text, Cell{r, c, l}); //if levels
            write(text, Cell{r, c}); //if !levels
        }
    }
    } //if levels
    return text;
}
//: distances_text
string distances_text(const vector<ll>& costs, optional<ll> size = nullopt) {
    return board_text(!size, [&](string& text, Cell p) {
        char digits[20], *end = to_chars(digits, digits + 20, costs[id(p)] == NEVER ? -1 : costs[id(p)]).ptr;
        if (size) text += pad(string(digits, end), *size);
        else text.append(digits, end - digits);
    });
}
//: picture_text
string picture_text(const Board& board, const vector<Cell>& path, const string& mark) {
    vector<Cell> marked = path.empty() ? path : without(without(set_of(path), path.front()), path.back());
    return board_text($IS_SPACED, [&](string& text, Cell p) {
        const Square& square = board[id(p)];
        if (has(marked, p)) text += mark;
        else if (square.symbol == NOTHING) text += ' '; //if records
        else if (square.symbol < 128 && square.symbol > 0 && SYMBOLS.tile[square.symbol] == square.tile && tile_of_symbol(square.symbol) != square.tile) text += char(square.symbol); //if letters
        else text += to_string(symbol_of(square)); //if numbers
        else text += symbol_of(square) ? char(symbol_of(square)) : ' '; //if !numbers
    });
}

// Reading

//: cursor
const char* cursor;
//: input_start
const char* input_start;
//: read_input
void read_input() {
    static string text;
    char buffer[1 << 16];
    while (size_t count = fread(buffer, 1, sizeof buffer, stdin)) text.append(buffer, remove(buffer, buffer + count, '\r') - buffer);
    cursor = text.c_str() + (text.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0);
    input_start = cursor; //if spaces|among_text
}
//: is_blank
bool is_blank(char symbol) { return symbol == ' ' || symbol == '\n' || symbol == '\t'; }
//: skip_blanks
void skip_blanks() { while (is_blank(*cursor)) cursor++; }
//: skip_separator
void skip_separator() { while (is_blank(*cursor) || *cursor == ',') cursor++; }
//: at_end
bool at_end() {
    const char* next = cursor;
    while (is_blank(*next) || *next == ',') next++;
    return !*next;
}
//: more_on_line
// Moves to the next thing on this line, if there is one.
inline bool more_on_line(bool skips_commas) {
    while (*cursor == ' ' || *cursor == '\t' || (skips_commas && (*cursor == ',' || *cursor == ';'))) cursor++;
    return *cursor && *cursor != '\n';
}
//: read_int
ll read_int() {
    skip_separator();
    bool is_negative = *cursor == '-';
    cursor += is_negative || *cursor == '+';
    if (!isdigit((unsigned char)*cursor)) die(*cursor ? "a number is missing" : "the input ends too early");
    ull number = 0;
    for (; *cursor >= '0' && *cursor <= '9'; cursor++) {
        if (number > NEVER / 10 || (number = 10 * number + (*cursor - '0')) >= NEVER) die("a number is too large");
    }
    return is_negative ? -ll(number) : ll(number);
}
//: read_within
ll read_within(ll low, ll high) {
    ll number = read_int();
    if (number < low || number > high) die("a number is outside its promised range");
    return number;
}
//: read_decimal
// The number times 10 to the `places`, rounded half away from zero.
ll read_decimal(ll places) {
    skip_separator();
    bool is_negative = *cursor == '-';
    cursor += is_negative || *cursor == '+';
    string digits;
    while (isdigit((unsigned char)*cursor)) digits += *cursor++;
    ll point = len(digits) + places, number = 0;
    for (cursor += *cursor == '.'; isdigit((unsigned char)*cursor);) digits += *cursor++;
    if (digits.empty()) die("a number is missing");
    if (char* end; (*cursor == 'e' || *cursor == 'E') && !isalpha((unsigned char)cursor[1]) && cursor[1] > ' ') {
        point += clamp(strtoll(cursor + 1, &end, 10), -999LL, 999LL), cursor = end;
    }
    for (ll place = 0; place < point; place++) {
        if (number >= NEVER / 10) die("a number is too large");
        number = 10 * number + (place < len(digits) ? digits[place] - '0' : 0);
    }
    number += point >= 0 && point < len(digits) && digits[point] >= '5';
    return is_negative ? -number : number;
}
//: read_while
template <class F> string read_while(F belongs) {
    skip_blanks();
    string text;
    for (; *cursor && belongs(text, (unsigned char)*cursor); cursor++) {
        if (*cursor & 0x80) die("a character is beyond ASCII");
        text += *cursor;
    }
    if (text.empty()) die(*cursor ? "a text is missing" : "the input ends too early");
    return text;
}
//: read_char
char read_char() { return read_while([](auto& text, int) { return text.empty(); })[0]; }
//: read_word
string read_word() { return read_while([](auto&, int symbol) { return !is_blank(symbol); }); }
//: read_letters
string read_letters() {
    skip_separator();
    return read_while([](auto&, int symbol) { return isalpha(symbol); });
}
//: read_line
string read_line() {
    string line = read_while([](auto&, int symbol) { return symbol != '\n'; });
    return line.erase(line.find_last_not_of(" \t") + 1);
}
//: takes
// Moves past these words if they come next, in any spacing and letter case.
bool takes(const char* words, bool are_whole) {
    const char* next = cursor;
    for (bool begins = true; *words; begins = *words++ == ' ') {
        while (begins && (is_blank(*next) || (*next == ',' && *words != ','))) next++;
        if (*words != ' ' && (!*next || tolower((unsigned char)*next++) != tolower((unsigned char)*words))) return false;
        if (are_whole && *words != ' ' && words[1] <= ' ' && *next && !is_blank(*next) && *next != ',') return false;
    }
    cursor = next;
    return true;
}
//: expect
void expect(const char* words) { if (!takes(words, false)) die("a text is missing"); }
//: skip_until
void skip_until(const string& text) {
    cursor = strstr(cursor, text.c_str());
    if (!cursor) die("a text is missing");
    cursor += text.size();
}
//: expect_end
void expect_end() { if (!at_end()) die("text is left over after the input"); }
//: Size
struct Size { ll rows, cols, levels = 1; };
//: size_of
Size size_of(ll rows, ll cols, ll levels = 1) {
    if (min({rows, cols, levels}) < 1 || double(rows) * cols * levels > 1 << 28) die("a board has no valid size");
    return {rows, cols, levels};
}
//: read_rows
// One row a line, or all of them on one.
template <class F> Size read_rows(Size size, bool are_numbers, F read_cell) {
    bool is_flat = false;
    for (ll line = 0, lines = size.rows * size.levels; line < lines; line++) {
        if (!is_flat) skip_blanks();
        for (ll col = 0; col < size.cols; col++) {
            if (!more_on_line(are_numbers)) die("a row is too short");
            read_cell();
        }
        if (line == 0) is_flat = lines == 1 || more_on_line(are_numbers);
        if (!is_flat && more_on_line(are_numbers)) die("a row is too long");
    }
    return size;
}
//: read_lines
// So many rows, or with 0 all up to an empty line, which are as wide as the first.
template <class F> Size read_lines(ll rows, bool are_numbers, F read_cell) {
    Size size{0, 0};
    for (skip_blanks(); rows ? size.rows < rows : more_on_line(are_numbers); size.rows++) {
        if (rows) skip_blanks();
        ll cols = 0;
        for (; more_on_line(are_numbers); cols++) read_cell();
        if (size.rows > 0 && cols != size.cols) die("a row is not as long as the first");
        size.cols = cols;
        cursor += *cursor == '\n';
    }
    return size_of(size.rows, size.cols);
}
//: next_line
string_view next_line() {
    const char* start = cursor;
    while (*cursor && *cursor != '\n') cursor++;
    string_view line(start, cursor - start);
    cursor += *cursor == '\n';
    return line;
}
//: is_blank_line
bool is_blank_line(const char* text) {
    while (*text == ' ' || *text == '\t') text++;
    return !*text || *text == '\n';
}
//: in_known_case
// A letter that no tile has is read as its other case.
unsigned char in_known_case(unsigned char symbol) { return SYMBOLS.tile[symbol] == Unknown && isalpha(symbol) ? symbol ^ 32 : symbol; }
//: read_square
inline Square read_square() {
    //if letters
    if (!isdigit((unsigned char)cursor[*cursor == '-' || *cursor == '+'])) {
        unsigned char symbol = in_known_case(*cursor++);
        if (symbol >= 128 || SYMBOLS.tile[symbol] == Unknown) die("no tile has this symbol");
        Square square = plain(SYMBOLS.tile[symbol]);
        return square.symbol != NOTHING ? square : Square{square.tile, symbol, NOTHING};
    }
    //end
    return square_of($READ_NUMBER); //if numbers
    return square_of(in_known_case(*cursor++)); //if !numbers
}
//: read_padded
// Spaces are cells, so a short row is filled up with them. Rows or columns of 0 are taken from the text.
Size read_padded(Size size, Board& board) {
    if (cursor != input_start && cursor[-1] != '\n') is_blank_line(cursor) ? void(next_line()) : skip_blanks();
    while (!size.rows && *cursor && is_blank_line(cursor)) next_line();
    vector<string_view> lines;
    while (size.rows ? len(lines) < size.rows * size.levels : *cursor && *cursor != '\n') {
        if (!lines.empty() && size.levels > 1 && len(lines) % size.rows == 0 && *cursor == '\n') cursor++;
        if (!*cursor) die("the input ends too early");
        string_view line = next_line();
        if (!size.rows && is_blank_line(line.data()) && is_blank_line(cursor)) break;
        bool is_flat = size.cols && lines.empty() && len(line) > size.cols && !is_blank_line(&line[size.cols]);
        if (is_flat && len(line) < size.rows * size.levels * size.cols) die("a row is too long");
        for (ll row = 0; is_flat && row < size.rows * size.levels; row++) lines.push_back(line.substr(row * size.cols, size.cols));
        if (is_flat) cursor = lines.back().data() + size.cols;
        else if (size.cols && len(line) > size.cols && !is_blank_line(&line[size.cols])) die("a row is too long");
        else lines.push_back(line);
    }
    ll cols = size.cols;
    for (auto line : lines) cols = size.cols ? cols : max(cols, len(line));
    for (auto line : lines) {
        for (ll col = 0; col < cols; col++) board.push_back(square_of(col < len(line) ? in_known_case(line[col]) : ' '));
    }
    return size_of(len(lines) / size.levels, cols, size.levels);
}
//: LineKind kind_of_line
// A line of cells has no solid one, some, or only solid ones.
enum class LineKind { Empty, Text, Open, Row, Wall };
LineKind kind_of_line(const char* text) {
    ll solids = 0, others = 0, gaps = 0;
    for (; *text && *text != '\n'; text++) {
        Tile tile = tile_of_symbol(in_known_case(*text));
        if (tile == Unknown && !is_blank(*text)) return LineKind::Text;
        if ($IS_SOLID_TILE) solids++, others += gaps, gaps = 0;
        else if (!is_blank(*text)) others++;
        else gaps += solids > 0 && tile != Unknown;
    }
    return solids ? (others ? LineKind::Row : LineKind::Wall) : others ? LineKind::Open : LineKind::Empty;
}
//: finds_grid
// Moves to the next grid among text, and gives its number of rows, or 0 if there is none.
ll finds_grid() {
    //if or_alone
    if (const char* start = cursor; cursor == input_start) {
        for (skip_blanks(); kind_of_line(cursor) != LineKind::Text && *cursor && $GOES_ON;) next_line();
        bool is_alone = at_end();
        cursor = start;
        if (is_alone) return -1;
    }
    //end
    if (cursor != input_start && cursor[-1] != '\n' && is_blank_line(cursor)) next_line();
    const char* top = cursor;
    ll above = 0, rows = 0, solid_rows = 0;
    for (LineKind kind; (kind = kind_of_line(cursor)) < LineKind::Row;) {
        if (!*cursor) return 0;
        next_line();
        above = kind == LineKind::Open ? above + 1 : 0;
        if (above == 0) top = cursor;
    }
    const char* first = cursor;
    // A wall closes the grid, unless it is the first row.
    for (bool is_open = true;; rows++, next_line()) {
        LineKind kind = kind_of_line(cursor);
        if (kind < LineKind::Open || (kind == LineKind::Open && !is_open)) break;
        if (kind != LineKind::Open) is_open = kind == LineKind::Row || rows == 0, solid_rows++;
    }
    bool is_open_above = solid_rows < 2 || kind_of_line(first) == LineKind::Row;
    cursor = is_open_above ? top : first;
    return rows + (is_open_above ? above : 0);
}
//: has_grid
bool has_grid() {
    const char* start = cursor;
    bool is_found = !at_end() && finds_grid() != 0;
    cursor = start;
    return is_found;
}
//: rows_among_text
ll rows_among_text() {
    ll rows = finds_grid();
    if (rows == 0) die("no line is a row of a grid");
    return max<ll>(rows, 0);
}
//: read_array
// An array of texts, or of arrays of numbers or characters.
Size read_array(Board& board) {
    Size size{0, 0};
    cursor = strstr(cursor, "[");
    if (!cursor) die("an array is missing");
    auto end_row = [&] {
        if (size.rows++ == 0) size.cols = len(board);
        if (len(board) != size.rows * size.cols) die("a row is not as long as the first");
    };
    for (int nesting = 0; nesting > 0 || size.rows == 0; skip_separator()) {
        if (*cursor == '[') {
            cursor++, nesting++;
        } else if (*cursor == ']') {
            cursor++;
            if (--nesting == 1 || size.rows == 0) end_row();
        } else if (*cursor == '"' || *cursor == '\'') {
            for (char quote = *cursor++; *cursor != quote;) {
                cursor += *cursor == '\\';
                if (!*cursor) die("the input ends too early");
                //if numbers
                board.push_back(nesting == 1 && isdigit((unsigned char)*cursor) ? square_of(*cursor++ - '0') : read_square());
                //else
                board.push_back(read_square());
                //end
            }
            cursor++;
            if (nesting == 1) end_row();
        } else {
            if (!*cursor) die("the input ends too early");
            board.push_back(read_square());
        }
    }
    return size_of(size.rows, size.cols);
}
//: Layer
struct Layer {
    Size size;
    vector<ll> cells;
    ll operator[](Cell p) const {
        //if levels
        bool is_within = ull(p.r) < ull(size.rows) && ull(p.c) < ull(size.cols) && ull(p.l) < ull(size.levels);
        return is_within ? cells[(p.l * size.rows + p.r) * size.cols + p.c] : 0;
        //else
        return ull(p.r) < ull(size.rows) && ull(p.c) < ull(size.cols) ? cells[p.r * size.cols + p.c] : 0;
        //end
    }
};
//: set_size
void set_size(Size size) { height = size.rows, width = size.cols; } //if !levels
void set_size(Size size) { height = size.rows, width = size.cols, depth = size.levels; } //if levels
