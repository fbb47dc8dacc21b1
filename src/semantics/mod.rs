//! What a model means on one case: the board, the values of expressions, and the legal moves.

pub mod board;
pub mod case_data;
pub mod eval;
pub mod moves;
