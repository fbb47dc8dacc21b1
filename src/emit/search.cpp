// One search: the file's own, or a named one. `library.rs` explains the marks.
//if own_board
//: board
Board board;
//: original
// The board as it was read.
Board original;
//: tile
inline Tile tile(Cell p, const Board& cells = board) { return inside(p) ? tile_of(cells[id(p)]) : Outside; } //if original
inline Tile tile(Cell p) { return inside(p) ? tile_of(board[id(p)]) : Outside; } //if !original
//: symbol
inline ll symbol(Cell p) { return inside(p) ? symbol_of(board[id(p)]) : 0; }
//: value
inline ll value(Cell p) { return inside(p) ? value_of(board[id(p)]) : 0; }
//: put
void put(Cell p, Square square) {
    if (!$ON_BOARD(p)) die("a cell is off the board");
    board[id(p)] = square;
}
//: uncovered
// What `work` gives while the cell is of the tile that destroying it uncovers.
template <class F> auto uncovered(Cell p, Tile beneath, F work) {
    Square square = plain(beneath);
    swap(board[id(p)], square);
    auto result = work();
    swap(board[id(p)], square);
    return result;
}
//end
//: run_number
ll run_number;
//: elapsed
ll elapsed;
//: cost_limit
ll cost_limit;
//: goal_cell
Cell goal_cell;
//: legal_moves
ll legal_moves;
//: cell_lists
Pool<vector<Cell>> cell_lists;
//: number_lists
Pool<vector<ll>> number_lists;
//: State
struct State {
    $FIELDS
};

// A board that changes

//: Change
// It has no padding, since a `Pool` hashes its bytes.
struct Change { ll id; Square square; }; //if records|numbers
struct Change { int id, square; }; //if !records !numbers
bool operator==(const Change& a, const Change& b) { return a.id == b.id && a.square == b.square; }

//: boards differences touched shown_board is_changed is_small show_board
// The boards that have been met have numbers. A small one is kept whole, and a large one as it differs from `original`.
Pool<Board> boards;
Pool<vector<Change>> differences;
bool is_small() { return area() <= 256; }
// `board` is that of this number, unless it `is_changed`. Only the cells `touched` may differ from `original`.
int shown_board;
bool is_changed;
vector<int> touched;

void show_board(int number) {
    shown_board = number, is_changed = false;
    if (is_small()) return void(board = boards[number]);
    for (int id : touched) board[id] = original[id];
    touched.clear();
    for (auto [id, square] : differences[number]) board[id] = square, touched.push_back(id);
}

//: number_of_board
int number_of_board() {
    if (is_small()) return boards.number(board);
    vector<Change> changes;
    for (int id : set_of(touched)) {
        if (!(board[id] == original[id])) changes.push_back({id, board[id]});
    }
    return differences.number(changes);
}

//: board_of
Board board_of(int number) {
    show_board(number);
    Board shown = board;
    show_board(0);
    return shown;
}

//: deferred open_loops
// Inside a `together`, changes wait for the end of the loop.
vector<pair<Cell, Square>> deferred;
int open_loops;
//: square_at
Square square_at(Cell p) { return board[id(checked(p))]; }
//: change
void change(Cell p, Square square) {
    if (open_loops > 0) return deferred.push_back({checked(p), square}); //if together
    board[id(checked(p))] = square;
    is_changed = true;
    if (!is_small()) touched.push_back(id(p));
}
//: swap_cells
void swap_cells(Cell a, Cell b) {
    Square first = square_at(a), second = square_at(b);
    change(a, second);
    change(b, first);
}
//: shift_cells
bool shift_cells(const vector<Cell>& cells, Cell by, Tile leaving) {
    Board lifted;
    for (Cell p : cells) lifted.push_back(square_at(p));
    for (Cell p : cells) change(p, plain(leaving));
    for (ll index = 0; index < len(cells); index++) {
        if (!inside($WRAP(cells[index] + by))) return false;
        change($WRAP(cells[index] + by), lifted[index]);
    }
    return true;
}
//: end_together
void end_together() {
    if (--open_loops > 0) return;
    for (auto [p, square] : deferred) change(p, square);
    deferred.clear();
}
//: keeps_board
// Gives the state the board that a legal move has left, and goes back to the board before the move.
bool keeps_board(bool is_legal, State& s) {
    deferred.clear(), open_loops = 0; //if together
    if (is_changed && is_legal) s.board_id = number_of_board();
    if (is_changed) show_board(shown_board);
    return is_legal;
}

