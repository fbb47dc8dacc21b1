//! The stated limits. `docs/limits.md` lists them for users.

/// The size of a rule file together with those that it extends.
pub const RULE_FILE_BYTES: usize = 1 << 20;
/// Words, marks, texts and line breaks in the same files. It bounds the work of checking them.
pub const TOKENS: usize = 100_000;
pub const WORD_LENGTH: usize = 200;
pub const INPUT_BYTES: usize = 1 << 30;
/// Brackets and `if`s inside one another. The parser recurses on them.
pub const NESTING: usize = 100;
/// Operations inside one another. Every stage after the parser recurses on them.
pub const EXPRESSION_DEPTH: usize = 200;
/// Expression nodes in one file, once each `let` is written out.
pub const EXPANSION: usize = 200_000;
pub const EXTENDS_DEPTH: usize = 16;
/// A cell is one byte, and each tile needs one of the values from 128 up.
pub const TILES: usize = 126;
pub const STATES: usize = 64;
pub const MOVES: usize = 1_000;
pub const SEARCHES: usize = 100;
/// Named searches that are under way at once, each asked by the one before. They recurse.
pub const SEARCH_NESTING: usize = 8;
pub const PARAMETERS: usize = 64;
/// Names in the `read` steps of an `input`.
pub const READS: usize = 256;
pub const OFFSETS: usize = 65_536;
/// The offsets of all the moves together.
pub const ALL_OFFSETS: usize = 4 * OFFSETS;
pub const CELLS: usize = 1 << 28;
/// Items that the aggregates of one expression may visit each time that it is worked out.
pub const AGGREGATE_ITEMS: u64 = 1_000_000_000;
/// Starting positions times the values that `= any` gives.
pub const FIRST_STATES: usize = 1 << 20;
/// Rounds of counted input loops that read nothing.
pub const IDLE_ROUNDS: u32 = 1_000_000;
/// Rounds, in one case, of all the `for` loops and of each `repeat` that sets a variable.
pub const COMPUTING_ROUNDS: u64 = CELLS as u64;
/// Steps of one `repeat` on a path that can come back to itself.
pub const LOOPING_STEPS: i64 = 1_000_000;
/// The width of `pad`, and the places of `decimal`.
pub const FORMAT_WIDTH: u64 = 1_000;
/// Errors shown for one rule file.
pub const ERRORS_SHOWN: usize = 50;
pub const DEFAULT_MEMORY: u64 = 2 << 30;
/// Rounds of all the loops of `then` and `after`, in one move.
pub const BLOCK_ROUNDS: u64 = 1_000_000;
/// Ways to make the `choose`s of one move, from one cell with one offset.
pub const CHOICES: u64 = 1_000_000;
/// Items of a list that is a state.
pub const LIST_ITEMS: usize = 10_000;