// Pieces

//: Piece pieces
// `shape` leads from its cell to each cell that it covers. Pieces of one `kind` and shape are interchangeable.
struct Piece {
    ll symbol, kind;
    Cell at;
    vector<Cell> shape;
    map<Cell, vector<Cell>> rims; //if rims
};
vector<Piece> pieces;
//: mover
ll mover;
//: cover
// By cell, 1 more than the index of the piece on it.
vector<int> cover;
//: placements shown_placement
// The ids of the pieces' cells, sorted among those that are interchangeable.
Pool<vector<int>> placements;
int shown_placement;
//: mark_piece
inline void mark_piece(ll index, int with) {
    if (cover.empty()) return;
    for (Cell part : pieces[index].shape) cover[id($WRAP(pieces[index].at + part))] = with;
}
//: find_pieces
void find_pieces() {
    pieces.clear();
    vector<Cell> cells = $PIECE_CELLS;
    stable_sort(cells.begin(), cells.end(), [](Cell a, Cell b) { return symbol(a) < symbol(b); });
    for (Cell p : cells) {
        if (pieces.empty() || pieces.back().symbol != symbol(p)) { //if joined
        pieces.emplace_back();
        pieces.back().kind = pieces.back().symbol = symbol(p), pieces.back().at = p;
        if (!is_any(symbol(p), 0$NAMED_SYMBOLS)) pieces.back().kind = NOTHING; //if classes
        } //if joined
        pieces.back().shape.push_back(p - pieces.back().at);
    }
    sort(pieces.begin(), pieces.end(), [](auto& a, auto& b) { return tie(a.kind, a.shape, a.at) < tie(b.kind, b.shape, b.at); });
    vector<int> ids;
    for (Piece& piece : pieces) ids.push_back(id(piece.at));
    cover.assign(area(), 0); //if !lone_piece
    cover.assign(len(pieces) > 1 ? area() : 0, 0); //if lone_piece
    for (ll index = 0; index < len(pieces); index++) mark_piece(index, index + 1);
    placements.reset(ids), shown_placement = mover = 0;
}
//: show_pieces
inline void show_pieces(int placement) {
    const vector<int>&before = placements[shown_placement], &after = placements[placement];
    for (ll index = 0; index < len(pieces); index++) {
        if (before[index] != after[index]) mark_piece(index, 0);
    }
    for (ll index = 0; index < len(pieces); index++) {
        if (before[index] != after[index]) pieces[index].at = cell_of(after[index]), mark_piece(index, index + 1);
    }
    shown_placement = placement;
}
//: place_mover
void place_mover(Cell p) {
    mark_piece(mover, 0);
    pieces[mover].at = p;
    mark_piece(mover, mover + 1);
}
//: placement_with
int placement_with(Cell there) {
    static vector<int> ids;
    ids = placements[shown_placement];
    ll index = mover;
    ids[index] = id(there);
//if !joined|classes
    auto is_misplaced = [&](ll first) {
        if (first < 0 || first + 1 == len(ids) || ids[first] < ids[first + 1]) return false;
        return pieces[first].kind == pieces[first + 1].kind && pieces[first].shape == pieces[first + 1].shape;
    };
    for (; is_misplaced(index - 1); index--) swap(ids[index - 1], ids[index]);
    for (; is_misplaced(index); index++) swap(ids[index], ids[index + 1]);
    //end
    return placements.number(ids);
}
//: rim
// The parts that a large piece moves onto new cells, in a step to a neighbour.
const vector<Cell>& rim(Piece& piece, Cell dir) {
    if (len(piece.shape) <= 16 || max(abs(dir.r), abs(dir.c)) != 1) return piece.shape;
    vector<Cell>& parts = piece.rims[dir];
    if (!parts.empty()) return parts;
    for (Cell part : piece.shape) {
        if (!has(piece.shape, part + dir)) parts.push_back(part);
    }
    return parts;
}
//: fits
inline bool fits(Cell there) {
    for (Cell part : rim(pieces[mover], there - pieces[mover].at)) { //if rims
    for (Cell part : pieces[mover].shape) { //if !rims
        Cell p = $WRAP(there + part);
        if ($IS_SOLID || (!cover.empty() && cover[id(p)] && cover[id(p)] != mover + 1)) return false;
    }
    return true;
}
//: piece_at
ll piece_at(Cell p) { return inside(p) && cover[id(p)] ? pieces[cover[id(p)] - 1].symbol : 0; }
//: is_covered
bool is_covered(Cell p) { return inside(p) && cover[id(p)]; }
//: Covered
// The cells that the pieces cover, piece by piece.
struct Covered {
    size_t piece = 0, part = 0;
    Covered begin() const { return *this; }
    size_t end() const { return pieces.size(); }
    bool operator!=(size_t end) const { return piece < end; }
    Cell operator*() const { return $WRAP(pieces[piece].at + pieces[piece].shape[part]); }
    void operator++() { if (++part == pieces[piece].shape.size()) part = 0, piece++; }
};
//: covered
vector<Cell> covered() {
    vector<Cell> cells;
    for (Cell p : Covered{}) cells.push_back(p);
    return sorted(cells);
}
//: show
void show(const State& s) {
    if (s.board_id != shown_board) show_board(s.board_id); //if changes
    show_pieces(s.placement); //if pieces
}

// Positions and their labels

//: Position
struct Position {
    Cell here; //if here
    State s; //if state
    int visit; //if visits
    ll cost; //if estimate
};
//: Label
using Label = const char*; //if !made_labels
using Label = string; //if made_labels
//: Visit visits current
// Each position that is put in the queue. The first stands for no position, and leads to the starts.
struct Visit {
    int parent; //if trail
    Label label; //if labels
    Cell here; //if stops
    int last_edge; //if graph
};
vector<Visit> visits;
int current;
//: edges link_to
// The moves that keep to the least costs: the visit that each leaves, and the previous edge into the same visit.
vector<pair<int, int>> edges;
void link_to(int visit) {
    edges.push_back({current, visits[visit].last_edge});
    visits[visit].last_edge = len(edges) - 1;
}
//: seen
vector<bool> seen; //if !tables
Table<ull> seen; //if tables
//: best
// 1 more than the least known cost of a position, or 0.
vector<ll> best; //if !tables
Table<ll> best; //if tables
//: visit_of
vector<int> visit_of; //if !tables
Table<int> visit_of; //if tables
//if budget !several_budgets
//: most_left budget_left is_dominated note_arrival
// An arrival is of no use if an earlier one in the same place had as much of the budget left.
Table<ll> most_left;
inline ll budget_left(const State& s) { return $LEFT; }
inline bool is_dominated($PARAMETERS) { return most_left[$KEY] >= budget_left(s); }
inline void note_arrival($PARAMETERS) { most_left[$KEY] = budget_left(s); }
//end
//if several_budgets
//: Budgets Arrival arrivals latest_arrival budgets_left has_as_much is_dominated note_arrival
// An arrival is of no use if an earlier one in the same place had as much of every budget left.
using Budgets = array<ll, $BUDGET_COUNT>;
struct Arrival { Budgets left; int earlier; };
vector<Arrival> arrivals;
Table<int> latest_arrival;
inline Budgets budgets_left(const State& s) { return {$LEFT}; }
inline bool has_as_much(const Budgets& a, const Budgets& b) { return equal(a.begin(), a.end(), b.begin(), [](ll x, ll y) { return x >= y; }); }

inline bool is_dominated($PARAMETERS) {
    for (int at = latest_arrival[$KEY]; at != 0; at = arrivals[at].earlier) {
        if (has_as_much(arrivals[at].left, budgets_left(s))) return true;
    }
    return false;
}

inline void note_arrival($PARAMETERS) {
    int& latest = latest_arrival[$KEY];
    for (int* link = &latest; *link != 0;) {
        if (has_as_much(budgets_left(s), arrivals[*link].left)) *link = arrivals[*link].earlier;
        else link = &arrivals[*link].earlier;
    }
    arrivals.push_back({budgets_left(s), latest});
    latest = len(arrivals) - 1;
}
//end
//: layer later
vector<$NODE> layer, later;
//: heap
RadixHeap<$NODE> heap;
//: has_overflowed
bool has_overflowed;
//: is_as_cheap
bool is_as_cheap($PARAMETERS, ll paid) { return best[$KEY] && best[$KEY] - 1 - elapsed <= paid; }
//: first_copies
// Copies of a move that share an offset count once, if they lead to the same position.
map<tuple<Cell, Cell, ull, ll>, int> first_copies;
//: offer
inline void offer($OFFERED) {
    legal_moves++; //if forced
    if (cost >= NEVER - 1 - elapsed) return void(has_overflowed = true); //if large_costs !bfs !max
    ll total = elapsed + 1; //if bfs limit|best
    ll total = elapsed + cost; //if !bfs !max
    ll total = max(elapsed, cost); //if max
    if (total > cost_limit) return; //if limit
    if (inside(here)) { //if exits
    //if seen !tables
    if (seen[id(here)]) return;
    seen[id(here)] = true;
    //end
    //if seen tables
    ull place = $KEY, &word = seen[place / 64];
    if (word >> place % 64 & 1) return;
    word |= 1ULL << place % 64;
    //end
    //if budget
    if (is_dominated($ARGUMENTS)) return;
    note_arrival($ARGUMENTS); //if bfs
    //end
    //if best
    ll& known = best[$KEY];
    if (known == total + 1) return link_to(visit_of[$KEY]); //if graph
    if (known && known <= total + 1) return;
    known = total + 1;
    visit_of[$KEY] = len(visits); //if graph
    //end
    } //if exits
    visits.push_back({$VISIT}); //if visits
    link_to(len(visits) - 1); //if graph
    later.push_back($OFFERED_NODE); //if bfs
    heap.push(total, $OFFERED_NODE); //if !bfs !estimate
    heap.push(max(total, heap.least), $OFFERED_NODE); //if estimate
}

// What a search finds

//: answer
ll answer;
//: last
// The position in which the route ends.
Position last;
//: ends
vector<int> ends;
//: costs
vector<ll> costs;
//: reached_ids
vector<int> reached_ids;
//: last_at
vector<Position> last_at;
//: ends_at
vector<vector<int>> ends_at;
//: region regions
vector<ll> region;
vector<vector<Cell>> regions;
//: reach
// Notes that a piece stands on this cell.
inline void reach(Cell p$REACHED) {
    if (elapsed < costs[id(p)]) last_at[id(p)] = at; //if by_cell last
    if (costs[id(p)] == NEVER) reached_ids.push_back(id(p)); //if runs_often
    costs[id(p)] = min(costs[id(p)], elapsed);
    if (elapsed == costs[id(p)]) ends_at[id(p)].push_back(at.visit); //if by_cell graph
    if (!region.empty() && $ON_BOARD(p) && region[id(p)] == NEVER) region[id(p)] = len(regions) - 1, regions.back().push_back(p); //if regions
}
//: explore
ll explore() {
    //if bfs
    for (elapsed = 0; !later.empty(); elapsed++) {
    layer.swap(later), later.clear();
    //if budget !several_budgets
    auto is_beaten = [](auto& at) { $BINDING = at; return $IS_INSIDEmost_left[$KEY] > budget_left(s); };
    layer.erase(remove_if(layer.begin(), layer.end(), is_beaten), layer.end());
    //end
    for ($BINDING : layer) {
    if (elapsed > answer) return answer; //if !simple first !all
    //else
    while (auto next = heap.pop($NEWEST)) {
    $BINDING = *next;
    elapsed = heap.least; //if !estimate
    elapsed = cost; //if estimate
    if (heap.least > answer) break; //if !simple first !all graph
    if (heap.least >= answer) break; //if !simple first !all !graph
    if ($IS_INSIDEbest[$KEY] != elapsed + 1) continue; //if best
    //if budget
    if ($IS_INSIDEis_dominated($ARGUMENTS)) continue;
    if (inside(here)) note_arrival($ARGUMENTS); //if exits
    note_arrival($ARGUMENTS); //if !exits
    //end
    //end
    current = visit; //if visits
    show(s); //if changes|pieces
    //if estimate
    if (ll bound = $ESTIMATE; $IS_INSIDEbound > heap.least) {
        if (bound != NEVER) heap.push(bound, *next);
        continue;
    }
    //end
    //if simple
    if ($IS_GOAL) return elapsed; //if !last
    if ($IS_GOAL) return last = $NODE_HERE, elapsed; //if last
    //end
    //if first !simple
    if (ll total = $ENDING; total != NEVER && total <= $BOUND) {
        if (total < answer) last = $NODE_HERE; //if last
        ends.push_back(visit); //if graph
        answer = total;
    }
    //end
    if (!inside(here)) continue; //if exits
    reach(here$REACHING); //if all !pieces
    for (Piece& piece : pieces) reach(piece.at$REACHING); //if all pieces
    $EXPAND
    } //if bfs
    }
    if (has_overflowed) die("a cost does not fit in 64 bits"); //if large_costs !bfs !max simple|all
    if (has_overflowed && answer == NEVER) die("a cost does not fit in 64 bits"); //if large_costs !bfs !max !simple !all
    return NEVER; //if simple
    return answer; //if !simple
}
//: reset
void reset() {
    $PREPARATIONS
    cell_lists.reset(); //if cell_lists
    number_lists.reset(); //if number_lists
    boards.reset(board), differences.reset(), shown_board = 0; //if changes
    find_pieces(); //if pieces
    seen.assign(area(), false); //if seen !tables
    seen.reset($KEYS / 64); //if seen tables
    best.assign(area(), 0); //if best !tables
    best.reset($KEYS); //if best tables
    visit_of.resize(area()); //if graph !tables
    visit_of.reset($KEYS); //if graph tables
    most_left.reset($KEYS); //if budget !several_budgets
    latest_arrival.reset($KEYS), arrivals.assign(1, {}); //if several_budgets
    visits.assign(1, {}), current = 0; //if visits
    edges.assign(1, {}), ends.clear(); //if graph
    costs.assign(area(), NEVER); //if all !runs_often
    //if all runs_often
    if (len(costs) != area()) costs.assign(area(), NEVER), reached_ids.clear();
    for (int id : exchange(reached_ids, {})) costs[id] = NEVER;
    //end
    last = {}; //if last
    last_at.resize(area()); //if by_cell last
    ends_at.assign(area(), {}); //if by_cell graph
    has_overflowed = false; //if large_costs !bfs !max
    answer = NEVER; //if !simple
    later.clear(), elapsed = -1; //if bfs
    heap.clear(), elapsed = 0; //if !bfs
}
//: search
ll search() {
    reset();
    $STARTS
    //if changes
    ll cost = explore();
    show_board(0);
    return cost;
    //else
    return explore();
    //end
}
//: find_regions
// The searches share their labels, since what lies beyond an earlier arrival is in a region already.
void find_regions() {
    reset();
    regions.clear(), region.assign(area(), NEVER);
    for (Cell here : $START_CELLS) {
        if (region[id(here)] != NEVER) continue;
        regions.emplace_back();
        elapsed = -1; //if bfs
        heap.clear(), elapsed = 0; //if !bfs
        $START_ON;
        explore();
        show_board(0); //if changes
        regions.back() = sorted(regions.back());
        if (regions.back().empty()) regions.pop_back();
    }
}
//: end_on
// Makes the answer that of the routes to one cell.
void end_on(Cell p) {
    answer = costs[id(p)];
    last = answer == NEVER ? Position{} : last_at[id(p)]; //if last
    ends = ends_at[id(p)]; //if graph
}
//: reached_cells
vector<Cell> reached_cells() {
    vector<Cell> cells;
    auto take = [&](int id) { if (costs[id] != NEVER && $ON_BOARD(cell_of(id))) cells.push_back(cell_of(id)); };
    if (16 * len(reached_ids) < area()) { //if runs_often
    for (int id : sorted(reached_ids)) take(id); //if runs_often
    return cells; //if runs_often
    } //if runs_often
    for (int id = 0; id < area(); id++) take(id);
    return cells;
}

//: end_on_farthest
// A cell that cannot be reached is the farthest of all.
void end_on_farthest(const vector<Cell>& cells) {
    if (cells.empty()) return;
    end_on(*max_element(cells.begin(), cells.end(), [](Cell a, Cell b) { return costs[id(a)] < costs[id(b)]; }));
}
//: trail
// The visits of the route, from its start.
vector<int> trail() {
    vector<int> all;
    for (int visit = last.visit; visit != 0; visit = visits[visit].parent) all.push_back(visit);
    reverse(all.begin(), all.end());
    return all;
}
//: route_cells
vector<Cell> route_cells() {
    vector<Cell> cells;
    for (int visit : trail()) cells.push_back(visits[visit].here);
    return cells;
}
//: route_text
string route_text(const string& joiner = "") {
    string text;
    vector<int> all = trail();
    for (ll index = 1; index < len(all); index++) {
        if (index > 1) text += joiner;
        text += visits[all[index]].label; //if !destroys
        // The actions that destroy a tile each end in a zero byte. //if destroys
        for (char byte : visits[all[index]].label) byte ? text += byte : text += joiner; //if destroys
    }
    return text;
}
//: moves_to_ends
// By visit, how many edges lead from it toward the ends. A route ends at its first goal, so an end has -1.
vector<int> moves_to_ends() {
    vector<int> count(visits.size()), pending = ends;
    for (int end : ends) count[end] = -1;
    while (!pending.empty()) {
        int visit = pending.back();
        pending.pop_back();
        for (int edge = visits[visit].last_edge; edge != 0; edge = edges[edge].second) {
            int from = edges[edge].first;
            if (count[from] >= 0 && count[from]++ == 0) pending.push_back(from);
        }
    }
    return count;
}
//: count_routes
// With a modulus of 0, the count is exact.
ll count_routes(ll modulus = 0) {
    if (ends.empty()) return answer != NEVER && modulus != 1;
    vector<int> waiting = moves_to_ends(), ready = ends;
    vector<ull> routes(visits.size());
    for (int end : ends) routes[end] = 1;
    while (!ready.empty()) {
        int visit = ready.back();
        ready.pop_back();
        for (int edge = visits[visit].last_edge; edge != 0; edge = edges[edge].second) {
            int from = edges[edge].first;
            if (waiting[from] < 0) continue;
            routes[from] += routes[visit];
            if (modulus > 0 && routes[from] >= ull(modulus)) routes[from] -= modulus;
            if (routes[from] >= NEVER) die("the number of routes does not fit in 64 bits");
            if (--waiting[from] == 0) ready.push_back(from);
        }
    }
    if (waiting[0] > 0) die("there is no end of cheapest routes");
    return routes[0];
}
//: cheapest_cells
vector<Cell> cheapest_cells() {
    vector<int> count = moves_to_ends(), reached{0};
    vector<vector<int>> leads_to(visits.size());
    for (int visit = 1; visit < len(visits); visit++) {
        for (int edge = count[visit] ? visits[visit].last_edge : 0; edge != 0; edge = edges[edge].second) leads_to[edges[edge].first].push_back(visit);
    }
    vector<Cell> cells;
    for (ll done = 0; done < len(reached); done++) {
        int visit = reached[done];
        if (visit != 0 && $ON_BOARD(visits[visit].here)) cells.push_back(visits[visit].here);
        if (count[visit] > 0) reached.insert(reached.end(), leads_to[visit].begin(), leads_to[visit].end()), count[visit] = 0;
    }
    return set_of(cells);
}
